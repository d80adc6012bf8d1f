package xmatch

import (
	"errors"
	"math"
	"slices"

	"github.com/skybeam-project/skybeam/internal/engine/layout"
	"github.com/skybeam-project/skybeam/internal/engine/shuffle"
	"github.com/skybeam-project/skybeam/internal/match/kernel"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/schema"
)

// Best and Friends cannot work in tiles. They hold the positions and traits of a whole block, its keys.

const (
	// searchSize is what a row takes beside its keys: its place in an index or a tree, and its partner or group.
	searchSize = 100
	// noteSize is what a note takes in a map.
	noteSize = 120
)

// keyColumns returns the columns that the rule looks at.
func keyColumns[Batch ~[]T, T any](b Batch, traits int) Batch {
	return slices.Concat(b[:source.NumberColumn+1], b[len(b)-traits:])
}

func (p *Plan) keyFields(catalogue int) []schema.Field {
	return keyColumns(p.fields(catalogue), len(p.Rule.TraitFields(catalogue)))
}

// wholeBytes returns what it takes to hold so many rows of a catalogue whole.
func (p *Plan) wholeBytes(catalogue int, rows int64) int64 {
	return rows * (searchSize + 8*int64(len(p.keyFields(catalogue))))
}

// allWholeBytes returns what it would take to hold all the job's rows whole.
func (p *Plan) allWholeBytes() (bytes int64) {
	for catalogue, c := range p.Catalogs {
		bytes += p.wholeBytes(catalogue, c.Rows)
	}
	return bytes
}

// Reserve returns the most memory that a lane of a job of so many rows may need to borrow.
func (m *Mode) Reserve(rows int64) int64 {
	switch {
	case m.settles():
		return math.MaxInt64
	case m.byRow():
		return 0
	}
	return claimSize * rows
}

// withKeys calls f with the keys of all the block's rows, and with extra bytes more set aside for it.
func (b *block) withKeys(extra int64, f func(keys []*rule.Rows) error) error {
	bytes := extra + b.notes.Rows()*noteSize
	for catalogue, side := range b.sides {
		bytes += b.plan.wholeBytes(catalogue, side.Rows())
	}
	if bytes > b.area.MostToBorrow() && b.beforeSettle { // the budget that the refusal names must do for Settle too
		toSettle, err := b.bytesToSettle()
		if err != nil {
			return err
		}
		bytes = max(bytes, toSettle)
	}
	return b.withMemory(bytes, func() error {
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
				all.AppendRange(keyColumns(side.Tile, len(all)-source.NumberColumn-1), 0, side.Tile.Len())
			}
			keys = append(keys, b.plan.Rule.View(catalogue, all))
		}
		return f(keys)
	})
}

// bytesToSettle returns what Settle would hold of the block's shared rows, which reach it from each block that has them.
func (b *block) bytesToSettle() (bytes int64, err error) {
	copied := len(b.sides) - 1
	err = b.eachTile(copied, func(_ shuffle.Range, rows *rule.Rows) error {
		return b.eachShared(rows, func(_ int32, holders []layout.Placement) error {
			bytes += b.plan.wholeBytes(copied, int64(len(holders)))
			return nil
		})
	})
	return bytes + b.plan.wholeBytes(0, b.sides[0].Rows()), err
}

// withMemory calls f once the lane may hold so many bytes, for rows that must be decided together.
func (b *block) withMemory(bytes int64, f func() error) error {
	return b.area.Hold(bytes, f, func() {
		b.keys, b.kernel, b.nearest = nil, kernel.NewMatcher(b.area.Context()), make([]kernel.Nearest, len(b.sides))
	}, errCrowded)
}

var errCrowded = errors.New("too many rows are within reach of each other to be decided together in memory; use a smaller radius or smaller errors")
