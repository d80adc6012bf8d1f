package graph

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/source/sky"
	"github.com/skybeam-project/skybeam/internal/swath"
	"github.com/skybeam-project/skybeam/schema"
)

func init() {
	register.DoFn3x1[context.Context, int64, emitTally, error](&pieceFn{})
}

// Generate writes the numbered pieces (int64) of a synthetic sky, and returns each schema.Tally that names some.
func Generate(s beam.Scope, dir string, pieces beam.PCollection) beam.PCollection {
	return beam.ParDo(s.Scope("Generate"), &pieceFn{Dir: dir, Stage: "Generate"}, pieces)
}

type pieceWorker = engine.Worker[int64, schema.Tally]

var pieceStages = map[string]func(*staging.Area, int64) (pieceWorker, error){
	"Generate":  func(area *staging.Area, _ int64) (pieceWorker, error) { return sky.NewGenerator(area) },
	"CutScenes": func(area *staging.Area, _ int64) (pieceWorker, error) { return swath.NewCutter(area) },
}

// pieceFn turns each number into a finished piece, with no shuffle.
type pieceFn struct {
	Dir, Stage string
	lanes      bundle[int64, schema.Tally]
}

func (f *pieceFn) ProcessElement(ctx context.Context, piece int64, _ emitTally) error {
	return f.lanes.submit(ctx, f.Dir, piece, pieceStages[f.Stage])
}

func (f *pieceFn) FinishBundle(ctx context.Context, emit emitTally) error {
	tallies, err := f.lanes.finish(ctx)
	for _, tally := range tallies {
		emit(tally)
	}
	return err
}
