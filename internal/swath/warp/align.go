package warp

import (
	"math"
	"slices"

	"github.com/skybeam-project/skybeam/schema"
)

// shift is the whole columns and lines by which a channel's samples are moved.
type shift struct{ columns, lines int }

// align returns how to move some channels of a scene onto each other, and the scene with optics that suit them then.
// Whole samples blur nothing and let the channels be resampled as one. The optics take up the middle
// of the fractions that are left, so one channel is placed exactly, and several within half a sample.
func align(s *schema.Scene, channels []int) (*schema.Scene, []shift) {
	var shifts []shift
	var columns, lines []float64
	for _, number := range channels {
		c := s.Channel(number)
		x, y := math.Round(c.ColumnOffset), math.Round(c.LineOffset)
		shifts = append(shifts, shift{int(x), int(y)})
		columns, lines = append(columns, c.ColumnOffset-x), append(lines, c.LineOffset-y)
	}
	middle := func(fractions []float64) float64 { return (slices.Min(fractions) + slices.Max(fractions)) / 2 }
	aligned := *s
	aligned.Optics.Roll += middle(columns) * s.Optics.Step
	aligned.Optics.Delay += middle(lines) * s.LinePeriod
	return &aligned, shifts
}

// Footprint returns a box that holds some channels of a scene.
func Footprint(s *schema.Scene, channels []int) Box {
	aligned, _ := align(s, channels)
	return NewGeometry(aligned).Footprint()
}
