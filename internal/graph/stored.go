package graph

import (
	"cmp"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/skybeam-project/skybeam/internal/engine/pack"
	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/source/partition"
	"github.com/skybeam-project/skybeam/schema"
)

func init() {
	register.DoFn4x1[[]byte, func(schema.Task), emitPack, emitTally, error](&storedFn{})
}

// storedBlocks takes the place of Survey, Partition and GroupBlocks where all the catalogues are indexed. It returns a schema.Task for each
// block that has work, and the same as KV<schema.BlockKey, schema.Pack>. The packs name no rows: each block reads its own from the indexes.
func (g *builder) storedBlocks(after beam.PCollection) (tasks beam.PCollection, packs []beam.PCollection) {
	s := g.s.Scope("StoredBlocks")
	tasks, standIns, tally := beam.ParDo3(s, &storedFn{g.dir}, after)
	g.tallies = append(g.tallies, tally)
	return Spread(s, beam.ParDo(s, keyByPortion, tasks)), []beam.PCollection{standIns}
}

type storedFn struct{ Dir string }

func (f *storedFn) ProcessElement(_ []byte, emitTask func(schema.Task), emitPack emitPack, emitTally emitTally) error {
	var out output
	var tasks []schema.Task
	err := Do(f.Dir, func(area *staging.Area) error {
		p, err := staging.PlanOf[plan.Plan](area)
		if err != nil {
			return err
		}
		blocks, packs := p.StoredBlocks()
		census, err := p.Complete(partition.NewCensus(p.Catalogs))
		if err = cmp.Or(err, out.put(area, blocksKind, blocks), out.put(area, censusKind, census)); err != nil {
			return err
		}
		for _, whole := range pack.ByBlock(packs) {
			whole.Values = out.tally.Values
			tasks = append(tasks, p.Tasks(blocks, whole)...)
			out.tally.Count(plan.BlockCount, 1)
		}
		out.packs = packs
		return nil
	})
	if err != nil {
		return err
	}
	for _, task := range tasks {
		emitTask(task)
	}
	names := strings.Join(out.tally.Values, " ")
	for _, standIn := range out.packs {
		standIn.Values = names
		emitPack(standIn.Key, standIn)
	}
	emitTally(out.tally)
	return nil
}
