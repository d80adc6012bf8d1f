package geotiff_test

import (
	"bytes"
	"image/png"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/swath/meteor/meteortest"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/pipelines/geotiff"
)

func TestAColourMapKeepsWhatEachChannelHas(t *testing.T) {
	whole := meteortest.Pass{After: byDay, Lines: 96, Flat: 0.5, Wavelength: 1}
	holed, darker := whole, whole
	holed.Faults = func(line int) meteortest.Faults { return meteortest.Faults{Lost: line / 32 % 2} }
	job := geotiff.Job{Recordings: recorded(t, holed), RGB: []int{2, 4, 1}, Resolution: 0.04, Box: []float64{160, 5, 195, 20}}
	file, result := run(t, job)
	r, lost := readRaster(t, file, 0), 0
	for i, seen := range r.seen {
		pixel := r.samples[3*i:][:3]
		if seen && pixel[2] == 0 {
			lost++
		} else if seen && pixel[2] != 128 || seen && (pixel[0] != 128 || pixel[1] != 128) {
			t.Fatalf("pixel %d is %v", i, pixel)
		}
	}
	job.Recordings = recorded(t, whole)
	const photometric, rgb = 262, 2
	if !slices.Equal(r.seen, mapOf(t, job).seen) || math.Abs(float64(lost)/float64(r.count())-32.0/94) > 0.02 ||
		!slices.Equal(result.Channels, job.RGB) || directories(file)[0][photometric][0] != rgb {
		t.Errorf("%d of %d pixels lack blue; %+v", lost, r.count(), result)
	}
	if overview := readRaster(t, file, 2); slices.ContainsFunc(overview.samples, func(v uint16) bool { return v != 0 && v != 128 }) {
		t.Error("a lost colour darkens the overviews")
	}
	// A day later, another pass sees the place further from nadir, but in all colours.
	darker.After, darker.Flat, darker.Lines = byDay+14*orbitSeconds-60, 0.25, 800
	job.Recordings = recorded(t, holed, darker)
	mosaic, mended := mapOf(t, job), 0
	for i, seen := range r.seen {
		if seen && r.samples[3*i+2] == 0 && mosaic.samples[3*i+2] == 64 {
			mended++
		}
	}
	if 10*mended < 7*lost {
		t.Errorf("the other pass has taken %d of %d such pixels", mended, lost)
	}
}

func TestEachMosaicHasItsWinner(t *testing.T) {
	day, night := flatPass(300, 160, [3]int{1, 2, 4}), flatPass(7.5*orbitSeconds-325, 160, [3]int{1, 2, 4})
	night.Flat = 0.01
	job := geotiff.Job{Recordings: recorded(t, day), Resolution: 0.1, Box: []float64{100, -10, -140, 70}}
	own := mapOf(t, job)
	job.Recordings = recorded(t, night)
	other, both := mapOf(t, job), 0
	for i, seen := range own.seen {
		if seen && other.seen[i] {
			both++
		}
	}
	job.Recordings = recorded(t, night, day)
	for mosaic, want := range map[geotiff.Mosaic][2]int{geotiff.Daylight: {0, 0}, geotiff.Nadir: {1, both * 9 / 10}, geotiff.Newest: {both * 95 / 100, both}} {
		job.Mosaic = mosaic
		if lost := own.lostTo(mapOf(t, job)); lost < want[0] || lost > want[1] || both < 100 {
			t.Errorf("%s: the later night pass takes %d of %d pixels", mosaic, lost, both)
		}
	}
}

func TestAWindowKeepsItsStrips(t *testing.T) {
	at := func(seconds float64) time.Time { return meteortest.Epoch.Add(time.Duration(seconds * 1e9)) }
	job := geotiff.Job{Resolution: 0.05, Channels: []int{2}, Box: []float64{150, 0, 200, 30}}
	job.Recordings = recorded(t, flatPass(byDay+40*meteortest.MSUPeriod, 48, [3]int{1, 2, 4}))
	want := mapOf(t, job)
	job.Recordings = recorded(t, flatPass(byDay, 128, [3]int{1, 2, 4}), flatPass(byDay+orbitSeconds, 64, [3]int{1, 2, 4}))
	job.Since, job.Until = at(byDay+41*meteortest.MSUPeriod), at(byDay+87*meteortest.MSUPeriod)
	file, result := run(t, job)
	if got := readRaster(t, file, 0); math.Abs(float64(got.count()-want.count())) > 5 || len(result.Passes) != 1 {
		t.Errorf("%d pixels, want %d; %+v", got.count(), want.count(), result.Passes)
	}
	job.Since, job.Until, job.Output = at(86400), time.Time{}, filepath.Join(t.TempDir(), "map.tif")
	if _, err := geotiff.Run(t.Context(), job); err == nil || !strings.Contains(err.Error(), "the recordings run from 2026-03-01 00:03:20 to") {
		t.Errorf("got %v", err)
	}
}

func TestATimeOffsetMendsAWrongClock(t *testing.T) {
	pass := meteortest.Pass{After: 700, Lines: 32, Wavelength: 600e3, Clock: func(int) float64 { return -300.4 }}
	job := geotiff.Job{Recordings: byTLE(t, meteortest.Bytes(pass.HRPT)), Channels: []int{2}, TimeOffset: 300.4}
	if mean, _ := mapOf(t, job).errors(pass, job.Channels, 1023); !(mean < 0.6) {
		t.Errorf("off by %.2f counts", mean)
	}
}

func TestTheCoastBringsAPassBack(t *testing.T) {
	pass := meteortest.Pass{After: 200, Lines: 400, Wavelength: 1, Islands: 1, NoNavigation: true, Clock: func(int) float64 { return 3.3 }}
	job := geotiff.Job{
		Recordings: byTLE(t, meteortest.Bytes(pass.LRPT)), Channels: []int{2}, Resolution: 0.03, Roll: 0.4, Yaw: -1.7,
		Coastline: save(t, "coast.geojson", pass.Islands.GeoJSON(160, 6, 192, 22)), Quicklook: filepath.Join(t.TempDir(), "map.png"),
	}
	file, result := run(t, job)
	if c := result.Coast[0]; c.Outcome != "corrected" || math.Abs(c.TimeOffset+3.3) > 0.05 || math.Abs(c.Roll) > 0.02 || math.Abs(c.Yaw) > 0.02 || c.ErrorKm > 1 {
		t.Errorf("%+v", c)
	}
	quicklook, err := png.Decode(bytes.NewReader(load(t, job.Quicklook)))
	testkit.Must(t, err)
	r, inked, onShore := readRaster(t, file, 0), 0, 0
	for i, seen := range r.seen {
		if red, _, blue, _ := quicklook.At(i%r.width, i/r.width).RGBA(); seen && red != blue {
			inked++
			if r.samples[i] > 35 && r.samples[i] < 145 {
				onShore++
			}
		}
	}
	if inked < 3000 || 10*onShore < 8*inked {
		t.Errorf("%d of the %d pixels of the drawn coast are on the shore", onShore, inked)
	}
	job.Runner.Name, job.Overwrite, job.Output = "prism", true, filepath.Join(t.TempDir(), "map.tif")
	_, err = geotiff.Run(staging.AsIfRemote(t.Context()), job)
	testkit.Must(t, err)
	if !bytes.Equal(load(t, job.Output), file) {
		t.Error("with no shared memory it makes another map")
	}
}
