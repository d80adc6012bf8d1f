package transforms

import (
	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/match/xmatch"
	"github.com/skybeam-project/skybeam/schema"
)

func init() {
	register.Function2x2(keyByBlock)
	register.Function1x2(keyByShare)
	register.DoFn3x1[int64, func(*schema.Pack) bool, func(schema.BlockGroup), error](&groupFn{})
	register.Emitter1[schema.BlockGroup]()
	register.Iter1[schema.Pack]()
}

// GroupBlocks groups KV<schema.BlockKey, schema.Pack> by the block part of the key.
// It returns a schema.BlockGroup for each block, or share of one, that has work.
func GroupBlocks(s beam.Scope, dir string, packs beam.PCollection) beam.PCollection {
	s = s.Scope("GroupBlocks")
	return spread(s, beam.ParDo(s, keyByShare, groupPacks(s, &groupFn{Dir: dir}, packs)))
}

func groupPacks(s beam.Scope, f *groupFn, packs beam.PCollection) beam.PCollection {
	return beam.ParDo(s, f, beam.GroupByKey(s, beam.ParDo(s, keyByBlock, packs)))
}

func keyByBlock(key schema.BlockKey, pack schema.Pack) (int64, schema.Pack) { return key.Block, pack }

func keyByShare(group schema.BlockGroup) (int64, schema.BlockGroup) {
	return group.Block + group.Share, group
}

type groupFn struct {
	Dir   string
	Whole bool // every block is one group, whatever it holds
}

// ProcessElement takes no lane: it is quick, and would wait for Match's lanes and leave them idle in turn.
func (f *groupFn) ProcessElement(block int64, next func(*schema.Pack) bool, emit func(schema.BlockGroup)) error {
	if f.Whole {
		emit(schema.BlockGroup{Block: block, Shares: 1, Packs: collect(next)})
		return nil
	}
	area, err := staging.Join(f.Dir)
	if err != nil {
		return err
	}
	groups, err := xmatch.Group(area, block, collect(next))
	for _, group := range groups {
		emit(group)
	}
	return err
}
