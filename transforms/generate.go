package transforms

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/skybeam-project/skybeam/internal/sky"
	"github.com/skybeam-project/skybeam/schema"
)

func init() {
	register.DoFn3x1[context.Context, int64, func(schema.Report), error](&generateFn{})
}

// Generate writes the numbered pieces (int64) of a synthetic sky, and returns schema.Reports that name them.
func Generate(s beam.Scope, dir string, pieces beam.PCollection) beam.PCollection {
	return beam.ParDo(s.Scope("Generate"), &generateFn{Dir: dir}, pieces)
}

type generateFn struct {
	Dir   string
	lanes lanes[int64, *sky.Generator]
}

func (f *generateFn) ProcessElement(ctx context.Context, piece int64, _ func(schema.Report)) error {
	return f.lanes.submit(ctx, f.Dir, piece, sky.NewGenerator)
}

func (f *generateFn) FinishBundle(ctx context.Context, emit func(schema.Report)) error {
	return finishReports(ctx, &f.lanes, emit)
}
