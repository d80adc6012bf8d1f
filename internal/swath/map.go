package swath

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/skybeam-project/skybeam/internal/swath/geotiff"
	"github.com/skybeam-project/skybeam/internal/swath/meteor"
	"github.com/skybeam-project/skybeam/internal/swath/warp"
	"github.com/skybeam-project/skybeam/schema/option"
)

func (l *Layout) planMap(options *MapOptions) error {
	if options.Camera != 0 {
		l.Sources = slices.DeleteFunc(l.Sources, func(s Source) bool { return s.Scene.Camera == nil || *s.Scene.Camera != options.Camera })
		if len(l.Sources) == 0 {
			return option.Errorf("no scene is from camera %d; %s is for KMSS-2", options.Camera, option.Camera)
		}
	}
	first := l.Sources[0].Scene
	for _, s := range l.Sources {
		if s.Scene.Instrument != first.Instrument || s.Scene.Bits != first.Bits {
			return fmt.Errorf("the counts of %s by %s and of %s by %s are on different scales; make a map of each", first.Instrument, first.Link, s.Scene.Instrument, s.Scene.Link)
		}
	}
	// A pass outside the box has no say in the channels.
	if options.Box != nil {
		if err := l.cropTo(*options.Box, l.resolution(options)); err != nil {
			return err
		}
	}
	by := option.Channels
	if options.RGB {
		by = option.RGB
	}
	if err := l.chooseChannels(options.Channels, by); err != nil {
		return err
	}
	if options.Box == nil {
		if err := l.encloseAll(l.resolution(options)); err != nil {
			return err
		}
	}
	g := l.Grid
	for _, s := range l.Sources {
		const squareDegrees = 0.015 // swept in a second, for each degree of the scan
		l.Covered += squareDegrees * s.Scene.Optics.Step * float64(s.Scene.Width*s.Scene.Lines) * s.Scene.LinePeriod / (g.Resolution * g.Resolution)
	}
	l.Covered = max(min(l.Covered, float64(g.Width)*float64(g.Height)), 1)
	l.Image = geotiff.Image{
		Width: g.Width, Height: g.Height, TileSize: warp.TileSize, West: g.West, North: g.North, Resolution: g.Resolution,
		SampleBytes: first.SampleBytes(), Metadata: l.metadata(), RGB: options.RGB,
	}
	for _, number := range l.Channels {
		l.Image.Bands = append(l.Image.Bands, l.Sources[0].Scene.Channel(number).Name)
	}
	return nil
}

func (l *Layout) resolution(options *MapOptions) float64 {
	if l.Sources[0].Scene.Optics.Pushbroom {
		return cmp.Or(options.Resolution, 0.0005)
	}
	return cmp.Or(options.Resolution, 0.01)
}

// cropTo makes the grid of a box, and drops the scenes that lie outside it.
func (l *Layout) cropTo(box warp.Box, resolution float64) (err error) {
	l.Grid, err = warp.NewGrid(box, resolution)
	if err != nil {
		return err
	}
	var kept []Source
	footprints := make([]warp.Box, len(l.Sources))
	for i := range l.Sources {
		footprints[i] = warp.NewGeometry(&l.Sources[i].Scene).Footprint()
		for range l.Grid.Tiles(footprints[i]) {
			kept = append(kept, l.Sources[i])
			break
		}
	}
	l.Sources = kept
	if len(kept) == 0 {
		all := warp.Enclose(footprints)
		return option.Errorf("%s is off the swath, which lies within %.2f,%.2f,%.2f,%.2f (west, south, east, north)",
			option.BBox, all.West, all.South, math.Remainder(all.East, 360), all.North)
	}
	return nil
}

// encloseAll makes the grid of all that was seen.
func (l *Layout) encloseAll(resolution float64) (err error) {
	footprints := make([]warp.Box, len(l.Sources))
	for i := range l.Sources {
		footprints[i] = warp.Footprint(&l.Sources[i].Scene, l.Channels)
	}
	l.Grid, err = warp.NewGrid(warp.Enclose(footprints).Snap(resolution), resolution)
	return err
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

// Unlit reports whether all the map's channels need sunlight, and all its scenes were scanned at night.
func (l *Layout) Unlit() bool {
	return warp.SeesSunlight(slices.Max(l.Channels)) && !slices.ContainsFunc(l.Sources, func(s Source) bool { return warp.Sunlit(&s.Scene) })
}
