package transforms

import (
	"context"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/match/xmatch"
	"github.com/skybeam-project/skybeam/internal/source/cone"
	"github.com/skybeam-project/skybeam/internal/source/index"
	"github.com/skybeam-project/skybeam/schema"
)

type (
	emitPack   = func(schema.BlockKey, schema.Pack)
	emitReport = func(schema.Tally)
)

func init() {
	beam.RegisterType(reflect.TypeFor[schema.BlockKey]())
	beam.RegisterType(reflect.TypeFor[schema.Pack]())
	beam.RegisterType(reflect.TypeFor[schema.BlockGroup]())
	register.DoFn4x1[context.Context, int64, emitPack, emitReport, error](&splitFn{})
	register.DoFn4x1[context.Context, schema.BlockGroup, emitPack, emitReport, error](&blockFn{})
	register.Emitter2[schema.BlockKey, schema.Pack]()
}

// A DoFn travels as JSON, so it names its stage.
var (
	splitStages = map[string]func(*staging.Area) (xmatch.Worker[int64], error){
		xmatch.DatesStage: xmatch.NewDater, xmatch.SurveyStage: xmatch.NewSurveyor, xmatch.PartitionStage: xmatch.NewPartitioner,
		"Tile": stage(index.NewSampler), "ToTiles": stage(index.NewReader), "InCone": stage(cone.NewReader),
	}
	blockStages = map[string]func(*staging.Area) (xmatch.Worker[schema.BlockGroup], error){
		"Select": xmatch.NewSelector, "Settle": xmatch.NewSettler, "Match": xmatch.NewMatcher, "Order": xmatch.NewSorter,
		"WriteLeaves": stage(index.NewWriter), "WriteCone": stage(cone.NewWriter),
	}
)

// Partition reads splits (int64), and sends their rows to blocks, with copies in the margins.
// It returns KV<schema.BlockKey, schema.Pack>, and tallies.
func Partition(s beam.Scope, dir string, splits beam.PCollection) (packs, reports beam.PCollection) {
	return beam.ParDo2(s.Scope("Partition"), &splitFn{Dir: dir, Stage: xmatch.PartitionStage}, splits)
}

// Select turns each schema.BlockGroup into packs of notes on the rows that it shares with other blocks.
func Select(s beam.Scope, dir string, groups beam.PCollection) (notes, reports beam.PCollection) {
	return beam.ParDo2(s.Scope("Select"), &blockFn{Dir: dir, Stage: "Select"}, groups)
}

// Settle resolves notes that form chains across blocks, and returns packs of notes for the blocks.
func Settle(s beam.Scope, dir string, notes beam.PCollection) (settled, reports beam.PCollection) {
	s = s.Scope("Settle")
	return beam.ParDo2(s, &blockFn{Dir: dir, Stage: "Settle"}, groupPacks(s, &groupFn{Whole: true}, notes))
}

// Match matches each schema.BlockGroup, and returns tallies that name its encoded
// pieces. If the job keeps its input's order, it returns packs of finished rows in their place.
func Match(s beam.Scope, dir string, groups beam.PCollection) (rows, reports beam.PCollection) {
	return beam.ParDo2(s.Scope("Match"), &blockFn{Dir: dir, Stage: "Match"}, groups)
}

// Order sorts Match's packs of finished rows, and returns tallies that name the encoded pieces.
func Order(s beam.Scope, dir string, rows beam.PCollection) beam.PCollection {
	s = s.Scope("Order")
	_, reports := beam.ParDo2(s, &blockFn{Dir: dir, Stage: "Order"}, groupPacks(s, &groupFn{Whole: true}, rows))
	return reports
}

type splitFn struct {
	Dir, Stage string
	lanes      lanes[int64, xmatch.Worker[int64]]
}

func (f *splitFn) ProcessElement(ctx context.Context, split int64, _ emitPack, _ emitReport) error {
	return f.lanes.submit(ctx, f.Dir, split, splitStages[f.Stage])
}

func (f *splitFn) FinishBundle(ctx context.Context, packs emitPack, reports emitReport) error {
	return finishStage(ctx, &f.lanes, packs, reports)
}

type blockFn struct {
	Dir, Stage string
	lanes      lanes[schema.BlockGroup, xmatch.Worker[schema.BlockGroup]]
}

func (f *blockFn) ProcessElement(ctx context.Context, group schema.BlockGroup, _ emitPack, _ emitReport) error {
	return f.lanes.submit(ctx, f.Dir, group, blockStages[f.Stage])
}

func (f *blockFn) FinishBundle(ctx context.Context, packs emitPack, reports emitReport) error {
	return finishStage(ctx, &f.lanes, packs, reports)
}

func finishStage[In any](ctx context.Context, l *lanes[In, xmatch.Worker[In]], emitPack emitPack, emitReport emitReport) error {
	return l.finish(ctx, func(w xmatch.Worker[In]) (func(), error) {
		packs, report, err := w.Finish()
		return func() {
			for _, pack := range packs {
				emitPack(pack.Key, pack)
			}
			emitReport(report)
		}, err
	})
}

// stage lets a worker of another job take a place among the stages.
func stage[In any, W xmatch.Worker[In]](newWorker func(*staging.Area) (W, error)) func(*staging.Area) (xmatch.Worker[In], error) {
	return func(area *staging.Area) (xmatch.Worker[In], error) { return newWorker(area) }
}
