// Package layout cuts the sky into blocks, and says which blocks a row goes to.
package layout

import (
	"math/bits"
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
)

// Layout is the sky as consecutive ranges of nested HEALPix fine cells.
type Layout struct {
	// Bounds has the first fine cell of each block, and then healpix.FineCells.
	Bounds []healpix.FineCell
	// Reach is how far a block needs copies, beyond any reach that the copied rows have themselves.
	Reach healpix.Angle

	// Discs is the few rows that reach further than Reach. Their blocks need
	// copies of what they touch, which spares all the others a wide margin.
	Discs []Disc
	// Near lists, for each block, the discs that a row in it can touch if it reaches at most Usual.
	Near  [][]Disc
	Usual healpix.Angle

	// Routes, if set, take the place of all those.
	Routes *Routes

	// Guide, if set, has the block in which each cell of GuideOrder starts, and then the last block.
	Guide      []int32
	GuideOrder int
}

// MakeGuide makes BlockOf quicker. The Bounds must be final.
func (l *Layout) MakeGuide() {
	const least, most = 5, 7
	l.GuideOrder = min(max(bits.Len(uint(l.Blocks()))/2, least), most)
	l.Guide = make([]int32, 12<<(2*l.GuideOrder)+1)
	block := 0
	for i := range l.Guide {
		first, _ := healpix.Cell{Order: l.GuideOrder, Index: uint64(i)}.Range()
		for block+1 < l.Blocks() && l.Bounds[block+1] <= first {
			block++
		}
		l.Guide[i] = int32(block)
	}
}

// Disc is a row that reaches far.
type Disc struct {
	Centre healpix.Point
	Reach  healpix.Angle
}

// coarserThanMargin keeps blocks several times wider than the reach, below
// which copies would outnumber the rows.
const coarserThanMargin = 2

// FinestOrder returns the order of the smallest cells that a block may be cut to. It may be negative.
func FinestOrder(reach healpix.Angle) int {
	return healpix.NewMargin(reach).Order() - coarserThanMargin
}

// New cuts the sky into at most n blocks with equal parts of a sample, which it sorts.
// Copied rows usually reach as far as usual, which may be 0.
func New(sample []healpix.FineCell, n int, reach, usual healpix.Angle, discs []Disc) Layout {
	bounds := []healpix.FineCell{0}
	if order := FinestOrder(reach + usual); order >= 0 && len(sample) > 0 {
		slices.Sort(sample)
		for i := 1; i < n; i++ {
			first, _ := sample[int64(i)*int64(len(sample))/int64(n)].Cell(order).Range()
			if first > sample[0] {
				bounds = append(bounds, first)
			}
		}
	}
	l := Layout{Bounds: append(slices.Compact(bounds), healpix.FineCells), Reach: reach, Discs: discs, Usual: usual}
	l.MakeGuide()
	if len(discs) > 0 {
		l.Near = make([][]Disc, l.Blocks())
	}
	for _, disc := range discs {
		for _, p := range l.appendCover(nil, 0, healpix.NewMargin(disc.Reach+usual), healpix.FineCellAt(disc.Centre)) {
			l.Near[p.Block] = append(l.Near[p.Block], disc)
		}
	}
	return l
}

// Blocks returns the number of blocks.
func (l *Layout) Blocks() int { return len(l.Bounds) - 1 }

// Span returns a block's fine cells.
func (l *Layout) Span(block int) healpix.Span {
	return healpix.Span{First: l.Bounds[block], End: l.Bounds[block+1]}
}

// BlockOf returns the block that holds a fine cell, which must be under healpix.FineCells.
func (l *Layout) BlockOf(fineCell healpix.FineCell) int32 {
	// A binary search whose steps are arithmetic: on unsorted rows a branch would miss half the time.
	at, n := 0, l.Blocks()
	if cell := fineCell.Cell(l.GuideOrder).Index; l.Guide != nil {
		at, n = int(l.Guide[cell]), int(l.Guide[cell+1]-l.Guide[cell])+1
	}
	for { // one step, even if it is needless, is what nearly all rows take
		at += n / 2 & int(int64(l.Bounds[at+n/2]-fineCell-1)>>63)
		if n <= 2 {
			return int32(at)
		}
		n -= n / 2
	}
}

// Placement sends a row to a block.
type Placement struct{ Row, Block int32 }

// Place appends each point's own block. Rows are numbered from first.
// A missing point goes to the block after the last.
func (l *Layout) Place(dst []Placement, points healpix.Points, first int32) []Placement {
	for i, fineCell := range points.FineCells() {
		block := int32(l.Blocks())
		if fineCell != healpix.FineCells {
			block = l.BlockOf(fineCell)
		}
		dst = append(dst, Placement{first + int32(i), block})
	}
	return dst
}

// Replicate is Place, but after a point's own block adds every other that needs
// it. The points' own reaches, in degrees, may be nil.
func (l *Layout) Replicate(dst []Placement, points healpix.Points, reaches []float64, first int32) []Placement {
	margin, reach := healpix.NewMargin(l.Reach), healpix.Angle(0)
	for i, fineCell := range points.FineCells() {
		row := first + int32(i)
		if fineCell == healpix.FineCells {
			dst = append(dst, Placement{row, int32(l.Blocks())})
			continue
		}
		own, start := l.BlockOf(fineCell), len(dst)
		dst = append(dst, Placement{row, own})
		if l.Routes != nil {
			dst = l.Routes.appendOthers(dst, fineCell)
			continue
		}
		if reaches != nil {
			reach = healpix.Angle(reaches[i])
			margin = healpix.NewMargin(l.Reach + reach)
		}
		from, to := margin.Bounds(fineCell)
		if from < l.Bounds[own] || to > l.Bounds[own+1] {
			dst = l.appendCover(dst, row, margin, fineCell)
		}
		if l.Near != nil {
			dst = l.appendDiscs(dst, Placement{row, own}, points.At(i), reach)
		}
		if len(dst) > start+1 {
			others := slices.DeleteFunc(dst[start+1:], func(p Placement) bool { return p.Block == own })
			dst = dst[:start+1+len(distinct(others))]
		}
	}
	return dst
}

func distinct(placements []Placement) []Placement {
	slices.SortFunc(placements, func(a, b Placement) int { return int(a.Block - b.Block) })
	return slices.Compact(placements)
}

// appendCover appends, once each, the blocks that have a position within the margin of a fine cell.
func (l *Layout) appendCover(dst []Placement, row int32, margin healpix.Margin, fineCell healpix.FineCell) []Placement {
	start := len(dst)
	for _, cell := range margin.Cover(make([]healpix.Cell, 0, 12), fineCell) {
		from, to := cell.Range()
		for block := l.BlockOf(from); l.Bounds[block] < to; block++ {
			if len(dst) == start || dst[len(dst)-1].Block != block {
				dst = append(dst, Placement{row, block})
			}
		}
	}
	return dst[:start+len(distinct(dst[start:]))]
}

func (l *Layout) appendDiscs(dst []Placement, own Placement, p healpix.Point, reach healpix.Angle) []Placement {
	discs := l.Near[own.Block]
	if reach > l.Usual {
		discs = l.Discs
	}
	for _, disc := range discs {
		most := disc.Reach + reach + healpix.Mas // to spare, for rounding
		if gap := healpix.Angle(p.Dec - disc.Centre.Dec); max(gap, -gap) <= most && healpix.Separation(p, disc.Centre) <= most {
			dst = append(dst, Placement{own.Row, l.BlockOf(healpix.FineCellAt(disc.Centre))})
		}
	}
	return dst
}
