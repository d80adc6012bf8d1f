package geotiff_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/swath/meteor/meteortest"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/pipelines/geotiff"
)

func TestAStationMapsEachPassOnce(t *testing.T) {
	const first, second, third = "20260301T000324Z-n2-3-lrpt.tif", "20260301T014431Z-n2-3-lrpt.tif", "20260301T032542Z-n2-3-lrpt.tif"
	dir, ctx := t.TempDir(), t.Context()
	job := geotiff.Job{Output: filepath.Join(dir, "maps"), Resolution: 0.1}
	job.Paths = []string{dir}
	receive := func(name string, parts ...[]byte) {
		testkit.Must(t, os.WriteFile(filepath.Join(dir, name), slices.Concat(parts...), 0o600))
	}
	pass := func(after float64, lines int) []byte {
		return meteortest.Bytes(flatPass(after, lines, [3]int{1, 2, 3}).LRPT)
	}
	expect := func(made []string, done, outdated, leftOut int) geotiff.Batch {
		t.Helper()
		batch, err := geotiff.RunEach(ctx, job)
		testkit.Must(t, err)
		var names []string
		for _, m := range batch.Made {
			names = append(names, m.Name)
		}
		if !slices.Equal(names, made) || len(batch.Done) != done || len(batch.Outdated) != outdated || len(batch.LeftOut) != leftOut {
			t.Fatalf("made %v; done %v; outdated %v; left out %q", names, batch.Done, batch.Outdated, batch.LeftOut)
		}
		return batch
	}
	receive("a.cadu", pass(byDay+32*meteortest.MSUPeriod, 64), pass(byDay+orbitSeconds, 64))
	receive("dataset.json", []byte(`{"satellite": "METEOR-M2-3"}`))
	batch := expect([]string{first, second}, 0, 0, 0)
	alone := mapOf(t, geotiff.Job{Recordings: onBoard(t, pass(byDay+orbitSeconds, 64)), Resolution: 0.1})
	if got := readRaster(t, load(t, filepath.Join(job.Output, second)), 0); !slices.Equal(got.seen, alone.seen) || len(batch.Made[1].Passes) != 1 {
		t.Errorf("the second map has %d pixels, want %d", got.count(), alone.count())
	}
	expect(nil, 2, 0, 0)

	// Another receiver had the first pass earlier, and there is a new pass and a file of noise.
	receive("b.cadu", pass(byDay, 64))
	receive("c.cadu", pass(byDay+2*orbitSeconds, 64))
	receive("noise.s", fmt.Append(nil, make([]int, 999)))
	ctx = staging.AsIfRemote(ctx)
	expect([]string{third}, 2, 1, 1)
	job.Overwrite, job.IfChanged = true, true
	if p := expect([]string{first}, 2, 0, 1).Made[0].Passes[0]; p.Lines != 96 || p.Copies != 2 {
		t.Errorf("%+v", p)
	}

	job.Overwrite = false
	testkit.Must(t, os.WriteFile(filepath.Join(job.Output, "_passes.json"), []byte("{"), 0o600))
	testkit.Must(t, os.Remove(filepath.Join(job.Output, second)))
	expect([]string{second}, 2, 0, 1)

	job.Output, job.Box = filepath.Join(t.TempDir(), "maps"), []float64{175, 10, 185, 15}
	if batch := expect([]string{"20260301T000320Z-n2-3-lrpt.tif"}, 0, 0, 3); !strings.Contains(batch.LeftOut[2], "--bbox is off the swath") {
		t.Errorf("left out %q", batch.LeftOut)
	}
}
