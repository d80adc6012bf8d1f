package graph

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/swath"
)

func init() {
	register.DoFn3x1[context.Context, int64, func(string), error](&readTimesFn{})
	register.DoFn3x1[int, func(*string) bool, func(int64), error](&planScenesFn{})
}

// FindScenes reads the times and navigation in a swath job's tasks (int64), and
// stages its layout. It returns the scenes' numbers (int64), spread over the workers.
func FindScenes(s beam.Scope, dir string, tasks beam.PCollection) beam.PCollection {
	s = s.Scope("FindScenes")
	surveys := beam.ParDo(s, &readTimesFn{Dir: dir}, tasks)
	return beam.Reshuffle(s, beam.ParDo(s, &planScenesFn{dir}, beam.GroupByKey(s, beam.AddFixedKey(s, surveys))))
}

type readTimesFn struct {
	Dir   string
	lanes bundle[int64, string]
}

func (f *readTimesFn) ProcessElement(ctx context.Context, task int64, _ func(string)) error {
	return f.lanes.submit(ctx, f.Dir, task, func(area *staging.Area, _ int64) (engine.Worker[int64, string], error) {
		return swath.NewSurveyor(area)
	})
}

func (f *readTimesFn) FinishBundle(ctx context.Context, emit func(string)) error {
	names, err := f.lanes.finish(ctx)
	for _, name := range names {
		emit(name)
	}
	return err
}

type planScenesFn struct{ Dir string }

func (f *planScenesFn) ProcessElement(_ int, next func(*string) bool, emit func(int64)) error {
	surveys, scenes := collect(next), 0
	err := Do(f.Dir, func(area *staging.Area) (err error) {
		scenes, err = swath.LayOut(area, surveys)
		return err
	})
	for i := 0; i < scenes && err == nil; i++ {
		emit(int64(i))
	}
	return err
}

// CutScenes decodes the numbered scenes (int64) into Avro files, and returns tallies that name them.
func CutScenes(s beam.Scope, dir string, scenes beam.PCollection) beam.PCollection {
	return beam.ParDo(s.Scope("CutScenes"), &pieceFn{Dir: dir, Stage: "CutScenes"}, scenes)
}
