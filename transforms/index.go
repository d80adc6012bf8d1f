package transforms

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/skybeam-project/skybeam/internal/index"
	"github.com/skybeam-project/skybeam/internal/staging"
	"github.com/skybeam-project/skybeam/schema"
)

func init() {
	register.DoFn3x1[context.Context, int64, func(string), error](&sampleFn{})
	register.DoFn3x1[int, func(*string) bool, func([]byte), error](&tileFn{})
	register.DoFn3x1[context.Context, schema.BlockGroup, func(schema.Report), error](&writeLeavesFn{})
}

// Tile samples the positions in some splits (int64), and stages the cells of an index's leaves.
// It returns one element that says they are ready.
func Tile(s beam.Scope, dir string, splits beam.PCollection) beam.PCollection {
	s = s.Scope("Tile")
	samples := beam.ParDo(s, &sampleFn{Dir: dir}, splits)
	return beam.ParDo(s, &tileFn{dir}, beam.GroupByKey(s, beam.AddFixedKey(s, samples)))
}

type sampleFn struct {
	Dir   string
	lanes lanes[int64, *index.Sampler]
}

func (f *sampleFn) ProcessElement(ctx context.Context, split int64, _ func(string)) error {
	return f.lanes.submit(ctx, f.Dir, split, index.NewSampler)
}

func (f *sampleFn) FinishBundle(ctx context.Context, emit func(string)) error {
	return f.lanes.finish(ctx, func(s *index.Sampler) (func(), error) {
		name, err := s.Finish()
		return func() { emit(name) }, err
	})
}

type tileFn struct{ Dir string }

func (f *tileFn) ProcessElement(_ int, next func(*string) bool, ready func([]byte)) error {
	samples := collect(next)
	err := work(f.Dir, func(area *staging.Area) error { return index.Tile(area, samples) })
	if err == nil {
		ready([]byte{})
	}
	return err
}

// WriteLeaves sorts each schema.BlockGroup, and encodes it as a HATS leaf and its margin.
// It returns schema.Reports, which name the pieces.
func WriteLeaves(s beam.Scope, dir string, groups beam.PCollection) beam.PCollection {
	return beam.ParDo(s.Scope("WriteLeaves"), &writeLeavesFn{Dir: dir}, groups)
}

type writeLeavesFn struct {
	Dir   string
	lanes lanes[schema.BlockGroup, *index.Writer]
}

func (f *writeLeavesFn) ProcessElement(ctx context.Context, group schema.BlockGroup, _ func(schema.Report)) error {
	return f.lanes.submit(ctx, f.Dir, group, index.NewWriter)
}

func (f *writeLeavesFn) FinishBundle(ctx context.Context, emit func(schema.Report)) error {
	return finishReports(ctx, &f.lanes, emit)
}
