package transforms

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/skybeam-project/skybeam/internal/xmatch"
	"github.com/skybeam-project/skybeam/schema"
)

func init() {
	register.DoFn3x1[context.Context, schema.BlockGroup, func(schema.Report), error](&matchFn{})
}

// Match matches each schema.BlockGroup by distance and encodes its rows.
// It returns schema.Reports, which name the pieces.
func Match(s beam.Scope, dir string, groups beam.PCollection) beam.PCollection {
	return beam.ParDo(s.Scope("Match"), &matchFn{Dir: dir}, groups)
}

type matchFn struct {
	Dir   string
	lanes lanes[schema.BlockGroup, *xmatch.Matcher]
}

func (f *matchFn) ProcessElement(ctx context.Context, group schema.BlockGroup, _ func(schema.Report)) error {
	return f.lanes.submit(ctx, f.Dir, group, xmatch.NewMatcher)
}

func (f *matchFn) FinishBundle(ctx context.Context, emit func(schema.Report)) error {
	return finishReports(ctx, &f.lanes, emit)
}
