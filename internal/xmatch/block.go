package xmatch

import (
	"fmt"
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/catalog"
	"github.com/skybeam-project/skybeam/internal/kernel"
	"github.com/skybeam-project/skybeam/internal/layout"
	"github.com/skybeam-project/skybeam/internal/rule"
	"github.com/skybeam-project/skybeam/internal/scatter"
	"github.com/skybeam-project/skybeam/internal/shuffle"
	"github.com/skybeam-project/skybeam/internal/staging"
	"github.com/skybeam-project/skybeam/schema"
)

// block is one lane's view of the block that it works on. Rows that do not fit in
// memory are taken in tiles: each of the first catalogue's with each of another's.
type block struct {
	area   *staging.Area
	plan   *Plan
	blocks *blocks
	facts  *facts

	schema.BlockGroup
	sides  []*shuffle.Side
	notes  *shuffle.Side
	kernel *kernel.Matcher
	// fetchers fill the sides of a Stored job, in place of packs.
	fetchers []*scatter.Fetcher
	fixed    *kernel.FixedCells

	keys       []schema.Batch
	nearest    []kernel.Nearest
	placements []layout.Placement
}

func newBlock(area *staging.Area) (b *block, err error) {
	b = &block{area: area, kernel: new(kernel.Matcher)}
	if b.plan, err = planOf(area); err != nil {
		return nil, err
	}
	tileBytes := b.plan.tileBytes(area.Budget)
	for i := range b.plan.Catalogs {
		b.sides = append(b.sides, shuffle.NewSide(area, b.plan.fields(i), tileBytes))
	}
	b.notes, b.nearest = shuffle.NewSide(area, noteFields, tileBytes), make([]kernel.Nearest, len(b.sides))
	if b.blocks, err = staging.Get[blocks](area, blocksName); err != nil {
		return nil, err
	}
	if b.plan.Order > 0 {
		b.fixed = &kernel.FixedCells{Order: b.plan.Order}
	}
	if b.plan.Stored() {
		b.newFetchers()
	}
	b.facts, err = factsOf(area, b.plan)
	return b, err
}

func (b *block) open(group schema.BlockGroup) error {
	if b.BlockGroup = group; b.fixed != nil && b.isSky() {
		b.fixed.Block = b.blocks.Span(int(b.Block))
	}
	if err := b.notes.Open(group.Packs, notesCatalogue); err != nil {
		return err
	}
	if b.fetchers != nil {
		return b.fetch()
	}
	for catalogue, side := range b.sides {
		if err := side.Open(group.Packs, catalogue); err != nil {
			return err
		}
	}
	return nil
}

// isSky reports whether the block is a part of the sky, and not rows that can have no partner.
func (b *block) isSky() bool { return b.Block < int64(b.blocks.Blocks()) }

// advance counts the block's share as done.
func (b *block) advance(stage string) {
	if b.isSky() {
		b.area.Advance(stage, AllBlocks/b.blocks.worked()/b.Shares)
	}
}

// eachTile loads the tiles of a catalogue in turn; of the first, only those of the block's share.
func (b *block) eachTile(catalogue int, visit func(tile shuffle.Range, rows *rule.Rows) error) error {
	side := b.sides[catalogue]
	tiles := side.All
	if catalogue == 0 {
		const partnerSize = 32
		share := shuffle.Range{Start: side.Rows() * b.Share / b.Shares, End: side.Rows() * (b.Share + 1) / b.Shares}
		tiles = side.Tiles(share, int64(max(b.plan.Neighbours-1, 0))*partnerSize)
	}
	for _, tile := range tiles {
		if err := side.Load(tile); err != nil {
			return err
		}
		if err := visit(tile, b.plan.Rule.View(catalogue, side.Tile)); err != nil {
			return err
		}
	}
	return nil
}

func (b *block) search(a, other *rule.Rows) kernel.Search {
	s := b.plan.Rule.Search(a, other)
	s.Self, s.Fixed = b.plan.Self, b.fixed
	return s
}

// eachPair visits all the pairs of some rows of the first catalogue with the second's.
func (b *block) eachPair(a *rule.Rows, visit func(tile shuffle.Range, rows *rule.Rows, p kernel.Pairs) error) error {
	return b.eachTile(1, func(tile shuffle.Range, rows *rule.Rows) error {
		return b.kernel.All(b.search(a, rows), func(p kernel.Pairs) error {
			if err := b.area.Err(); err != nil {
				return err
			}
			return visit(tile, rows, p)
		})
	})
}

// findNearest sets nearest[catalogue] to the best partners of some rows of the first catalogue.
func (b *block) findNearest(a *rule.Rows, catalogue int) error {
	b.nearest[catalogue].Reset(a.Len(), b.plan.Neighbours)
	return b.eachTile(catalogue, func(tile shuffle.Range, rows *rule.Rows) error {
		b.kernel.Nearest(b.search(a, rows), tile.Start, &b.nearest[catalogue])
		return nil
	})
}

// keyColumns returns the columns that the rule looks at.
func keyColumns[Batch ~[]T, T any](b Batch, traits int) Batch {
	return slices.Concat(b[:catalog.NumberColumn+1], b[len(b)-traits:])
}

func (p *Plan) keyFields(catalogue int) []schema.Field {
	return keyColumns(p.fields(catalogue), len(p.Rule.TraitFields(catalogue)))
}

// withKeys calls f with the positions and traits of all the block's rows, for the modes that cannot work in tiles.
func (b *block) withKeys(f func(keys []*rule.Rows) error) error {
	const workingSize = 100 // for each row: its place in a tree, and its best partner
	var bytes int64
	for catalogue, side := range b.sides {
		bytes += side.Rows() * (workingSize + 8*int64(len(b.plan.keyFields(catalogue))))
	}
	giveBack, err := b.borrow(bytes)
	if err != nil {
		return err
	}
	defer giveBack()
	var keys []*rule.Rows
	for catalogue, side := range b.sides {
		if len(b.keys) == catalogue {
			b.keys = append(b.keys, schema.NewBatch(b.plan.keyFields(catalogue)))
		}
		all := b.keys[catalogue]
		all.Reset()
		all.Grow(int(side.Rows()))
		for _, tile := range side.All {
			if err := side.Load(tile); err != nil {
				return err
			}
			all.AppendRange(keyColumns(side.Tile, len(all)-catalog.NumberColumn-1), 0, side.Tile.Len())
		}
		keys = append(keys, b.plan.Rule.View(catalogue, all))
	}
	return f(keys)
}

// borrow makes sure of the memory for rows that must be decided together.
func (b *block) borrow(bytes int64) (func(), error) {
	giveBack := b.area.Borrow(bytes)
	if giveBack == nil {
		return nil, errCrowded(bytes * 10 / 7 * 100 / 80)
	}
	return func() {
		if bytes > b.area.Lane {
			b.keys, b.kernel, b.nearest = nil, new(kernel.Matcher), make([]kernel.Nearest, len(b.sides))
		}
		giveBack()
	}, nil
}

// errCrowded names the budget that might do.
func errCrowded(budget int64) error {
	return fmt.Errorf("too many rows are within reach of each other to be decided together in memory; use a smaller radius or smaller errors, or try --memory %dMiB", budget>>20+64)
}

// eachShared visits the rows of a copied catalogue that are in several blocks, with those blocks, their own first.
func (b *block) eachShared(rows *rule.Rows, visit func(row int32, holders []layout.Placement) error) error {
	const step = 4096
	for first := 0; first < rows.Len(); first += step {
		end, reaches := min(first+step, rows.Len()), rows.Reach
		if reaches != nil {
			reaches = reaches[first:end]
		}
		b.placements = b.blocks.Replicate(b.placements[:0], rows.Slice(first, end), reaches, int32(first))
		for rest := b.placements; len(rest) > 0; {
			n := 1
			for n < len(rest) && rest[n].Row == rest[0].Row {
				n++
			}
			if n > 1 {
				if err := visit(rest[0].Row, rest[:n]); err != nil {
					return err
				}
			}
			rest = rest[n:]
		}
	}
	return nil
}

// isHome reports whether a row is the block's own, and not a copy.
func (b *block) isHome(rows *rule.Rows, row int) bool {
	return !b.isSky() || int64(b.blocks.BlockOf(healpix.LeafAt(rows.At(row)))) == b.Block
}

// rowSet is a set of a block's rows.
type rowSet []uint64

func (s *rowSet) reset(rows int64)   { *s = append((*s)[:0], make([]uint64, rows/64+1)...) }
func (s *rowSet) add(row int64)      { (*s)[row/64] |= 1 << (row % 64) }
func (s *rowSet) has(row int64) bool { return (*s)[row/64]>>(row%64)&1 == 1 }
