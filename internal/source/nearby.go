package source

import (
	"math"
	"slices"
	"sort"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/source/hats"
)

// Overlapping returns the range of leaves, which are in order, whose cells overlap a span.
func Overlapping(leaves []hats.Leaf, span healpix.Span) (lo, hi int) {
	lo = sort.Search(len(leaves), func(i int) bool { return leaves[i].Cell.Span().End > span.First })
	hi = sort.Search(len(leaves), func(i int) bool { return leaves[i].Cell.Span().First >= span.End })
	return lo, hi
}

// HasMargin reports whether the stored margin holds every row within reach of a leaf.
func (c *Catalog) HasMargin(reach healpix.Angle) bool {
	const rounding = 1 + 1e-12 // far less than healpix.Margin allows for
	return c.Index.Margin > 0 && reach <= c.Index.Margin*rounding
}

// LeafAround returns the cell of a leaf or a margin that overlaps a span, if there is one, and whether it holds all the span.
func (c *Catalog) LeafAround(span healpix.Span) (healpix.Cell, bool) {
	for _, leaves := range [][]hats.Leaf{c.Index.Leaves, c.Index.Margins} {
		if lo, hi := Overlapping(leaves, span); lo < hi {
			cell := leaves[lo].Cell
			return cell, cell.Span().First <= span.First && span.End <= cell.Span().End
		}
	}
	return healpix.Cell{}, false
}

// RowsIn estimates an indexed catalogue's rows in a span and its region. It returns 0 only if there are none.
func (c *Catalog) RowsIn(span healpix.Span) (rows int64) {
	lo, hi := Overlapping(c.Index.Leaves, span)
	within := healpix.Coverage{span}.Intersect(c.Indexed.Cover)
	for _, leaf := range c.Index.Leaves[lo:hi] {
		whole := healpix.Coverage{leaf.Cell.Span()}
		rows += int64(math.Ceil(float64(leaf.Rows) * whole.Intersect(within).Share() / whole.Share()))
	}
	return rows
}

// IsNear reports whether an indexed catalogue may have a row within reach of a span.
func (c *Catalog) IsNear(span healpix.Span, reach healpix.Angle) bool {
	if lo, hi := Overlapping(c.Index.Margins, span); lo == hi && c.HasMargin(reach) {
		lo, hi = Overlapping(c.Index.Leaves, span)
		if lo == hi {
			return false
		}
	}
	return slices.ContainsFunc(healpix.Coverage{span}.Widen(reach+c.Slack(), 2), func(s healpix.Span) bool { return c.RowsIn(s) > 0 })
}
