// Package layout cuts the sky into blocks, and says which blocks a row goes to.
package layout

import (
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
)

// Layout is the sky as consecutive ranges of nested HEALPix leaves.
type Layout struct {
	// Bounds has the first leaf of each block, and then healpix.Leaves.
	Bounds []healpix.Leaf
	Reach  healpix.Angle
}

// coarserThanMargin keeps blocks several times wider than the reach, below
// which copies would outnumber the rows.
const coarserThanMargin = 2

// New cuts the sky into at most n blocks with equal parts of a sample, which it sorts.
func New(sample []healpix.Leaf, n int, reach healpix.Angle) Layout {
	bounds := []healpix.Leaf{0}
	if order := healpix.NewMargin(reach).Order() - coarserThanMargin; order >= 0 && len(sample) > 0 {
		slices.Sort(sample)
		for i := 1; i < n; i++ {
			first, _ := sample[int64(i)*int64(len(sample))/int64(n)].Cell(order).Range()
			if first > sample[0] {
				bounds = append(bounds, first)
			}
		}
	}
	return Layout{append(slices.Compact(bounds), healpix.Leaves), reach}
}

// Blocks returns the number of blocks.
func (l Layout) Blocks() int { return len(l.Bounds) - 1 }

// BlockOf returns the block that holds a leaf.
func (l Layout) BlockOf(leaf healpix.Leaf) int32 {
	// A binary search whose steps are arithmetic: on unsorted rows a branch would miss half the time.
	at := 0
	for n := l.Blocks(); n > 1; n -= n / 2 {
		at += n / 2 & int(int64(l.Bounds[at+n/2]-leaf-1)>>63)
	}
	return int32(at)
}

// Placement sends a row to a block.
type Placement struct{ Row, Block int32 }

// Place appends each point's own block. Rows are numbered from first.
func (l Layout) Place(dst []Placement, points healpix.Points, first int32) []Placement {
	for i := range points.Len() {
		dst = append(dst, Placement{first + int32(i), l.BlockOf(healpix.LeafAt(points.At(i)))})
	}
	return dst
}

// Replicate is Place, but adds every other block that has a position within reach of the point.
func (l Layout) Replicate(dst []Placement, points healpix.Points, first int32) []Placement {
	margin := healpix.NewMargin(l.Reach)
	cells := make([]healpix.Cell, 0, 12)
	for i := range points.Len() {
		leaf, from, to := margin.Locate(points.At(i))
		own := Placement{first + int32(i), l.BlockOf(leaf)}
		dst = append(dst, own)
		if from >= l.Bounds[own.Block] && to <= l.Bounds[own.Block+1] {
			continue
		}
		start := len(dst) - 1
		for _, cell := range margin.Cover(cells, leaf) {
			// No block is finer than these cells.
			from, _ := cell.Range()
			if next := (Placement{own.Row, l.BlockOf(from)}); !slices.Contains(dst[start:], next) {
				dst = append(dst, next)
			}
		}
	}
	return dst
}
