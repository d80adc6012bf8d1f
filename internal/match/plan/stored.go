package plan

import (
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine/layout"
	"github.com/skybeam-project/skybeam/internal/source/hats"
	"github.com/skybeam-project/skybeam/schema"
)

// Stored reports whether blocks read their rows straight from indexes, so that the job has no Survey and no Partition.
// That takes a reach which is known beforehand, and rows that stay where they are stored.
func (p *Plan) Stored() bool {
	for i, c := range p.Catalogs {
		needsOrdinals := p.Traits().Groups // the order needs only numbers that rise
		if !c.Indexed.Placed || c.IsCached() || p.Rule.Catalogues[i].Motion != nil || needsOrdinals && !c.Indexed.Numbered {
			return false
		}
	}
	return !p.Rule.Varies() && !p.Traits().Merges && !p.Routed()
}

// storedCutter cuts the sky into cells that suit the leaves of all the catalogues.
type storedCutter struct {
	*Plan
	Blocks
	packs    []schema.Pack
	mostRows int64
	finest   int
}

// StoredBlocks plans a Stored job's blocks from the indexes' row counts. It returns them, and packs that stand for each one's rows.
func (p *Plan) StoredBlocks() (*Blocks, []schema.Pack) {
	c := &storedCutter{Plan: p}
	var rows int64
	var slack healpix.Angle
	for _, in := range p.Catalogs {
		rows, slack = rows+in.Rows, max(slack, in.Slack())
	}
	c.Reach = p.Rule.Radius + slack
	c.finest = layout.FinestOrder(c.Reach)
	// Without a margin a block reads the row groups around it, which weigh less beside a larger block.
	const withMargin, withoutMargin, least = 500_000, 2_000_000, 16 * hats.GroupRows
	c.mostRows = withMargin
	for i, in := range p.Catalogs {
		if p.IsCopied(i) && !in.HasMargin(c.Reach) {
			c.mostRows = withoutMargin
		}
	}
	c.mostRows = min(c.mostRows, max(rows/int64(p.Workers*blocksPerWorker), least))
	if p.BlockRows > 0 {
		// Any part of a leaf counts as a row at least, so a smaller limit would never be met.
		c.mostRows = max(p.BlockRows, rows/maxBlocks, 4*int64(len(p.Catalogs)))
	}
	for _, face := range healpix.Sky.Cells(nil) {
		c.cut(face)
	}
	c.Bounds, c.Rows = append(c.Bounds, healpix.FineCells), c.mostRows
	c.MakeGuide()
	for i, in := range p.Catalogs {
		if p.Join.Keeps(i) && in.Splits[in.UnplacedSplit()].Bytes > 0 {
			c.packs = append(c.packs, standIn(c.Layout.Blocks()+i, i, in.Index.NoPosition.Rows))
		}
	}
	return &c.Blocks, c.packs
}

// standIn returns a pack that names no rows, but says about how many a block will find in an index.
func standIn(block, catalogue int, rows int64) schema.Pack {
	return schema.Pack{Key: schema.BlockKey{Block: int64(block), Catalogue: int64(catalogue)}, Rows: rows}
}

func (c *storedCutter) cut(cell healpix.Cell) {
	span, rows := cell.Span(), make([]int64, len(c.Catalogs))
	for i, in := range c.Catalogs {
		rows[i] = in.RowsIn(span)
		if rows[i] == 0 && c.IsCopied(i) && in.IsNear(span, c.Reach) {
			rows[i] = 1
		}
	}
	if c.canYield(rows) && cell.Order < c.finest && c.isTooLarge(cell, rows) {
		for i := range 4 {
			c.cut(cell.Child(i))
		}
		return
	}
	if c.canYield(rows) {
		c.Worked++
		for i, n := range rows {
			if n > 0 {
				c.packs = append(c.packs, standIn(len(c.Bounds), i, n))
			}
		}
	}
	c.Bounds = append(c.Bounds, span.First)
}

func (c *storedCutter) isTooLarge(cell healpix.Cell, rows []int64) bool {
	var total int64
	for _, n := range rows {
		total += n
	}
	for i, in := range c.Catalogs {
		leaf, within := in.LeafAround(cell.Span())
		severalLeaves := !within && leaf.Order > cell.Order
		if severalLeaves && c.IsCopied(i) && in.HasMargin(c.Reach) {
			return true // a margin serves only the blocks within its leaf
		}
		// Another program's leaf is often one row group, which each of its parts would read whole.
		divisible := severalLeaves || in.Indexed.Numbered && rows[i] > 2*hats.GroupRows || c.BlockRows > 0
		if divisible && (total > c.mostRows && rows[i] == slices.Max(rows) || rows[i]*in.RowSize() > c.windowBytes(c.Budget)*2/3) {
			return true
		}
	}
	return false
}
