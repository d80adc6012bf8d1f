package transforms

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/source/sky"
	"github.com/skybeam-project/skybeam/internal/swath"
	"github.com/skybeam-project/skybeam/schema"
)

func init() {
	register.DoFn3x1[context.Context, int64, emitReport, error](&pieceFn{})
}

// Generate writes the numbered pieces (int64) of a synthetic sky, and returns tallies that name them.
func Generate(s beam.Scope, dir string, pieces beam.PCollection) beam.PCollection {
	return beam.ParDo(s.Scope("Generate"), &pieceFn{Dir: dir, Stage: "Generate"}, pieces)
}

// reporter is a worker whose only result is a report.
type reporter[In any] interface {
	worker[In]
	Report() schema.Tally
}

var pieceStages = map[string]func(*staging.Area) (reporter[int64], error){
	"Generate":  func(area *staging.Area) (reporter[int64], error) { return sky.NewGenerator(area) },
	"CutScenes": func(area *staging.Area) (reporter[int64], error) { return swath.NewCutter(area) },
}

// pieceFn turns each number into a finished piece, with no shuffle.
type pieceFn struct {
	Dir, Stage string
	lanes      lanes[int64, reporter[int64]]
}

func (f *pieceFn) ProcessElement(ctx context.Context, piece int64, _ emitReport) error {
	return f.lanes.submit(ctx, f.Dir, piece, pieceStages[f.Stage])
}

func (f *pieceFn) FinishBundle(ctx context.Context, emit emitReport) error {
	return f.lanes.finish(ctx, func(w reporter[int64]) (func(), error) { return func() { emit(w.Report()) }, nil })
}
