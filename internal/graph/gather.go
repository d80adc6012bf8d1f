package graph

import (
	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/skybeam-project/skybeam/internal/engine/pack"
	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/schema"
)

func init() {
	register.DoFn2x2[schema.BlockKey, schema.Pack, int64, schema.Pack](&keyByGathererFn{})
}

const gatherStage = "Gather"

// gather is the first round of a shuffle that has two. It takes and returns KV<schema.BlockKey, schema.Pack>.
func (g *builder) gather(packs beam.PCollection) beam.PCollection {
	if g.rounds == (pack.Rounds{}) {
		return packs
	}
	s := g.s.Scope("GroupSmallPacks")
	return g.run(gatherStage, beam.ParDo(s, &groupFn{Whole: true}, beam.GroupByKey(s, beam.ParDo(s, &keyByGathererFn{g.rounds}, packs))))
}

type keyByGathererFn struct{ Rounds pack.Rounds }

func (f *keyByGathererFn) ProcessElement(_ schema.BlockKey, p schema.Pack) (int64, schema.Pack) {
	return f.Rounds.TaskOf(p), p
}

func newGatherer(area *staging.Area, _ []string) (worker, error) {
	return staged(pack.NewGatherer(&area.Workspace), func(packs []schema.Pack, out *output) error {
		out.packs = packs
		return nil
	}), nil
}
