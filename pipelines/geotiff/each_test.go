package geotiff_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/swath/meteor/meteortest"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/pipelines/geotiff"
)

const first, second, third = "20260301T000324Z-n2-3-lrpt.tif", "20260301T014431Z-n2-3-lrpt.tif", "20260301T032542Z-n2-3-lrpt.tif"

// station is a folder of recordings, and the job that maps it.
type station struct {
	geotiff.Job
	t   *testing.T
	dir string
}

func newStation(t *testing.T) *station {
	s := &station{t: t, dir: t.TempDir()}
	s.Paths, s.Output, s.Resolution = []string{s.dir}, filepath.Join(s.dir, "maps"), 0.1
	return s
}

func framesOf(after float64, lines int) []byte {
	return meteortest.Bytes(flatPass(after, lines, [3]int{1, 2, 3}).LRPT)
}

// receive writes a recording that was finished a while ago.
func (s *station) receive(name string, parts ...[]byte) string {
	path := filepath.Join(s.dir, name)
	testkit.Must(s.t, os.WriteFile(path, slices.Concat(parts...), 0o600))
	testkit.Must(s.t, os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour)))
	return path
}

func (s *station) expect(ctx context.Context, made []string, done, outdated, leftOut int) geotiff.Batch {
	s.t.Helper()
	batch, err := geotiff.RunEach(ctx, s.Job)
	testkit.Must(s.t, err)
	var names []string
	for _, m := range batch.Made {
		names = append(names, m.Name)
	}
	if !slices.Equal(names, made) || len(batch.Done) != done || len(batch.Outdated) != outdated || len(batch.LeftOut) != leftOut {
		s.t.Fatalf("made %v; done %v; outdated %v; left out %q", names, batch.Done, batch.Outdated, batch.LeftOut)
	}
	return batch
}

func TestAStationMapsEachPassOnce(t *testing.T) {
	job, ctx := newStation(t), t.Context()
	job.receive("a.cadu", framesOf(byDay+32*meteortest.MSUPeriod, 64), framesOf(byDay+orbitSeconds, 64))
	job.receive("dataset.json", []byte(`{"satellite": "METEOR-M2-3"}`))
	batch := job.expect(ctx, []string{first, second}, 0, 0, 0)
	alone := mapOf(t, geotiff.Job{Recordings: onBoard(t, framesOf(byDay+orbitSeconds, 64)), Resolution: 0.1})
	if got := readRaster(t, load(t, filepath.Join(job.Output, second)), 0); !slices.Equal(got.seen, alone.seen) || len(batch.Made[1].Passes) != 1 {
		t.Errorf("the second map has %d pixels, want %d", got.count(), alone.count())
	}
	job.expect(ctx, nil, 2, 0, 0)

	// Another receiver had the first pass earlier, and there is a new pass and a file of noise.
	job.receive("b.cadu", framesOf(byDay, 64))
	job.receive("c.cadu", framesOf(byDay+2*orbitSeconds, 64))
	job.receive("noise.s", fmt.Append(nil, make([]int, 999)))
	ctx = staging.AsIfRemote(ctx)
	job.expect(ctx, []string{third}, 2, 1, 1)
	job.Overwrite, job.IfChanged = true, true
	if p := job.expect(ctx, []string{first}, 2, 0, 1).Made[0].Passes[0]; p.Lines != 96 || p.Copies != 2 {
		t.Errorf("%+v", p)
	}

	job.Overwrite = false
	testkit.Must(t, os.WriteFile(filepath.Join(job.Output, "_passes.json"), []byte("{"), 0o600))
	testkit.Must(t, os.Remove(filepath.Join(job.Output, second)))
	job.expect(ctx, []string{second}, 2, 0, 1)

	job.Output, job.Box = filepath.Join(t.TempDir(), "maps"), []float64{175, 10, 185, 15}
	if batch := job.expect(ctx, []string{"20260301T000320Z-n2-3-lrpt.tif"}, 0, 0, 3); !strings.Contains(batch.LeftOut[2], "--bbox is off the swath") {
		t.Errorf("left out %q", batch.LeftOut)
	}
}

func TestAStationWithNoPassYetSucceeds(t *testing.T) {
	s, ctx := newStation(t), t.Context()
	s.expect(ctx, nil, 0, 0, 0)
	s.receive("notes.txt", []byte("a new antenna"))
	s.receive("empty.s")
	s.expect(ctx, nil, 0, 0, 1)
	s.Paths = []string{filepath.Join(s.dir, "mistyped")}
	if _, err := geotiff.RunEach(ctx, s.Job); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing folder gives %v", err)
	}
}

func TestAStationThatCanMapNoPassFails(t *testing.T) {
	noOrbit := flatPass(byDay, 32, [3]int{1, 2, 3})
	noOrbit.NoNavigation = true
	for want, frames := range map[string][]byte{"--rgb": framesOf(byDay, 32), "--tle": meteortest.Bytes(noOrbit.LRPT)} {
		s := newStation(t)
		s.RGB = []int{4, 5, 6}
		s.receive("a.cadu", frames)
		if _, err := geotiff.RunEach(t.Context(), s.Job); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestWhatCannotBeReadStopsNoOtherMap(t *testing.T) {
	s, ctx := newStation(t), t.Context()
	testkit.Must(t, os.Mkdir(filepath.Join(s.dir, "today"), 0o700))
	s.receive("today/a.cadu", framesOf(byDay+32*meteortest.MSUPeriod, 32))
	testkit.Must(t, os.Symlink("gone", filepath.Join(s.dir, "latest.png")))
	one := geotiff.Job{Recordings: s.Recordings, Resolution: 0.1, Output: filepath.Join(t.TempDir(), "one.tif")}
	_, err := geotiff.Run(ctx, one)
	testkit.Must(t, err)

	testkit.Must(t, os.Symlink("gone", filepath.Join(s.dir, "latest.cadu")))
	one.Overwrite = true
	if _, err := geotiff.Run(ctx, one); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("one map of a recording that cannot be read gives %v", err)
	}
	testkit.Must(t, os.Symlink("today", filepath.Join(s.dir, "latest")))
	if batch := s.expect(ctx, []string{first}, 0, 0, 1); !strings.Contains(batch.LeftOut[0], "latest.cadu") {
		t.Errorf("left out %q", batch.LeftOut)
	}
}

// keepWriting adds to a file until it is stopped.
func keepWriting(t *testing.T, path string) (stop func()) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	testkit.Must(t, err)
	_, err = file.Write([]byte{0})
	testkit.Must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	var writer sync.WaitGroup
	writer.Go(func() {
		defer file.Close()
		for ; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
			_, _ = file.Write([]byte{0}) // the test fails if it does not grow
		}
	})
	return func() {
		cancel()
		writer.Wait()
	}
}

func TestAGrowingRecordingAndItsPassWait(t *testing.T) {
	s, ctx := newStation(t), t.Context()
	s.receive("a.cadu", framesOf(byDay+32*meteortest.MSUPeriod, 32))
	s.receive("b.cadu", framesOf(byDay+orbitSeconds, 32))
	live := s.receive("live.cadu", framesOf(byDay+orbitSeconds, 64))
	stop := keepWriting(t, live)
	batch := s.expect(ctx, []string{first}, 0, 0, 0)
	stop()
	if !slices.Equal(batch.Growing, []string{live}) {
		t.Errorf("growing: %q", batch.Growing)
	}
	testkit.Must(t, os.Chtimes(live, time.Time{}, time.Now().Add(-time.Hour)))
	if p := s.expect(ctx, []string{second}, 1, 0, 0).Made[0].Passes[0]; p.Lines != 64 || p.Copies != 2 {
		t.Errorf("%+v", p)
	}
}

func TestAnotherCoastlineOutdatesAMap(t *testing.T) {
	s, ctx := newStation(t), t.Context()
	s.receive("a.cadu", framesOf(byDay+32*meteortest.MSUPeriod, 32))
	const line = `{"type": "LineString", "coordinates": [[1, 2], [3, 4]]}`
	s.Coastline = s.receive("coast.json", []byte(line))
	s.expect(ctx, []string{first}, 0, 0, 0)
	s.Coastline = s.receive("same.json", []byte(line))
	s.expect(ctx, nil, 1, 0, 0)
	s.receive("same.json", []byte(strings.Replace(line, "4", "5", 1)))
	s.expect(ctx, nil, 1, 1, 0)
}

func TestAQuicklookFollowsItsMap(t *testing.T) {
	s, ctx := newStation(t), t.Context()
	s.receive("a.cadu", framesOf(byDay+32*meteortest.MSUPeriod, 32))
	s.expect(ctx, []string{first}, 0, 0, 0)
	tiff := filepath.Join(s.Output, first)
	png := strings.TrimSuffix(tiff, ".tif") + ".png"
	picture := load(t, png)

	testkit.Must(t, os.Remove(png))
	testkit.Must(t, os.WriteFile(tiff, []byte("edited"), 0o600))
	if batch := s.expect(ctx, nil, 1, 0, 0); len(batch.Quicklooks) != 1 || !bytes.Equal(load(t, png), picture) || string(load(t, tiff)) != "edited" {
		t.Errorf("the quicklook alone was to be made again: %+v", batch)
	}

	testkit.Must(t, os.Remove(tiff))
	s.receive("earlier.cadu", framesOf(byDay, 64))
	s.expect(ctx, []string{first}, 0, 0, 0)
	if bytes.Equal(load(t, png), picture) {
		t.Error("a new map has its old quicklook")
	}
}

func TestAMapOutlivesItsRecordings(t *testing.T) {
	const strip = 8 * meteortest.MSUPeriod
	s, ctx := newStation(t), t.Context()
	a := s.receive("a.cadu", framesOf(byDay+4*strip, 32), framesOf(byDay+300*strip, 32))
	b := s.receive("b.cadu", framesOf(byDay+600*strip, 32))
	s.Overwrite, s.IfChanged = true, true
	s.expect(ctx, []string{first}, 0, 0, 0)
	whole := load(t, filepath.Join(s.Output, first))

	testkit.Must(t, os.Rename(b, b+".old"))
	s.expect(ctx, nil, 1, 0, 0)
	testkit.Must(t, os.Remove(a))
	s.expect(ctx, nil, 1, 0, 0)
	s.Resolution = 0.2
	if batch := s.expect(ctx, nil, 1, 0, 0); len(batch.Kept) != 1 || !bytes.Equal(load(t, filepath.Join(s.Output, first)), whole) {
		t.Errorf("the map was to be kept: %+v", batch)
	}
	s.IfChanged = false
	s.expect(ctx, []string{first}, 0, 0, 0)
}

func TestANightMapIsSaidToBeDark(t *testing.T) {
	for channel, want := range map[int]bool{1: true, 4: false} {
		job := geotiff.Job{Recordings: recorded(t, flatPass(byNight, 32, [3]int{1, 2, 4})), Channels: []int{channel}, Resolution: 0.1}
		job.Output = filepath.Join(t.TempDir(), "night.tif")
		if result, err := geotiff.Run(t.Context(), job); err != nil || result.Dark != want {
			t.Errorf("channel %d: dark is %v: %v", channel, result.Dark, err)
		}
	}
}
