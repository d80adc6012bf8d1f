package xmatch

import (
	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine/layout"
	"github.com/skybeam-project/skybeam/internal/engine/shuffle"
	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/match/kernel"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/internal/source/scatter"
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

	beforeSettle bool // it is one of Select's
	keys         []schema.Batch
	mostLinks    int64 // the pairs that a one-to-one match may list
	nearest      []kernel.Nearest
	placements   []layout.Placement
}

func newBlock(area *staging.Area) (b *block, err error) {
	b = &block{area: area, kernel: kernel.NewMatcher(area.Context())}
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

// pairsVisitor is given some pairs, with the tile of the second catalogue that they are in.
type pairsVisitor func(tile shuffle.Range, rows *rule.Rows, p kernel.Pairs) error

// eachPair visits all the pairs of some rows of the first catalogue with the second's.
func (b *block) eachPair(a *rule.Rows, visit pairsVisitor) error {
	return b.eachTile(1, func(tile shuffle.Range, rows *rule.Rows) error {
		return b.kernel.All(b.search(a, rows), func(p kernel.Pairs) error { return visit(tile, rows, p) })
	})
}

// findNearest sets nearest[catalogue] to the best partners of some rows of the first catalogue.
func (b *block) findNearest(a *rule.Rows, catalogue int) error {
	b.nearest[catalogue].Reset(a.Len(), b.plan.Neighbours)
	return b.eachTile(catalogue, func(tile shuffle.Range, rows *rule.Rows) error {
		return b.kernel.Nearest(b.search(a, rows), tile.Start, &b.nearest[catalogue])
	})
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
	return !b.isSky() || int64(b.blocks.BlockOf(healpix.FineCellAt(rows.At(row)))) == b.Block
}
