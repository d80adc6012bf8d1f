package find

import (
	"cmp"
	"errors"
	"slices"

	"github.com/skybeam-project/skybeam/internal/engine/layout"
	"github.com/skybeam-project/skybeam/internal/engine/pack"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/schema"
)

// A Resolver cannot work in windows. It holds the keys of all a block's rows: the columns that the rule looks at.

func keyColumns[Batch ~[]T, T any](b Batch, traits int) Batch {
	return slices.Concat(b[:source.NumberColumn+1], b[len(b)-traits:])
}

func (s *Setting) keyFields(catalogue int) []schema.Field {
	return keyColumns(s.Fields[catalogue], len(s.Rule.TraitFields(catalogue)))
}

// ForResolve returns the setting of the task to which only keys are sent.
func (s Setting) ForResolve() Setting {
	s.Fields = slices.Clone(s.Fields)
	for catalogue := range s.Fields {
		s.Fields[catalogue] = s.keyFields(catalogue)
	}
	return s
}

// WholeBytes returns what a Resolver holds for so many rows of a catalogue.
func WholeBytes(r *rule.Rule, catalogue int, rows int64) int64 {
	const searchBytes = 100 // a row's place in an index or a tree, and its partner or group
	const textBytes = 48
	bytes := searchBytes + 8*(source.NumberColumn+1)
	for _, f := range r.TraitFields(catalogue) {
		bytes += cmp.Or(f.Width(), textBytes)
	}
	return rows * int64(bytes)
}

func (b *Block) keyBytes() int64 {
	bytes := b.messages() * messageBytes
	for catalogue, in := range b.Inputs {
		bytes += WholeBytes(b.Rule, catalogue, in.Rows())
	}
	return bytes
}

// withKeys calls f with the keys of all the block's rows, and with extra bytes more set aside for it.
func (b *Block) withKeys(extra int64, f func(keys []*rule.Rows) error) error {
	return b.withMemory(b.keyBytes()+extra, func() error {
		var keys []*rule.Rows
		for catalogue, in := range b.Inputs {
			if len(b.keys) == catalogue {
				b.keys = append(b.keys, schema.NewBatch(b.keyFields(catalogue)))
			}
			all := b.keys[catalogue]
			all.Reset()
			all.Grow(int(in.Rows()))
			for _, window := range in.Windows {
				if err := in.Load(window); err != nil {
					return err
				}
				all.AppendRange(keyColumns(in.Window, len(all)-source.NumberColumn-1), 0, in.Window.Len())
			}
			keys = append(keys, b.Rule.View(catalogue, all))
		}
		return f(keys)
	})
}

// withKeysToPropose is withKeys, but if it must refuse, it names a budget that will do for Resolve too.
func (b *Block) withKeysToPropose(extra int64, f func(keys []*rule.Rows) error) error {
	if b.keyBytes()+extra <= b.work.MostToBorrow() {
		return b.withKeys(extra, f)
	}
	// A border row reaches Resolve from each block that has it.
	copied, toResolve := len(b.Inputs)-1, WholeBytes(b.Rule, 0, b.Inputs[0].Rows())
	rowBytes := WholeBytes(b.Rule, copied, 1)
	err := b.EachWindow(copied, func(_ pack.Range, rows *rule.Rows) error {
		return b.EachBorderRow(rows, func(_ int32, holders []layout.Placement) error {
			toResolve += rowBytes * int64(len(holders))
			return nil
		})
	})
	if err != nil {
		return err
	}
	return b.withKeys(max(extra, toResolve-b.keyBytes()), f)
}

// withMemory calls f once the lane may hold so many bytes, for rows that must be decided together.
func (b *Block) withMemory(bytes int64, f func() error) error {
	return b.work.Hold(b.work.Context, bytes, f, b.resetScratch, errCrowded)
}

var errCrowded = errors.New("too many rows are within reach of each other to be decided together in memory; use a smaller radius or smaller errors")
