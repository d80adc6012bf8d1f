package source

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// faults is what a Scanner keeps of the rows and the values that it passes over.
type faults struct {
	// Faults counts them. Its first bad row has the number FirstBad.
	Faults   schema.Faults
	FirstBad schema.RowNumber

	step    step
	field   int     // that is being read
	bad     []int32 // rows of the batch, in any order
	soonest *fieldError
	good    []int32
}

// step is what a scanner is doing, which decides what a fault costs.
type step int

const (
	usingValues step = iota
	cuttingRows
	readingPosition
	carryingValues
)

// wholeRow stands for the field of a fault that is in no one value.
const wholeRow = -1

// excuse is the table.Source's Excuse.
func (s *Scanner) excuse(row int, err error) error {
	switch {
	case s.step == cuttingRows:
		return s.spoil(wholeRow, row, err)
	case s.step == readingPosition || s.step == usingValues && s.catalog.isPosition(s.field):
		return s.spoil(s.field, row, err)
	case s.step == carryingValues && errors.Is(err, table.ErrStray):
		s.Faults.UnreadableValues++
		return nil
	}
	return err
}

// spoil notes that a row of the batch is bad, or returns the error if such rows are not to be skipped.
func (s *Scanner) spoil(field, row int, err error) error {
	if !s.catalog.SkipBadRows {
		return option.Errorf("%w; to leave out such rows, pass %s", err, option.SkipBadRows)
	}
	s.bad = append(s.bad, int32(row))
	if s.soonest == nil || row < s.soonest.Row {
		s.soonest = &fieldError{field, table.ValueError{Row: row, Err: err}}
	}
	return nil
}

// dropBadRows takes the batch's bad rows out of Rows, and counts them.
func (s *Scanner) dropBadRows() {
	if len(s.bad) == 0 {
		return
	}
	slices.Sort(s.bad)
	s.bad = slices.Compact(s.bad)
	if number := s.First + schema.RowNumber(s.placeOf(s.soonest.Row)); s.Faults.BadRows == 0 || number < s.FirstBad {
		s.FirstBad, s.Faults.FirstBadRow = number, s.Explain(&s.soonest.ValueError, s.soonest.field).Error()
	}
	s.Faults.BadRows += int64(len(s.bad))
	s.good = slices.DeleteFunc(append(s.good[:0], s.Rows...), func(row int32) bool {
		_, isBad := slices.BinarySearch(s.bad, row)
		return isBad
	})
	s.Rows, s.bad, s.soonest = s.good, s.bad[:0], nil
}

// RA may be a turn off, as in -180..180. Further out it is a mark such as -999, not an angle.
const (
	minRA = -360
	maxRA = 720
)

// isPlaceholder knows what catalogues write for a number that they lack.
func isPlaceholder(value float64) bool {
	size := float32(math.Abs(value))
	return size == 99 || size == 99.9 || slices.ContainsFunc(textvalue.Placeholders, func(p float64) bool { return float32(p) == size })
}

// standsForNone reports whether a point is no place, and has a placeholder in each coordinate that it does not lack.
func (p *Position) standsForNone(point healpix.Point) bool {
	holdsOne := func(degrees float64, c *Coordinate) bool {
		return math.IsNaN(degrees) || isPlaceholder(degrees/c.Unit.Degrees())
	}
	return (math.Abs(point.Dec) > 90 || point.RA < minRA || point.RA > maxRA) && holdsOne(point.RA, &p.RA) && holdsOne(point.Dec, &p.Dec)
}

// checkPoint takes away a position that is a placeholder or impossible, and returns an error for the second, unless it is skipped.
func (s *Scanner) checkPoint(row int) error {
	c, p := s.catalog, s.Points.At(row)
	ra, dec := c.Position.RA.Field, c.Position.Dec.Field
	var field int
	var cause error
	switch {
	case c.Position.standsForNone(p):
		for _, coordinate := range c.coordinates() {
			if coordinate.inDegrees() {
				s.whole[coordinate.Field].SetNull(row)
			}
		}
	case math.Abs(p.Dec) > 90:
		field, cause = dec, fmt.Errorf("is %.10g, outside -90..90", p.Dec)
		if p.RA > maxRA && p.RA < 240000 && math.Abs(p.Dec) <= 900000 {
			cause = option.Errorf("%w; if the position is written as hhmmss and ddmmss, pass %s", cause, option.Unit.Of(c.Number).As(packedUnit))
		} else if math.Abs(p.RA) <= 90 && p.Dec <= 360 && p.Dec >= -180 && ra != dec {
			cause = option.Errorf("%w; if %s and %s are swapped, pass %s %s",
				cause, c.Fields[ra].Name, c.Fields[dec].Name, option.RA.Of(c.Number).As(c.Fields[dec].Name), option.Dec.Of(c.Number).As(c.Fields[ra].Name))
		}
	case !math.IsNaN(p.RA) && (p.RA < minRA || p.RA > maxRA || !math.IsNaN(p.Dec)):
		field, cause = ra, fmt.Errorf("is %.10g, outside %d..%d", p.RA, minRA, maxRA)
	default:
		return nil
	}
	s.Points.RA[row], s.Points.Dec[row] = math.NaN(), math.NaN()
	if cause == nil {
		return nil
	}
	return s.explainPosition(badValue(s, field, row, cause))
}
