package geotiff_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/storage/storagetest"
	"github.com/skybeam-project/skybeam/internal/swath/meteor/meteortest"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/pipelines/geotiff"
	"github.com/skybeam-project/skybeam/pipelines/scenes"
	"github.com/skybeam-project/skybeam/runners"
	"github.com/skybeam-project/skybeam/runners/clustertest"
)

func TestMain(m *testing.M) {
	runners.ServeIfWorker()
	clustertest.Main(m, clustertest.Flink, clustertest.Spark)
}

func twoScenes(t *testing.T) pipelines.Recordings {
	stream := meteortest.Bytes(meteortest.Pass{After: 300, Lines: 400, Wavelength: 600e3, Noise: 0.01}.LRPT)
	clear(stream[50_000:52_000])
	return onBoard(t, stream)
}

func cut(t *testing.T, in pipelines.Recordings, dir string, options pipelines.Options) pipelines.Recordings {
	t.Helper()
	_, err := scenes.Run(t.Context(), scenes.Job{Recordings: in, Dir: dir, Options: options})
	testkit.Must(t, err)
	return pipelines.Recordings{Paths: []string{dir}}
}

// sameByWayOf makes scenes under a folder and maps them. The file must be the one that direct makes from the stream.
func sameByWayOf(t *testing.T, root string, options pipelines.Options) {
	job := geotiff.Job{Recordings: twoScenes(t), Resolution: 0.02}
	want, _ := run(t, job)
	job.Recordings, job.Options = cut(t, job.Recordings, storage.Join(root, "scenes"), options), options
	if got, result := run(t, job); !bytes.Equal(got, want) || result.Scenes != 2 {
		t.Errorf("the maps differ; %+v", result)
	}
}

func TestScenesOnEveryStorage(t *testing.T) {
	storagetest.Each(t, func(t *testing.T, root string) { sameByWayOf(t, root, pipelines.Options{}) })
}

func TestOnPrismAndInLittleMemory(t *testing.T) {
	sameByWayOf(t, t.TempDir(), pipelines.Options{Runner: runners.Options{Name: "prism"}})
	sameByWayOf(t, t.TempDir(), pipelines.Options{Memory: 1 << 20, Runner: runners.Options{Workers: 3}})
}

func TestOnClustersWithScenesOnHDFS(t *testing.T) {
	root := storagetest.HDFS(t)
	for _, engine := range []clustertest.Engine{clustertest.Flink, clustertest.Spark} {
		t.Run(string(engine), func(t *testing.T) {
			options := clustertest.New(t, clustertest.Config{Engine: engine}).Options()
			var err error
			options.WorkerPath, err = os.Executable() // nodes cannot run a program that is staged on HDFS
			testkit.Must(t, err)
			dir := storage.Join(root, string(engine))
			testkit.Must(t, storage.MkdirAll(t.Context(), dir))
			sameByWayOf(t, dir, pipelines.Options{Runner: options})
		})
	}
}

func TestTenBitScenes(t *testing.T) {
	for _, stream := range [][]byte{
		meteortest.Bytes(meteortest.Pass{After: 300, Lines: 21, Wavelength: 600e3}.HRPT),
		meteortest.Bytes(meteortest.Pass{After: 300, Lines: 21, Wavelength: 40e3}.KMSS),
	} {
		job := geotiff.Job{Recordings: byTLE(t, stream), Resolution: 0.005, Channels: []int{2, 3}}
		want := mapOf(t, job)
		job.Recordings = cut(t, job.Recordings, filepath.Join(t.TempDir(), "scenes"), pipelines.Options{})
		if got := mapOf(t, job); !slices.Equal(got.samples, want.samples) || !slices.Equal(got.seen, want.seen) {
			t.Error("the maps differ")
		}
	}
}

func TestDamagedScenesGiveWhatIsLeft(t *testing.T) {
	dir := cut(t, twoScenes(t), filepath.Join(t.TempDir(), "scenes"), pipelines.Options{}).Paths[0]
	paths, _ := filepath.Glob(filepath.Join(dir, "*.avro"))
	first, second := load(t, paths[0]), load(t, paths[1])
	flipped := bytes.Clone(first)
	flipped[len(first)/2] ^= 4
	for _, damaged := range [][]byte{first[:len(first)/2], flipped} {
		_, r := run(t, geotiff.Job{Recordings: onBoard(t, damaged, second[:100]), Resolution: 0.1})
		if r.DamagedStrips < 19 || r.DamagedStrips > 23 || len(r.UnreadableScenes) != 1 {
			t.Errorf("%+v", r)
		}
	}
}

func TestBadRecordingsAreLeftOut(t *testing.T) {
	good := twoScenes(t)
	want, _ := run(t, geotiff.Job{Recordings: good, Resolution: 0.1})
	noOrbit := meteortest.Bytes(meteortest.Pass{After: 300, Lines: 16, Wavelength: 600e3}.HRPT)
	scrap := meteortest.Bytes(meteortest.Pass{After: 6300, Lines: 400, Wavelength: 600e3}.LRPT)
	in := onBoard(t, nil, []byte(`{"telemetry": 1}`), []byte("\x1f\x8b\x08 packed"), noOrbit)
	in.Paths, in.Date = append(in.Paths, good.Paths...), "2026-03-05"
	got, r := run(t, geotiff.Job{Recordings: in, Resolution: 0.1})
	if !bytes.Equal(got[len(got)-500:], want[len(want)-500:]) || r.Scenes != 2 || len(r.LeftOut) != 4 || r.PassesOffDate != 1 {
		t.Errorf("%+v", r)
	}
	// A scrap is joined to its neighbours' stream, and must not take them with it.
	for _, size := range []int{len(scrap) / 50, len(scrap) / 12} {
		in = onBoard(t, load(t, good.Paths[0]), scrap[:size])
		if _, r := run(t, geotiff.Job{Recordings: in, Resolution: 0.1}); r.Scenes < 2 {
			t.Errorf("%+v", r)
		} else {
			t.Log(r.Scenes, r.LeftOut, r.UntimedLines)
		}
	}
}

func TestRefusals(t *testing.T) {
	lrpt, short := twoScenes(t), meteortest.Pass{After: 300, Lines: 16, Wavelength: 600e3}
	for want, job := range map[string]geotiff.Job{
		"channels received are [1 2 4]": {Recordings: lrpt, Channels: []int{5}},
		"--bbox is off the swath":       {Recordings: lrpt, Box: []float64{0, 0, 1, 1}},
		"coarser --resolution":          {Recordings: lrpt, Box: []float64{-180, -90, 180, 90}, Resolution: 0.0005},
		"--camera is for KMSS-2":        {Recordings: lrpt, Camera: 1},
		"different scales":              {Recordings: byTLE(t, meteortest.Bytes(short.LRPT), meteortest.Bytes(short.HRPT))},
		"found no Meteor-M image data":  {Recordings: onBoard(t, []byte("ra,dec\n1,2\n"))},
		"it is compressed":              {Recordings: onBoard(t, []byte("\x1f\x8b\x08 packed"))},
		"make it again":                 {Recordings: onBoard(t, []byte("Obj\x01 and no more"))},
	} {
		dir := t.TempDir()
		job.Output = filepath.Join(dir, "map.tif")
		_, err := geotiff.Run(t.Context(), job)
		if left, _ := os.ReadDir(dir); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") || len(left) > 0 {
			t.Errorf("got %v, and %v was left; want %q", err, left, want)
		}
	}
	for _, job := range []geotiff.Job{
		{Output: "map.png"}, {Resolution: -1}, {Box: []float64{1, 2, 3}}, {Box: []float64{0, 5, 1, 4}}, {Channels: []int{7}}, {Resampling: "cubic"},
		{Recordings: pipelines.Recordings{Date: "1.3.2026"}}, {Recordings: pipelines.Recordings{Satellite: "NOAA"}},
	} {
		job.Paths = lrpt.Paths
		if job.Output == "" {
			job.Output = filepath.Join(t.TempDir(), "map.tif")
		}
		if _, err := geotiff.Run(t.Context(), job); !errors.As(err, new(pipelines.UsageError)) {
			t.Errorf("%+v gives %v", job, err)
		}
	}
}
