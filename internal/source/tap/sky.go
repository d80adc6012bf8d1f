package tap

import (
	"fmt"
	"math"
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
)

const (
	// conesPerQuery keeps a query to some kilobytes, for which a database still uses its index.
	conesPerQuery = 64
	// WidestCone is well within the 90 degrees that services take.
	WidestCone = 30 * healpix.Degree
	// slack allows for a service's rounding, and for one that turns FK5 into ICRS.
	slack = 0.1 * healpix.Arcsec
)

// circle is a cone as it is asked for.
type circle struct {
	healpix.Cone
	halfWidth float64 // in RA
}

func circleOf(c healpix.Cone) circle {
	c.Centre.RA, c.Radius = healpix.WrapRA(c.Centre.RA), c.Radius+slack
	return circle{c, c.HalfWidth().Degrees()}
}

func (c *circle) mayTouch(b box) bool {
	half := (b.East - b.West) / 2
	return c.Centre.Dec-c.Radius.Degrees() <= b.North && c.Centre.Dec+c.Radius.Degrees() >= b.South &&
		math.Abs(math.Remainder(c.Centre.RA-b.West-half, 360)) <= half+c.halfWidth
}

// A part is the rows of one query: those of a box that are in any of some circles, or without circles all of them.
type part struct {
	box
	circles []*circle
	// isFilled has the service find the rows by a cone around the box, where circles would spare it little.
	isFilled bool
}

func (p part) condition(ra, dec string) string {
	circles := p.circles
	if p.isFilled {
		circles = []*circle{new(circleOf(p.bound()))}
	}
	var within []string
	for _, c := range circles {
		within = append(within, fmt.Sprintf("1=CONTAINS(POINT('ICRS', %s, %s), CIRCLE('ICRS', %.7f, %.7f, %.7f))",
			ra, dec, c.Centre.RA, c.Centre.Dec, c.Radius.Degrees()))
	}
	return allOf(anyOf(within...), p.box.condition(ra, dec))
}

// within returns what p has of a smaller box, if anything.
func (p part) within(b box) (inner part, found bool) {
	inner = part{box: b, isFilled: p.isFilled}
	var area float64
	for _, c := range p.circles {
		if c.mayTouch(b) {
			inner.circles, area = append(inner.circles, c), area+math.Pi*math.Pow(c.Radius.Degrees(), 2)
		}
	}
	n := float64(len(inner.circles))
	if n == 0 {
		return inner, p.circles == nil
	}
	// A query takes about as long as some thousand rows do, and a deep survey has 100,000 in a square degree.
	const crowded = 1000 // circles in a square degree
	isCrowded := n > conesPerQuery && (b.area() <= min(1, n/crowded) || b.area() <= 8*area/n)
	if b.East-b.West <= 45 && (isCrowded || b.area() <= area/n/2) {
		inner.circles, inner.isFilled = nil, true
	}
	return inner, true
}

// appendFitting cuts p until each part's circles fit in a query.
func (p part) appendFitting(parts []part) []part {
	if len(p.circles) <= conesPerQuery {
		return append(parts, p)
	}
	low, high := p.halves()
	for _, half := range []box{low, high} {
		if inner, found := p.within(half); found {
			parts = inner.appendFitting(parts)
		}
	}
	return parts
}

// appendSmaller cuts p until no part has more than most of some keys, which ascend, or has only one of them many times.
func (p part) appendSmaller(parts []part, keys []uint64, most int) []part {
	if len(keys) <= most || keys[0] == keys[len(keys)-1] || p.depth == deepest {
		return append(parts, p)
	}
	low, high := p.halves()
	middle, _ := slices.BinarySearch(keys, high.first)
	if inner, found := p.within(low); found {
		parts = inner.appendSmaller(parts, keys[:middle], most)
	}
	if inner, found := p.within(high); found {
		parts = inner.appendSmaller(parts, keys[middle:], most)
	}
	return parts
}

// Sky is the queries that fetch some of the sky.
type Sky struct{ parts []part }

// Everything has every row, even those without a position, and needs no geometry of the service.
func Everything() Sky { return Sky{[]part{{box: sky}}} }

// Around has the rows in some cones, none wider than WidestCone, and perhaps others nearby.
func Around(cones []healpix.Cone) Sky {
	if len(cones) == 0 {
		return Sky{}
	}
	all := part{box: sky}
	for _, c := range cones {
		all.circles = append(all.circles, new(circleOf(c)))
	}
	return Sky{all.appendFitting(nil)}
}

// Near has the rows within reach of a region, and perhaps others nearby.
func Near(region healpix.Region, reach healpix.Angle) Sky {
	if c := region.Cone; c != nil && c.Radius+reach <= WidestCone && region == (healpix.Region{Cone: c}) {
		return Around([]healpix.Cone{{Centre: c.Centre, Radius: c.Radius + reach}})
	}
	cover := region.Cover()
	if reach > WidestCone/2 || cover.Share() > 0.5 {
		return Everything()
	}
	// The coarsest cells that add little to the region make the fewest cones. Those of order 3 are within 8 degrees.
	const coarsest, finest, mostCells = 3, 16, 50_000
	var cells []healpix.Cell
	for order := coarsest; order <= finest; order++ {
		finer := cellsOver(cover, order)
		if len(finer) > mostCells {
			break
		}
		cells = finer
		if len(cells) == 0 || float64(len(cells))*(healpix.Coverage{cells[0].Span()}).Share() <= 1.5*cover.Share() {
			break
		}
	}
	cones := make([]healpix.Cone, len(cells))
	for i, cell := range cells {
		cones[i] = cell.Bound()
		cones[i].Radius += reach
	}
	return Around(cones)
}

// cellsOver returns the cells of an order that overlap a coverage.
func cellsOver(cover healpix.Coverage, order int) (cells []healpix.Cell) {
	for _, span := range cover {
		for cell := span.First.Cell(order); cell.Index <= (span.End - 1).Cell(order).Index; cell.Index++ {
			if len(cells) == 0 || cells[len(cells)-1] != cell {
				cells = append(cells, cell)
			}
		}
	}
	return cells
}

// Queries returns how many it takes, if no result is too long for the service.
func (s Sky) Queries() int { return len(s.parts) }
