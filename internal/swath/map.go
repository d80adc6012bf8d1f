package swath

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/skybeam-project/skybeam/internal/geotiff"
	"github.com/skybeam-project/skybeam/internal/meteor"
	"github.com/skybeam-project/skybeam/internal/warp"
)

func (l *Layout) planMap(options *MapOptions) error {
	if options.Camera != 0 {
		l.Sources = slices.DeleteFunc(l.Sources, func(s Source) bool { return s.Scene.Camera == nil || *s.Scene.Camera != options.Camera })
		if len(l.Sources) == 0 {
			return fmt.Errorf("no scene is from camera %d; --camera is for KMSS-2", options.Camera)
		}
	}
	first := l.Sources[0].Scene
	for _, s := range l.Sources {
		if s.Scene.Instrument != first.Instrument || s.Scene.Bits != first.Bits {
			return fmt.Errorf("the counts of %s by %s and of %s by %s are on different scales; make a map of each", first.Instrument, first.Link, s.Scene.Instrument, s.Scene.Link)
		}
	}
	if err := l.chooseChannels(options.Channels); err != nil {
		return err
	}
	if err := l.chooseGrid(options); err != nil {
		return err
	}
	g := l.Grid
	for _, s := range l.Sources {
		const squareDegrees = 0.015 // swept in a second, for each degree of the scan
		l.Covered += squareDegrees * s.Scene.Optics.Step * float64(s.Scene.Width*s.Scene.Lines) * s.Scene.LinePeriod / (g.Resolution * g.Resolution)
	}
	l.Covered = max(min(l.Covered, float64(g.Width)*float64(g.Height)), 1)
	l.Image = geotiff.Image{
		Width: g.Width, Height: g.Height, TileSize: warp.TileSize, West: g.West, North: g.North, Resolution: g.Resolution,
		SampleBytes: first.SampleBytes(), Metadata: l.metadata(),
	}
	for _, number := range l.Channels {
		l.Image.Bands = append(l.Image.Bands, l.Sources[0].Scene.Channel(number).Name)
	}
	return nil
}

// steady is the coverage of a channel that was on throughout its pass.
const steady = 0.8

// chooseChannels takes by default the channels that all the passes have, so that none is left off the map.
func (l *Layout) chooseChannels(wanted []int) error {
	var found, common []int
	for _, s := range l.Sources {
		for _, c := range s.Scene.Channels {
			found = append(found, c.Number)
		}
	}
	slices.Sort(found)
	found = slices.Compact(found)
	for _, number := range found {
		if !slices.ContainsFunc(l.Sources, func(s Source) bool { return s.Scene.Channel(number).Coverage < steady }) {
			common = append(common, number)
		}
	}
	if l.Channels = wanted; len(wanted) == 0 {
		if l.Channels = common; len(common) == 0 {
			return fmt.Errorf("no channel runs through all the passes; choose among %v with --channels", found)
		}
	}
	l.Sources = slices.DeleteFunc(l.Sources, func(s Source) bool {
		return slices.ContainsFunc(l.Channels, func(number int) bool { return s.Scene.Channel(number).Number == 0 })
	})
	if len(l.Sources) == 0 {
		return fmt.Errorf("no pass has all of --channels %v; the channels received are %v", wanted, found)
	}
	return nil
}

func (l *Layout) chooseGrid(options *MapOptions) (err error) {
	resolution := cmp.Or(options.Resolution, 0.01)
	if l.Sources[0].Scene.Optics.Pushbroom {
		resolution = cmp.Or(options.Resolution, 0.0005)
	}
	footprints := make([]warp.Box, len(l.Sources))
	for i := range l.Sources {
		footprints[i] = warp.Footprint(&l.Sources[i].Scene, l.Channels)
	}
	all := warp.Enclose(footprints)
	if options.Box == nil {
		l.Grid, err = warp.NewGrid(all.Snap(resolution), resolution)
		return err
	}
	if l.Grid, err = warp.NewGrid(*options.Box, resolution); err != nil {
		return err
	}
	var kept []Source
	for i, footprint := range footprints {
		for range l.Grid.Tiles(footprint) {
			kept = append(kept, l.Sources[i])
			break
		}
	}
	if l.Sources = kept; len(kept) == 0 {
		return fmt.Errorf("--bbox is off the swath, which lies within %.2f,%.2f,%.2f,%.2f (west, south, east, north)",
			all.West, all.South, math.Remainder(all.East, 360), all.North)
	}
	return nil
}

func (l *Layout) metadata() [][2]string {
	var satellites []string
	end := math.Inf(-1)
	for _, s := range l.Sources {
		satellites, end = append(satellites, s.Scene.Satellite), max(end, s.Scene.LineTime(float64(s.Scene.Lines)))
	}
	slices.Sort(satellites)
	first := &l.Sources[0].Scene
	return [][2]string{
		{"SATELLITE", strings.Join(slices.Compact(satellites), ", ")},
		{"INSTRUMENT", first.Instrument},
		{"START_TIME", meteor.UTC(first.Start).Format(time.RFC3339)},
		{"END_TIME", meteor.UTC(end).Format(time.RFC3339)},
	}
}
