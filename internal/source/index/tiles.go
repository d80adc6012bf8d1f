package index

import (
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine/layout"
	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/source/hats"
	"github.com/skybeam-project/skybeam/schema"
)

// tiles is the whole sky in cells, one for each block. The empty ones are there to receive margins.
type tiles struct {
	Cells  []healpix.Cell
	Layout layout.Layout
	// Cut lists the blocks that must be written even if they get no new row, as the parts of an old tile must.
	Cut []int64
}

func tilesOf(area *staging.Area) (*tiles, error) { return staging.Get[tiles](area, tilesName) }

// noPosition returns the block of the rows that have none.
func (t *tiles) noPosition() int { return len(t.Cells) }

// tiler cuts a cell in four for as long as it has too many rows.
type tiler struct {
	tiles
	leafRows float64
	weight   float64 // rows for each point of the sample
	finest   int
}

// Tile merges the named samples into the job's tiles.
func Tile(area *staging.Area, samples []string) (report schema.Tally, err error) {
	plan, err := planOf(area)
	if err != nil {
		return report, err
	}
	var all sample
	for _, name := range samples {
		s, err := staging.Take[sample](area, name)
		if err != nil {
			return report, err
		}
		all.Rows, all.Leaves = all.Rows+s.Rows, append(all.Leaves, s.Leaves...)
	}
	slices.Sort(all.Leaves)
	var old []schema.IndexLeaf
	if plan.Old != nil {
		old = plan.Old.Index.Manifest.Leaves
	}
	t := tiler{
		leafRows: float64(plan.LeafRows), weight: float64(all.Rows) / float64(max(len(all.Leaves), 1)),
		finest: layout.FinestOrder(plan.Margin),
	}
	for _, face := range healpix.Sky.Cells(nil) {
		t.descend(face, all.Leaves, old, -1)
	}
	if plan.Rewrite {
		t.Cut = nil
		for block := range int64(t.noPosition() + 1) {
			t.Cut = append(t.Cut, block)
		}
	}
	t.Layout = layout.Layout{Bounds: append(t.Layout.Bounds, healpix.FineCells), Reach: plan.Margin}
	t.Layout.MakeGuide()
	return report, area.Put(tilesName, &t.tiles)
}

// descend tiles a cell. Within an old tile that was cut, oldRows is the cell's share of its rows; else it is negative.
func (t *tiler) descend(cell healpix.Cell, sample []healpix.FineCell, old []schema.IndexLeaf, oldRows float64) {
	span, cut, limit := cell.Span(), oldRows >= 0, t.leafRows
	lo, _ := slices.BinarySearch(sample, span.First)
	hi, _ := slices.BinarySearch(sample, span.End)
	sample = sample[lo:hi]
	old = slices.DeleteFunc(slices.Clone(old), func(tile schema.IndexLeaf) bool { return !hats.CellOf(tile).Span().Overlaps(span) })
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
