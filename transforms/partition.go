package transforms

import (
	"context"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/skybeam-project/skybeam/internal/staging"
	"github.com/skybeam-project/skybeam/internal/xmatch"
	"github.com/skybeam-project/skybeam/schema"
)

func init() {
	beam.RegisterType(reflect.TypeFor[schema.BlockKey]())
	beam.RegisterType(reflect.TypeFor[schema.Pack]())
	beam.RegisterType(reflect.TypeFor[schema.BlockGroup]())
	register.DoFn4x1[context.Context, int64, func(schema.BlockKey, schema.Pack), func(schema.Report), error](&partitionFn{})
	register.Function2x2(keyByBlock)
	register.DoFn3x1[int64, func(*schema.Pack) bool, func(schema.BlockGroup), error](&groupFn{})
	register.Emitter2[schema.BlockKey, schema.Pack]()
	register.Emitter1[schema.BlockGroup]()
	register.Iter1[schema.Pack]()
}

// Partition reads splits (int64), and sends their rows to blocks, with copies in the margins.
// It returns KV<schema.BlockKey, schema.Pack>, and schema.Reports.
func Partition(s beam.Scope, dir string, splits beam.PCollection) (packs, reports beam.PCollection) {
	return beam.ParDo2(s.Scope("Partition"), &partitionFn{Dir: dir}, splits)
}

type partitionFn struct {
	Dir   string
	lanes lanes[int64, *xmatch.Partitioner]
}

func (f *partitionFn) ProcessElement(ctx context.Context, split int64, _ func(schema.BlockKey, schema.Pack), _ func(schema.Report)) error {
	return f.lanes.submit(ctx, f.Dir, split, xmatch.NewPartitioner)
}

func (f *partitionFn) FinishBundle(ctx context.Context, emitPack func(schema.BlockKey, schema.Pack), emitReport func(schema.Report)) error {
	return f.lanes.finish(ctx, func(p *xmatch.Partitioner) (func(), error) {
		packs, report, err := p.Finish()
		return func() {
			for _, pack := range packs {
				emitPack(pack.Key, pack)
			}
			emitReport(report)
		}, err
	})
}

// GroupBlocks groups KV<schema.BlockKey, schema.Pack> by the block part of the key.
// It returns a schema.BlockGroup for each block, or share of one, that has work.
func GroupBlocks(s beam.Scope, dir string, packs beam.PCollection) beam.PCollection {
	s = s.Scope("GroupBlocks")
	return beam.Reshuffle(s, beam.ParDo(s, &groupFn{dir}, beam.GroupByKey(s, beam.ParDo(s, keyByBlock, packs))))
}

func keyByBlock(key schema.BlockKey, pack schema.Pack) (int64, schema.Pack) { return key.Block, pack }

type groupFn struct{ Dir string }

// ProcessElement takes no lane: it is quick, and would wait for Match's lanes and leave them idle in turn.
func (f *groupFn) ProcessElement(block int64, next func(*schema.Pack) bool, emit func(schema.BlockGroup)) error {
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
