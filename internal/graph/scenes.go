package graph

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/swath"
	"github.com/skybeam-project/skybeam/schema"
)

func init() {
	register.DoFn3x1[context.Context, int64, func(string), error](&noteFn{})
	register.DoFn3x1[int, func(*string) bool, func(int64), error](&concludeFn{})
	register.Function1x1(emptyTally)
	pieceStages["Paint"] = func(area *staging.Area, _ int64) (pieceWorker, error) { return swath.NewPainter(area) }
}

// FindScenes reads the times and navigation in a swath job's recordings, and stages
// its layout. It returns the scenes' numbers (int64), spread over the workers.
func FindScenes(s beam.Scope, dir string, plan *swath.Plan) beam.PCollection {
	var tasks beam.PCollection
	if splits := plan.SymbolTasks(); splits > 0 {
		tasks = inquire(s, dir, "FindFrames", Numbers(s, splits))
	} else {
		tasks = Numbers(s, plan.Tasks())
	}
	tasks = inquire(s, dir, "FindScenes", tasks)
	if plan.Coast != nil {
		return inquire(s, dir, "FindCoast", tasks)
	}
	return tasks
}

// CutScenes decodes the numbered scenes (int64) into Avro files, and returns tallies that name them.
func CutScenes(s beam.Scope, dir string, scenes beam.PCollection) beam.PCollection {
	return beam.ParDo(s.Scope("CutScenes"), &pieceFn{Dir: dir, Stage: "CutScenes"}, scenes)
}

// Paint draws the numbered scenes (int64) as pieces of pictures, and returns tallies that name them.
func Paint(s beam.Scope, dir string, scenes beam.PCollection) beam.PCollection {
	return beam.ParDo(s.Scope("Paint"), &pieceFn{Dir: dir, Stage: "Paint"}, inquire(s, dir, "FindColours", scenes))
}

// Await returns an empty tally for each task (int64), for a job that only needs the stages before to have run.
func Await(s beam.Scope, tasks beam.PCollection) beam.PCollection {
	return beam.ParDo(s, emptyTally, tasks)
}

func emptyTally(int64) schema.Tally { return schema.Tally{} }

// An inquiry is a stage whose tasks each leave a note, and a conclusion that is drawn from all the notes and staged.
type inquiry struct {
	newLane  func(*staging.Area) (swath.Noter, error)
	conclude func(area *staging.Area, notes []string) (nextTasks int, err error)
}

var inquiries = map[string]inquiry{
	"FindFrames":  {swath.NewSymbolDecoder, swath.JoinFrames},
	"FindScenes":  {swath.NewSurveyor, swath.LayOut},
	"FindCoast":   {swath.NewCoastFinder, swath.FitToCoast},
	"FindColours": {swath.NewShadeCounter, swath.ChooseColours},
}

// inquire takes an inquiry's tasks (int64), and returns the next stage's, spread over the workers.
func inquire(s beam.Scope, dir, name string, tasks beam.PCollection) beam.PCollection {
	s = s.Scope(name)
	notes := beam.ParDo(s, &noteFn{Dir: dir, Inquiry: name}, tasks)
	return beam.Reshuffle(s, beam.ParDo(s, &concludeFn{dir, name}, beam.GroupByKey(s, beam.AddFixedKey(s, notes))))
}

type noteFn struct {
	Dir, Inquiry string
	lanes        bundle[int64, string]
}

func (f *noteFn) ProcessElement(ctx context.Context, task int64, _ func(string)) error {
	return f.lanes.submit(ctx, f.Dir, task, func(area *staging.Area, _ int64) (engine.Worker[int64, string], error) {
		return inquiries[f.Inquiry].newLane(area)
	})
}

func (f *noteFn) FinishBundle(ctx context.Context, emit func(string)) error {
	names, err := f.lanes.finish(ctx)
	for _, name := range names {
		emit(name)
	}
	return err
}

type concludeFn struct{ Dir, Inquiry string }

func (f *concludeFn) ProcessElement(_ int, next func(*string) bool, emit func(int64)) error {
	notes, tasks := collect(next), 0
	err := Do(f.Dir, func(area *staging.Area) (err error) {
		tasks, err = inquiries[f.Inquiry].conclude(area, notes)
		return err
	})
	for i := 0; i < tasks && err == nil; i++ {
		emit(int64(i))
	}
	return err
}
