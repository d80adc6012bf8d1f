package launch

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/internal/source/tap"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Past these limits a match is no longer a list of targets, and would load a public service for hours.
const (
	mostTargets = 1_000_000
	mostQueries = 5_000
)

// An unboundedError says why a match may need any row of a table.
type unboundedError struct{ error }

var errNoRegion = errors.New("it is matched with itself")

// withinReach returns the sky that holds every row of table i that can change the result, or an unboundedError.
func (a *archives) withinReach(i int, p *plan.Plan) (tap.Sky, error) {
	partners := []int{0}
	if i == 0 {
		partners = nil
		for other := 1; other < len(p.Catalogs); other++ {
			partners = append(partners, other)
		}
	}
	region := p.Catalogs[i].Region
	switch {
	case p.Self && region.IsSky():
		return tap.Sky{}, unboundedError{errNoRegion}
	case p.Join.Keeps(i) && !p.Self || p.Self && p.Join.B:
		return tap.Sky{}, unboundedError{option.Errorf("%s keeps its unmatched rows", option.Join)}
	case p.Probability:
		return tap.Sky{}, unboundedError{option.Errorf("%s needs its density", option.Probability)}
	case slices.ContainsFunc(partners, func(other int) bool { return a.waiting[other] != nil }):
		return tap.Sky{}, unboundedError{errors.New("it is matched with another table of a service")}
	}
	ranges, err := a.waiting[i].Ranges(a.ctx, p.Rule.BoundingColumns(i))
	if err != nil {
		return tap.Sky{}, err
	}
	unread, err := p.Rule.Unread(i, ranges)
	switch {
	case err != nil:
		return tap.Sky{}, unboundedError{err}
	case p.Self && unread.Apart() > tap.WidestCone/2:
		return tap.Sky{}, unboundedError{errTooWide}
	case p.Self:
		return tap.Near(region, unread.Apart()), nil
	}
	var cones []healpix.Cone
	for _, other := range partners {
		if cones, err = a.appendTargets(cones, p, other, &unread); err != nil {
			return tap.Sky{}, err
		}
	}
	return skyAround(cones, region)
}

var errTooWide = errors.New("much of the sky is within reach")

// appendTargets appends, for each row of a catalogue, the cone that its partners are in.
func (a *archives) appendTargets(cones []healpix.Cone, p *plan.Plan, catalogue int, unread *rule.Unread) (_ []healpix.Cone, err error) {
	c := p.Catalogs[catalogue]
	scanner, measurer := c.NewScanner(), p.Rule.NewMeasurer(catalogue, unread.Dates)
	defer scanner.Close()
	for split := 0; split < len(c.Splits) && err == nil; split++ {
		err = scanner.Scan(a.ctx, split, func() error {
			if err := measurer.Measure(scanner); err != nil {
				return err
			}
			for _, row := range scanner.Rows {
				if !measurer.At(int(row)).IsNaN() {
					cones = append(cones, unread.Around(&measurer.Rows, int(row)))
				}
			}
			if len(cones) > mostTargets {
				return unboundedError{fmt.Errorf("it is matched with more than %s rows", humanize.Comma(mostTargets))}
			}
			return nil
		})
	}
	return cones, err
}

// skyAround leaves out the cones that are far from the table's own region.
func skyAround(cones []healpix.Cone, region healpix.Region) (tap.Sky, error) {
	var widest healpix.Angle
	for _, c := range cones {
		widest = max(widest, c.Radius)
	}
	if !(widest <= tap.WidestCone) {
		return tap.Sky{}, unboundedError{errTooWide}
	}
	if !region.IsSky() {
		near := region.Cover().Widen(max(widest, healpix.Arcsec), 0)
		cones = slices.DeleteFunc(cones, func(c healpix.Cone) bool {
			at := healpix.FineCellAt(c.Centre)
			return !near.Overlaps(healpix.Span{First: at, End: at + 1})
		})
	}
	if shareOfSky(cones) > 0.25 {
		return tap.Sky{}, unboundedError{errTooWide}
	}
	sky := tap.Around(cones)
	if sky.Queries() > mostQueries {
		return sky, unboundedError{fmt.Errorf("the sky within reach would take more than %s queries", humanize.Comma(mostQueries))}
	}
	return sky, nil
}

// shareOfSky estimates what some cones cover. Those that crowd into one place count for no more than they can reach.
func shareOfSky(cones []healpix.Cone) (share float64) {
	const order = 2
	areaOf := func(radius healpix.Angle) float64 { return math.Pow(math.Sin(radius.Radians()/2), 2) }
	var sums [12 << (2 * order)]float64
	var widest [len(sums)]healpix.Angle
	for _, c := range cones {
		cell := healpix.CellAt(c.Centre, order).Index
		sums[cell], widest[cell] = sums[cell]+areaOf(c.Radius), max(widest[cell], c.Radius)
	}
	for cell, sum := range sums {
		share += min(sum, areaOf(healpix.Cell{Order: order}.Bound().Radius+widest[cell]))
	}
	return share
}
