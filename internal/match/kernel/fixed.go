package kernel

import (
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/match/grid"
)

// FixedCells finds candidates as Zhao et al. 2010 do: rows of B are copied into the HEALPix
// cells of one order that they are near, and all the pairs within a cell are compared.
type FixedCells struct {
	// Order is at most that of the radius's healpix.Margin.
	Order int
	// Block is where copies count, so that those of a row which several blocks have count once.
	Block               healpix.Span
	Copies, Comparisons int64
}

// hashOf numbers neighbouring cells apart in the high bits, which pick a bucket.
func hashOf(cell healpix.Cell) uint32 { return uint32(cell.Index * 0x9e3779b97f4a7c15 >> 32) }

// prepareFixed builds the index on fixed cells.
func (c *binIndex) prepareFixed(s sweep, f *FixedCells) {
	margin, cells := healpix.NewMargin(s.radius), make([]healpix.Cell, 0, 12)
	c.grid, c.marks, c.hashes = grid.New(s.radius, 2), c.marks[:0], c.hashes[:0]
	for row, fineCell := range s.indexed.FineCells() {
		first, end := margin.Bounds(fineCell)
		own, start := fineCell.Cell(f.Order), len(c.marks)
		c.marks = append(c.marks, grid.Mark{Hash: hashOf(own), Row: int32(row)})
		if span := own.Span(); span.First <= first && end <= span.End {
			continue
		}
		// The whole ring is taken, as in the paper, though the row may be out of reach of a part of it.
		for _, near := range margin.Cover(cells, fineCell) {
			cell := near.Span().First.Cell(f.Order)
			if mark := (grid.Mark{Hash: hashOf(cell), Row: int32(row)}); !slices.Contains(c.marks[start:], mark) {
				c.marks = append(c.marks, mark)
				f.Copies += int64(count(f.Block.Holds(cell.Span().First)))
			}
		}
	}
	for _, fineCell := range s.probes.FineCells() {
		c.hashes = append(c.hashes, hashOf(fineCell.Cell(f.Order)))
	}
	f.Comparisons += c.tally()
	c.list()
}
