package index

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine/layout"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/source/hats"
	"github.com/skybeam-project/skybeam/schema"
)

func TestEntriesAreSortedStably(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for name, key := range map[string]func() uint64{
		"any": random.Uint64, "equal": func() uint64 { return 5 }, "few": func() uint64 { return random.Uint64N(9) << 40 },
		"skewed": func() uint64 { return math.MaxUint64 - random.Uint64()>>random.IntN(65) },
	} {
		for _, n := range []int{0, 24, 25, 300, 10_000} {
			got := make([]entry, n)
			for i := range got {
				got[i] = entry{key: key(), row: int32(i)}
			}
			want := slices.SortedStableFunc(slices.Values(got), func(a, b entry) int { return cmp.Compare(a.key, b.key) })
			if sortEntries(got, make([]entry, n)); !slices.Equal(got, want) {
				t.Errorf("%d keys that are %s are out of order", n, name)
			}
		}
	}
}

// within returns so many fine cells, spread evenly over a cell.
func within(cell healpix.Cell, n int) (sample []healpix.FineCell) {
	first, end := cell.Range()
	for i := range healpix.FineCell(n) {
		sample = append(sample, first+(end-first)/healpix.FineCell(n)*i+healpix.FineCell(n))
	}
	return sample
}

func TestLeavesCoverTheSkyAndAreCutNoFurtherThanNeeded(t *testing.T) {
	pile := slices.Repeat([]healpix.FineCell{1 << 60}, 500)
	sample := slices.Concat(within(healpix.Cell{Order: 5, Index: 9000}, 3000), pile, within(healpix.Cell{Index: 2}, 700))
	p := &Plan{LeafRows: 1000, Margin: 10 * healpix.Arcsec}
	leaves, next := p.CutLeaves(&Sample{Rows: int64(10 * len(sample)), FineCells: slices.Clone(sample)}), healpix.FineCell(0)
	rowsIn := func(cell healpix.Cell) int64 {
		return 10 * int64(len(slices.DeleteFunc(slices.Clone(sample), func(c healpix.FineCell) bool { return !cell.Span().Holds(c) })))
	}
	for block, cell := range leaves.Cells {
		if cell.Span().First != next || leaves.Layout.Span(block) != cell.Span() {
			t.Fatalf("%v does not follow the leaf before it", cell)
		}
		next = cell.Span().End
		finest := layout.FinestOrder(p.Margin)
		if cell.Order > finest || rowsIn(cell) > p.LeafRows && cell.Order < finest || cell.Order > 0 && rowsIn(cell.Span().First.Cell(cell.Order-1)) <= p.LeafRows {
			t.Errorf("%v has %d rows", cell, rowsIn(cell))
		}
	}
	if next != healpix.FineCells || len(leaves.Cut) > 0 {
		t.Errorf("the leaves end at %d, and %v are cut", next, leaves.Cut)
	}
}

func TestAnAppendKeepsOldLeavesUntilTheyAreHalfAgainTooLarge(t *testing.T) {
	grown, full, untouched := healpix.Cell{Order: 2, Index: 3}, healpix.Cell{Order: 3, Index: 500}, healpix.Cell{Order: 6, Index: 40_000}
	manifest := &schema.IndexManifest{}
	for i, cell := range []healpix.Cell{grown, full, untouched} {
		manifest.Leaves = append(manifest.Leaves, schema.IndexLeaf{Order: cell.Order, Pixel: cell.Index, Own: schema.IndexFile{Rows: []int64{100, 100, 900}[i]}})
	}
	p := &Plan{LeafRows: 100, Old: &source.Catalog{Spec: source.Spec{Index: &hats.Catalog{Manifest: manifest}}}}
	sample := &Sample{Rows: 100, FineCells: append(within(grown, 40), within(full.Child(0), 60)...)}
	leaves := p.CutLeaves(sample)
	var cut []healpix.Cell
	for _, block := range leaves.Cut {
		cut = append(cut, leaves.Cells[block])
	}
	// Parts that get no new row must be written too, or their old rows would be lost.
	if !slices.Equal(cut, []healpix.Cell{full.Child(0), full.Child(1), full.Child(2), full.Child(3)}) || !slices.Contains(leaves.Cells, grown) || !slices.Contains(leaves.Cells, untouched) {
		t.Errorf("%v are cut, among %v", cut, leaves.Cells)
	}
	p.Rewrite = true
	if leaves = p.CutLeaves(sample); len(leaves.Cut) != len(leaves.Cells)+1 {
		t.Errorf("a rewrite has %d of %d leaves, and the rows with no position", len(leaves.Cut), len(leaves.Cells))
	}
}
