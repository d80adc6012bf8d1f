package index

import (
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine/layout"
	"github.com/skybeam-project/skybeam/internal/source/hats"
	"github.com/skybeam-project/skybeam/schema"
)

// Leaves is the whole sky in cells, one for each block. The empty ones are there to receive margins.
type Leaves struct {
	Cells  []healpix.Cell
	Layout layout.Layout
	// Cut lists the blocks that must be written even if they get no new row, as the parts of an old leaf must.
	Cut []int64
}

// noPosition returns the block of the rows that have none.
func (t *Leaves) noPosition() int { return len(t.Cells) }

// cutter cuts a cell in four for as long as it has too many rows.
type cutter struct {
	Leaves
	leafRows float64
	weight   float64 // rows for each point of the sample
	finest   int
}

// CutLeaves plans the index's leaves from a sample of all the splits.
func (p *Plan) CutLeaves(all *Sample) *Leaves {
	slices.Sort(all.FineCells)
	var old []schema.IndexLeaf
	if p.Old != nil {
		old = p.Old.Index.Manifest.Leaves
	}
	t := cutter{
		leafRows: float64(p.LeafRows), weight: float64(all.Rows) / float64(max(len(all.FineCells), 1)),
		finest: layout.FinestOrder(p.Margin),
	}
	for _, face := range healpix.Sky.Cells(nil) {
		t.descend(face, all.FineCells, old, -1)
	}
	if p.Rewrite {
		t.Cut = nil
		for block := range int64(t.noPosition() + 1) {
			t.Cut = append(t.Cut, block)
		}
	}
	t.Layout = layout.Layout{Bounds: append(t.Layout.Bounds, healpix.FineCells), Reach: p.Margin}
	t.Layout.MakeGuide()
	return &t.Leaves
}

// descend cuts a cell into leaves. Within an old leaf that was cut, oldRows is the cell's share of its rows; else it is negative.
func (t *cutter) descend(cell healpix.Cell, sample []healpix.FineCell, old []schema.IndexLeaf, oldRows float64) {
	span, cut, limit := cell.Span(), oldRows >= 0, t.leafRows
	lo, _ := slices.BinarySearch(sample, span.First)
	hi, _ := slices.BinarySearch(sample, span.End)
	sample = sample[lo:hi]
	old = slices.DeleteFunc(slices.Clone(old), func(leaf schema.IndexLeaf) bool { return !hats.CellOf(leaf).Span().Overlaps(span) })
	if len(old) == 1 && hats.CellOf(old[0]) == cell {
		// With room to grow, a leaf is not cut for the sake of a few rows.
		oldRows, limit, old = float64(old[0].Own.Rows), 1.5*limit, nil
	}
	full := len(sample) > 0 && max(oldRows, 0)+t.weight*float64(len(sample)) > limit
	if len(old) > 0 || full && cell.Order < t.finest {
		for i := range 4 {
			t.descend(cell.Child(i), sample, old, oldRows/4)
		}
		return
	}
	if cut {
		t.Cut = append(t.Cut, int64(len(t.Cells)))
	}
	t.Cells, t.Layout.Bounds = append(t.Cells, cell), append(t.Layout.Bounds, span.First)
}
