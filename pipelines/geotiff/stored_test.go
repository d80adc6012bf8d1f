package geotiff_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/skybeam-project/skybeam/internal/swath/meteor/meteortest"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/pipelines/geotiff"
)

// The passes are those of testdata/stored/make.sh. The scenes of 20f0650 have no offsets
// between channels and a wrong roll, so they fit the picture only with today's pointing.
func TestStoredScenesOpenWhole(t *testing.T) {
	pass := func(after float64, lines int) meteortest.Pass {
		return meteortest.Pass{After: after, Lines: lines, Wavelength: 600e3}
	}
	testkit.EachStored(t, func(t *testing.T, dir string) {
		for _, c := range []struct {
			folder        string
			streams       pipelines.Recordings
			scenes, bands int
			full, mean    float64
		}{
			{"lrpt", recorded(t, pass(400, 32), pass(6471, 32)), 2, 3, 255, 0.6},
			{"hrpt", byTLE(t, meteortest.Bytes(pass(400, 12).HRPT)), 1, 6, 1023, 0.7},
		} {
			file, result := run(t, geotiff.Job{Recordings: pipelines.Recordings{Paths: []string{filepath.Join(dir, c.folder)}}})
			got, want := readRaster(t, file, 0), mapOf(t, geotiff.Job{Recordings: c.streams})
			if result.DamagedStrips > 0 || int(result.Scenes) != c.scenes || got.bands != c.bands {
				t.Errorf("%s gives %+v", c.folder, result)
			}
			if !slices.Equal(got.seen, want.seen) || !slices.Equal(got.samples, want.samples) {
				t.Errorf("%s gives a map of %d pixels that is not the streams' map of %d", c.folder, got.count(), want.count())
			}
			if mean, _ := got.errors(pass(0, 0), result.Channels, c.full); !(mean < c.mean) {
				t.Errorf("%s is off the picture by %.2f counts", c.folder, mean)
			}
		}
	})
}
