package healpix

import (
	"cmp"
	"math/bits"
	"slices"
	"sort"
)

// Span is the fine cells from First up to End.
type Span struct{ First, End FineCell }

// Sky is the whole sphere.
var Sky = Span{0, FineCells}

// Span returns c's fine cells.
func (c Cell) Span() Span {
	first, end := c.Range()
	return Span{first, end}
}

// Child returns the ith of c's four cells of the next order.
func (c Cell) Child(i int) Cell { return Cell{c.Order + 1, 4*c.Index + uint64(i)} }

// Holds reports whether a fine cell is in s.
func (s Span) Holds(l FineCell) bool { return l >= s.First && l < s.End }

// Overlaps reports whether s and t share a fine cell.
func (s Span) Overlaps(t Span) bool { return max(s.First, t.First) < min(s.End, t.End) }

// Cells appends the fewest cells that make up s, in order.
func (s Span) Cells(dst []Cell) []Cell {
	for s.First < s.End {
		levels := min(bits.TrailingZeros64(uint64(s.First))/2, (bits.Len64(uint64(s.End-s.First))-1)/2, MaxOrder)
		dst = append(dst, s.First.Cell(MaxOrder-levels))
		s.First += 1 << (2 * levels)
	}
	return dst
}

// Coverage is a part of the sky, as ascending spans that do not touch. It is what the IVOA calls a MOC.
type Coverage []Span

// NewCoverage returns the union of spans, in their memory.
func NewCoverage(spans []Span) Coverage {
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.First, b.First) })
	c := Coverage(spans[:0])
	for _, s := range spans {
		c = c.add(s)
	}
	return c
}

// add appends a span that starts no earlier than the last.
func (c Coverage) add(s Span) Coverage {
	if s.First >= s.End {
		return c
	}
	if last := len(c) - 1; last >= 0 && s.First <= c[last].End {
		c[last].End = max(c[last].End, s.End)
		return c
	}
	return append(c, s)
}

// from returns the spans that end after a fine cell.
func (c Coverage) from(l FineCell) Coverage {
	return c[sort.Search(len(c), func(i int) bool { return c[i].End > l }):]
}

// Overlaps reports whether c has a fine cell of s.
func (c Coverage) Overlaps(s Span) bool {
	rest := c.from(s.First)
	return len(rest) > 0 && rest[0].Overlaps(s)
}

// Intersect returns what c and d have in common.
func (c Coverage) Intersect(d Coverage) (both Coverage) {
	for _, s := range c {
		for _, t := range d.from(s.First) {
			if t.First >= s.End {
				break
			}
			both = both.add(Span{max(s.First, t.First), min(s.End, t.End)})
		}
	}
	return both
}

// Coarsen returns a coverage of at most so many spans that holds c. It closes the narrowest gaps.
func (c Coverage) Coarsen(most int) Coverage {
	if len(c) <= most {
		return c
	}
	width := func(i int) int { return bits.Len64(uint64(c[i].First - c[i-1].End)) }
	var gaps [65]int // by width
	for i := 1; i < len(c); i++ {
		gaps[width(i)]++
	}
	closed := 0
	for spans := len(c); spans > max(most, 1); spans -= gaps[closed] {
		closed++
	}
	coarse := Coverage{c[0]}
	for i := 1; i < len(c); i++ {
		if width(i) <= closed {
			coarse[len(coarse)-1].End = c[i].End
		} else {
			coarse = append(coarse, c[i])
		}
	}
	return coarse
}

// Share returns the part of the sphere that c covers, from 0 to 1.
func (c Coverage) Share() (share float64) {
	for _, s := range c {
		share += float64(s.End-s.First) / float64(FineCells)
	}
	return share
}

// Widen returns a coverage that holds everything within reach of c. Its rim is of
// cells no narrower than the reach, and up to 2^finer times narrower than those of c.
//
// By the proof of Margin.Cover, a cell's neighbours hold all within reach of it. A path
// that leaves a larger cell passes through one of the small cells along its sides.
func (c Coverage) Widen(reach Angle, finer int) Coverage {
	finest := NewMargin(reach).Order()
	if finest < 0 && len(c) > 0 {
		return Coverage{Sky}
	}
	wide := slices.Clone(c)
	var cells, around []Cell
	merged := len(wide)
	for _, span := range c {
		if len(wide) > 2*merged+mostSpans { // neighbours repeat many times over
			wide = NewCoverage(wide)
			merged = len(wide)
		}
		cells = span.Cells(cells[:0])
		for _, cell := range cells {
			order := min(cell.Order+finer, finest)
			around = around[:0]
			if order <= cell.Order {
				outer := cell.Span().First.Cell(order)
				around = outer.Neighbours(append(around, outer))
			} else {
				around = cell.appendRim(around, order)
			}
			for _, next := range around {
				if s := next.Span(); s.First < span.First || s.End > span.End {
					wide = append(wide, s)
				}
			}
		}
	}
	return NewCoverage(wide)
}

// appendRim appends the neighbours of the cells of a finer order that line c's sides.
func (c Cell) appendRim(dst []Cell, order int) []Cell {
	at, side := c.square(), int64(1)<<(order-c.Order)
	for i := range side {
		for _, xy := range [4][2]int64{{i, 0}, {i, side - 1}, {0, i}, {side - 1, i}} {
			dst = Cell{order, square{at.face, at.x*side + xy[0], at.y*side + xy[1]}.index(order)}.Neighbours(dst)
		}
	}
	return dst
}
