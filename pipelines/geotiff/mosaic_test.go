package geotiff_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/internal/swath/meteor/meteortest"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/pipelines/geotiff"
)

// The made-up satellite goes north by day and south by night.
const (
	orbitSeconds = 6071
	byDay        = 200
	byNight      = orbitSeconds/2 + 200
)

func flatPass(after float64, lines int, channels [3]int) meteortest.Pass {
	return meteortest.Pass{After: after, Lines: lines, Flat: 0.5, Wavelength: 1, Channels: func(int) [3]int { return channels }}
}

func recorded(t *testing.T, passes ...meteortest.Pass) pipelines.Recordings {
	var streams [][]byte
	for _, p := range passes {
		streams = append(streams, meteortest.Bytes(p.LRPT))
	}
	return onBoard(t, streams...)
}

func TestTheMainPassesChooseTheChannels(t *testing.T) {
	colour, mixed, thermal := [3]int{1, 2, 3}, [3]int{1, 2, 4}, [3]int{4, 5, 6}
	random := rand.New(rand.NewPCG(13, 6))
	for range 2 {
		later := func(phase float64) float64 {
			return phase + 100*random.Float64() + float64(orbitSeconds*(1+random.IntN(9)))
		}
		main, scrapLines := flatPass(byDay, 160+8*random.IntN(5), colour), 32+8*random.IntN(3)
		ragged, lost := flatPass(later(byDay), scrapLines, colour), 1+random.IntN(3)
		ragged.Faults = func(line int) meteortest.Faults { return meteortest.Faults{Lost: lost * (line / 8 % 2)} }
		ragged.Lines += 8
		switching := main
		switching.Channels = func(line int) [3]int { return [][3]int{colour, thermal}[line/88%2] }
		for name, c := range map[string]struct {
			passes  []meteortest.Pass
			want    []int
			leftOut string
		}{
			"a ragged scrap":              {[]meteortest.Pass{main, ragged}, colour[:], ""},
			"a ragged scrap alone":        {[]meteortest.Pass{ragged}, colour[:], ""},
			"a scrap of other channels":   {[]meteortest.Pass{flatPass(later(byDay), scrapLines, [3]int{3, 4, 5}), main}, colour[:], "it has channels [3 4 5]"},
			"a longer night pass":         {[]meteortest.Pass{main, flatPass(later(byNight), 640, mixed)}, colour[:], "it has channels [1 2 4]"},
			"a day scrap by a night pass": {[]meteortest.Pass{flatPass(later(byDay), scrapLines, colour), flatPass(byNight, 200, thermal)}, thermal[:], "it has channels [1 2 3]"},
			"two day passes":              {[]meteortest.Pass{main, flatPass(later(byDay), 120, mixed)}, []int{1, 2}, ""},
			"a switch":                    {[]meteortest.Pass{switching}, colour[:], "switched among channels"},
		} {
			_, r := run(t, geotiff.Job{Recordings: recorded(t, c.passes...), Resolution: 0.1})
			if got := strings.Join(r.LeftOut, "\n"); !slices.Equal(r.Channels, c.want) || (got == "") != (c.leftOut == "") || !strings.Contains(got, c.leftOut) {
				t.Errorf("%s: channels %v; left out %q", name, r.Channels, got)
			}
		}
	}
}

func TestAPassOutsideTheBoxDoesNotChooseTheChannels(t *testing.T) {
	in := recorded(t, flatPass(byDay, 64, [3]int{1, 2, 3}), flatPass(byDay+3*orbitSeconds, 64, [3]int{1, 4, 5}))
	if _, r := run(t, geotiff.Job{Recordings: in, Resolution: 0.1, Box: []float64{170, 0, 190, 20}}); !slices.Equal(r.Channels, []int{1, 2, 3}) {
		t.Errorf("%+v", r)
	}
}

// lostTo counts the pixels of a pass's own map that another pass has taken in a mosaic.
func (r *raster) lostTo(mosaic *raster) (n int) {
	for i, seen := range r.seen {
		if seen && !slices.Equal(r.samples[i*r.bands:][:r.bands], mosaic.samples[i*r.bands:][:r.bands]) {
			n++
		}
	}
	return n
}

func TestDaylightWinsUnlessTheChannelsAreThermal(t *testing.T) {
	random := rand.New(rand.NewPCG(13, 7))
	for range 3 {
		// Half a day later the satellite crosses the same latitude southwards, a little to the east.
		north := 900 * random.Float64()
		day, night := flatPass(north, 160, [3]int{1, 2, 4}), flatPass(7.5*orbitSeconds-north-25, 160, [3]int{1, 2, 4})
		night.Flat = 0.01
		alone, both := recorded(t, day), recorded(t, night, day)
		for _, channels := range [][]int{nil, {2}, {4}} {
			job := geotiff.Job{Recordings: alone, Resolution: 0.1, Channels: channels, Box: []float64{100, -10, -140, 70}}
			own := mapOf(t, job)
			job.Recordings = both
			if lost := own.lostTo(mapOf(t, job)); (lost > 0) != slices.Equal(channels, []int{4}) {
				t.Errorf("%.0f s north of the equator, channels %v: the night pass takes %d of %d pixels", north, channels, lost, own.count())
			}
		}
	}
}

func TestRealScrapAndNightPassLeaveTheDayPassWhole(t *testing.T) {
	path := func(name string) string { return testkit.Shared(t, "meteor/2026-06_passes/n2-3_"+name+".cadu") }
	job := geotiff.Job{Recordings: pipelines.Recordings{Paths: []string{path("0609_day")}}, Resolution: 0.05, Box: []float64{-15, 30, 20, 46}}
	own := mapOf(t, job)
	job.Paths = append(job.Paths, path("0611_scrap"), path("0618_night"))
	if mosaic := mapOf(t, job); mosaic.bands != 3 || own.lostTo(mosaic) > 0 || mosaic.count() <= own.count() {
		t.Errorf("%d bands and %d pixels, from %d", mosaic.bands, mosaic.count(), own.count())
	}
}

// Alone, a channel is placed exactly.
func TestEachChannelLandsOnThePicture(t *testing.T) {
	random := rand.New(rand.NewPCG(13, 8))
	for channel := 1; channel <= 6; channel++ {
		p := meteortest.Pass{After: float64(orbitSeconds/2*channel) + 1000*random.Float64(), Lines: 32, Wavelength: 600e3}
		r := mapOf(t, geotiff.Job{Recordings: byTLE(t, meteortest.Bytes(p.HRPT)), Channels: []int{channel}})
		if mean, _ := r.errors(p, []int{channel}, 1023); !(mean < 0.5) {
			t.Errorf("channel %d is off by %.2f counts", channel, mean)
		}
	}
}
