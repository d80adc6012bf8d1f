package swath

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/internal/swath/meteor"
	"github.com/skybeam-project/skybeam/internal/swath/warp"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

const (
	// noon is 12:00 UTC at the equinox of March 2026, when the Sun is over longitude 0.
	noon = 1774008000
	// A day scene is over longitude 0, and a night scene over 180.
	day, night = 0, 180
	linePeriod = 0.15
	// The made-up satellite flies due north at this many radians a second, over an Earth that does not turn.
	orbitRadius, orbitRate = 7.2e6, 1e-3
)

// sceneAt returns an LRPT scene that starts on the equator, some minutes after noon.
func sceneAt(lon, minutes float64, lines int, channels ...int) Source {
	s := schema.Scene{
		Satellite: "N2-3", Instrument: "MSU-MR", Link: "LRPT", Width: 1568, Lines: lines, Strips: lines / schema.StripLines, Bits: 8,
		Start: noon + 60*minutes, LinePeriod: linePeriod, Optics: schema.Optics{Step: 0.07},
	}
	for _, number := range channels {
		s.Channels = append(s.Channels, schema.Channel{Number: number, Name: string(rune('a' + number - 1)), Coverage: 1})
	}
	s.Navigation.Start = int64(s.Start) - schema.NavigationMargin
	y, x := math.Sincos(lon * math.Pi / 180)
	for second := -schema.NavigationMargin; second <= int(float64(lines)*linePeriod)+schema.NavigationMargin+1; second++ {
		sin, cos := math.Sincos(orbitRate * float64(second))
		const speed = orbitRadius * orbitRate
		s.Navigation.States = append(s.Navigation.States, schema.State{
			Position: [3]float64{orbitRadius * cos * x, orbitRadius * cos * y, orbitRadius * sin},
			Velocity: [3]float64{-speed * sin * x, -speed * sin * y, speed * cos},
		})
	}
	return Source{Cut: meteor.Cut{Scene: s}}
}

func (s Source) with(change func(*schema.Scene)) Source {
	change(&s.Scene)
	return s
}

func (s Source) covering(shares ...float64) Source {
	for i, share := range shares {
		s.Scene.Channels[i].Coverage = share
	}
	return s
}

func TestChannelsAreThoseOfTheMainPasses(t *testing.T) {
	colour := func(minutes float64, lines int) Source { return sceneAt(day, minutes, lines, 1, 2, 3) }
	for name, c := range map[string]struct {
		sources      []Source
		wanted, want []int
		kept         int
		leftOut      string
	}{
		"one pass":         {sources: []Source{colour(0, 400)}, want: []int{1, 2, 3}, kept: 1},
		"poor reception":   {sources: []Source{colour(0, 400).covering(1, 0.4, 0.2)}, want: []int{1, 2, 3}, kept: 1},
		"two main passes":  {sources: []Source{colour(0, 480), sceneAt(day, 100, 160, 1, 2, 4)}, want: []int{1, 2}, kept: 2},
		"a minor pass":     {sources: []Source{colour(0, 488), sceneAt(day, 100, 160, 1, 2, 4)}, want: []int{1, 2, 3}, kept: 1, leftOut: "13:40:00 UTC: it has channels [1 2 4]"},
		"scenes of a pass": {sources: []Source{colour(0, 400), colour(1, 400), sceneAt(day, 100, 160, 1, 2, 4)}, want: []int{1, 2, 3}, kept: 2, leftOut: "[1 2 4]"},
		"a long night":     {sources: []Source{colour(0, 136), sceneAt(night, 50, 2000, 4, 5, 6)}, want: []int{1, 2, 3}, kept: 1, leftOut: "[4 5 6]"},
		"a scrap of day":   {sources: []Source{colour(0, 128), sceneAt(night, 50, 2000, 4, 5, 6)}, want: []int{4, 5, 6}, kept: 1, leftOut: "it has channels [1 2 3]"},
		"only night":       {sources: []Source{sceneAt(night, 0, 64, 1, 4, 5)}, want: []int{1, 4, 5}, kept: 1},
		"a switch": {
			sources: []Source{sceneAt(day, 0, 400, 1, 2, 3, 5).covering(1, 1, 0.15, 0.85)}, want: []int{1, 2, 5}, kept: 1, leftOut: "about 15% of the pass",
		},
		"a switch halfway": {sources: []Source{sceneAt(day, 0, 400, 1, 2, 3, 5).covering(1, 1, 0.5, 0.5)}, want: []int{1, 2}, kept: 1},
		"the user's choice": {
			sources: []Source{colour(0, 2000), sceneAt(night, 50, 64, 1, 4, 5)}, wanted: []int{5, 1}, want: []int{5, 1}, kept: 1, leftOut: "it has channels [1 2 3]",
		},
	} {
		l := Layout{Sources: c.sources}
		err := l.chooseChannels(c.wanted, option.Channels)
		leftOut := fmt.Sprint(l.LeftOut)
		if err != nil || !slices.Equal(l.Channels, c.want) || len(l.Sources) != c.kept || (len(l.LeftOut) == 0) != (c.leftOut == "") || !strings.Contains(leftOut, c.leftOut) {
			t.Errorf("%s: channels %v of %d scenes, leaving out %q: %v", name, l.Channels, len(l.Sources), leftOut, err)
		}
	}
}

func TestTheMapEnclosesTheSwath(t *testing.T) {
	// A ray at an angle from nadir meets a sphere this many degrees from the track, by the law of sines.
	const angle = 1568 / 2 * 0.07 * math.Pi / 180
	const north = 400 * linePeriod * orbitRate * 180 / math.Pi
	half := (math.Asin(orbitRadius/6378137*math.Sin(angle)) - angle) * 180 / math.Pi
	for _, lon := range []float64{0, -100, 180} {
		l := Layout{Sources: []Source{sceneAt(lon, 0, 400, 1, 2, 4)}}
		testkit.Must(t, l.planMap(&MapOptions{}))
		box := l.Grid.Box()
		misses := []float64{math.Remainder(box.West-(lon-half), 360), box.East - box.West - 2*half, box.South, box.North - north}
		if slices.Min(misses) < -0.1 || slices.Max(misses) > 0.1 || l.Grid.Resolution != 0.01 {
			t.Errorf("the map of longitude %v is %+v, which is off by %.2f", lon, l.Grid, misses)
		}
		if pixels := 2 * half * north / (0.01 * 0.01); math.Abs(l.Covered/pixels-1) > 0.3 {
			t.Errorf("%.0f pixels are expected, and %.0f will be seen", l.Covered, pixels)
		}
	}
}

func TestABoxChoosesTheScenesAndIsTheMap(t *testing.T) {
	l := Layout{Sources: []Source{
		sceneAt(60, -100, 2000, 4, 5, 6), sceneAt(0, 0, 400, 1, 2, 4).with(func(s *schema.Scene) { s.Satellite = "N2-4" }), sceneAt(5, 100, 400, 1, 2, 4),
	}}
	testkit.Must(t, l.planMap(&MapOptions{Box: &warp.Box{West: -2, South: 1, East: 3, North: 2}, Resolution: 0.02}))
	image := l.Image
	if image.Width != 250 || image.Height != 50 || image.West != -2 || image.North != 2 || image.SampleBytes != 1 || !slices.Equal(image.Bands, []string{"a", "b", "d"}) {
		t.Errorf("the image is %+v", image)
	}
	want := [][2]string{{"SATELLITE", "N2-3, N2-4"}, {"INSTRUMENT", "MSU-MR"}, {"START_TIME", "2026-03-20T12:00:00Z"}, {"END_TIME", "2026-03-20T13:41:00Z"}}
	if !slices.Equal(image.Metadata, want) || len(l.Sources) != 2 {
		t.Errorf("%d scenes are described as %v", len(l.Sources), image.Metadata)
	}
}

func TestOneCameraIsMappedFinely(t *testing.T) {
	camera := func(number int, lon float64) Source {
		return sceneAt(lon, 0, 16, 1, 2, 3).with(func(s *schema.Scene) {
			s.Camera, s.Bits, s.Optics = &number, 10, schema.Optics{Step: 0.01, Pushbroom: true}
		})
	}
	l := Layout{Sources: []Source{camera(1, 0), camera(2, 40)}}
	testkit.Must(t, l.planMap(&MapOptions{Camera: 2}))
	if len(l.Sources) != 1 || math.Abs(l.Grid.West-39) > 0.5 || l.Grid.Resolution != 0.0005 || l.Image.SampleBytes != 2 {
		t.Errorf("%d scenes make %+v", len(l.Sources), l.Image)
	}
}

func TestMapsThatCannotBeMadeAreRefused(t *testing.T) {
	for want, c := range map[string]struct {
		second  Source
		options MapOptions
	}{
		"choose among [1 2 3 4 5 6]":      {sceneAt(day, 100, 400, 4, 5, 6), MapOptions{}},
		"channels received are [1 2 3 4]": {sceneAt(day, 100, 400, 1, 2, 4), MapOptions{Channels: []int{3, 4}}},
		"different scales":                {sceneAt(day, 100, 400, 1).with(func(s *schema.Scene) { s.Bits = 10 }), MapOptions{}},
		"no scene is from camera 1":       {sceneAt(day, 100, 400, 1), MapOptions{Camera: 1}},
		"off the swath":                   {sceneAt(day, 100, 400, 1), MapOptions{Box: &warp.Box{West: 90, South: 50, East: 91, North: 51}}},
		"coarser":                         {sceneAt(day, 100, 400, 1), MapOptions{Resolution: 1e-5}},
	} {
		l := Layout{Sources: []Source{sceneAt(day, 0, 400, 1, 2, 3), c.second}}
		if err := l.planMap(&c.options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
