package transforms

import (
	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/match/xmatch"
)

func init() {
	register.DoFn2x1[[]byte, func(int64, int64), error](&splitsFn{})
}

// MatchGraph adds the cross-match whose plan is in staging, or will be once the one element of after has arrived.
// It is the same graph on every runner; a stage that the job does not need is absent. It returns PCollections of schema.Tally.
func MatchGraph(s beam.Scope, dir string, shape xmatch.Shape, after ...beam.PCollection) (reports []beam.PCollection) {
	reported := func(result, report beam.PCollection) beam.PCollection {
		reports = append(reports, report)
		return result
	}
	splits := func(stage string) beam.PCollection { return tasks(s, &splitsFn{dir, stage}, after) }

	var packs, groups beam.PCollection // KV<BlockKey, Pack>, and BlockGroup
	if shape.Stored {
		var report beam.PCollection
		groups, packs, report = StoredBlocks(s, dir)
		reports = append(reports, report)
	} else {
		if shape.Dated {
			after = []beam.PCollection{Dates(s, dir, splits(xmatch.DatesStage))}
		}
		after = []beam.PCollection{reported(Survey(s, dir, splits(xmatch.SurveyStage)))}
		packs = reported(Partition(s, dir, splits(xmatch.PartitionStage)))
		groups = GroupBlocks(s, dir, packs)
	}
	if shape.Selects {
		notes := reported(Select(s, dir, groups))
		if shape.Settles {
			notes = reported(Settle(s, dir, notes))
		}
		groups = GroupBlocks(s, dir, beam.Flatten(s, packs, notes))
	}
	rows := reported(Match(s, dir, groups))
	if shape.KeepOrder {
		reports = append(reports, Order(s, dir, rows))
	}
	return reports
}

type splitsFn struct{ Dir, Stage string }

func (f *splitsFn) ProcessElement(_ []byte, emit func(int64, int64)) error {
	area, err := staging.Join(f.Dir)
	if err != nil {
		return err
	}
	first, end, err := xmatch.SplitsOf(area, f.Stage)
	(&countFn{first, end}).ProcessElement(nil, emit)
	return err
}
