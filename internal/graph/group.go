package graph

import (
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/schema"
)

func init() {
	register.Function2x2(keyByBlock)
	register.Function1x2(keyByPortion)
	register.DoFn3x1[int64, func(*schema.Pack) bool, func(schema.Task), error](&groupFn{})
	register.Emitter1[schema.Task]()
	register.Iter1[schema.Pack]()
}

// groupBlocks groups KV<schema.BlockKey, schema.Pack> by the block part of the key.
// It returns a schema.Task for each block of a match, or portion of one, that has work.
func (g *builder) groupBlocks(packs ...beam.PCollection) beam.PCollection {
	s := g.s.Scope("GroupBlocks")
	return Spread(s, beam.ParDo(s, keyByPortion, groupPacks(s, &groupFn{Dir: g.dir}, packs)))
}

// groupWhole is groupBlocks for a stage that takes every block as one task, whatever it holds.
func (g *builder) groupWhole(packs ...beam.PCollection) beam.PCollection {
	return groupPacks(g.s.Scope("Group"), &groupFn{Whole: true}, packs)
}

func groupPacks(s beam.Scope, f *groupFn, packs []beam.PCollection) beam.PCollection {
	return beam.ParDo(s, f, beam.GroupByKey(s, beam.ParDo(s, keyByBlock, beam.Flatten(s, packs...))))
}

func keyByBlock(key schema.BlockKey, pack schema.Pack) (int64, schema.Pack) { return key.Block, pack }

func keyByPortion(task schema.Task) (int64, schema.Task) { return task.Number + task.Portion, task }

type groupFn struct {
	Dir   string
	Whole bool
}

// ProcessElement takes no lane: it is quick, and would wait for Match's lanes and leave them idle in turn.
func (f *groupFn) ProcessElement(block int64, next func(*schema.Pack) bool, emit func(schema.Task)) error {
	task := taskOf(block, collect(next))
	switch {
	case len(task.Packs) == 0:
		return nil
	case f.Whole:
		emit(task)
		return nil
	}
	area, err := staging.Join(f.Dir)
	if err != nil {
		return err
	}
	k, err := KnownOf(area, task.Values)
	if err != nil {
		return err
	}
	for _, portion := range k.Tasks(k.Blocks, task) {
		emit(portion)
	}
	return nil
}

// taskOf moves the names of values from a block's packs to its task.
func taskOf(block int64, packs []schema.Pack) schema.Task {
	task, last := schema.Task{Number: block, Portions: 1}, ""
	for _, pack := range packs {
		if pack.Values != last {
			task.Values, last = append(task.Values, strings.Fields(pack.Values)...), pack.Values
		}
		pack.Values = ""
		if pack.Key.Catalogue != valuesOnly {
			task.Packs = append(task.Packs, pack)
		}
	}
	slices.Sort(task.Values)
	task.Values = slices.Compact(task.Values)
	return task
}
