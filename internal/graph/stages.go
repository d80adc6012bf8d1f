package graph

import (
	"context"
	"reflect"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/engine/pack"
	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/schema"
)

type (
	emitPack  = func(schema.BlockKey, schema.Pack)
	emitTally = func(schema.Tally)
)

func init() {
	beam.RegisterType(reflect.TypeFor[schema.BlockKey]())
	beam.RegisterType(reflect.TypeFor[schema.Pack]())
	beam.RegisterType(reflect.TypeFor[schema.Task]())
	register.DoFn4x1[context.Context, schema.Task, emitPack, emitTally, error](&stageFn{})
	register.Emitter2[schema.BlockKey, schema.Pack]()
}

// step is what a stage does. A DoFn travels as JSON, so it has only its stage's name, by which it finds this.
type step struct {
	// splits, for a stage that reads the input, returns which: from first up to end.
	splits func(*staging.Area) (first, end int64, err error)
	// worker makes a lane, given the names of what earlier stages have staged.
	worker func(area *staging.Area, values []string) (worker, error)
	// findings are the kinds of value that the lanes add to their tallies.
	findings findings
	// merge takes the values that the lanes have put in a tally, and puts there the ones that later stages need.
	merge func(area *staging.Area, m *merging) error
}

func stepOf(stage string) step {
	if s, ok := matchSteps[stage]; ok {
		return s
	}
	return indexSteps[stage]
}

type worker = engine.Worker[schema.Task, *output]

// output is what one lane of a stage passes on.
type output struct {
	packs []schema.Pack
	tally schema.Tally
}

// put stages a value, and names it in the tally.
func (o *output) put(area *staging.Area, kind string, value any) error {
	name, err := area.Store.PutNew(kind, value)
	o.tally.Values = append(o.tally.Values, name)
	return err
}

// staged makes a worker of a lane of plain Go. pass turns what that came to into its output.
func staged[Out any](lane engine.Worker[schema.Task, Out], pass func(Out, *output) error) worker {
	return ending(lane, func() (*output, error) {
		result, err := lane.Finish()
		if err != nil {
			return nil, err
		}
		out := &output{}
		return out, pass(result, out)
	})
}

func passTally(tally schema.Tally, out *output) error {
	out.tally = tally
	return nil
}

// builder adds the stages of one job, and gathers their tallies.
type builder struct {
	s       beam.Scope
	dir     string
	tallies []beam.PCollection
	// inProcess says that the workers are the launcher's own process.
	inProcess bool
	// Otherwise, workers is how many there are, if that is known, and rounds says how their rows are shuffled.
	workers int
	rounds  pack.Rounds
}

// run does a stage's tasks (schema.Task), and returns its KV<schema.BlockKey, schema.Pack>.
func (g *builder) run(stage string, tasks beam.PCollection) beam.PCollection {
	packs, tallies := beam.ParDo2(g.s.Scope(stage), &stageFn{Dir: g.dir, Stage: stage}, tasks)
	g.tallies = append(g.tallies, g.foldUp(stage, tallies))
	return packs
}

type stageFn struct {
	Dir, Stage string
	lanes      bundle[schema.Task, *output]
	// These are of the bundle's tasks: the names of the values that they have, and the last block that has packs.
	values    string
	lastBlock int64
}

func (f *stageFn) ProcessElement(ctx context.Context, task schema.Task, _ emitPack, _ emitTally) error {
	if !f.lanes.isOpen() {
		f.values, f.lastBlock = strings.Join(task.Values, " "), -1
	}
	if len(task.Packs) > 0 {
		f.lastBlock = max(f.lastBlock, task.Number)
	}
	return f.lanes.submit(ctx, f.Dir, task, func(area *staging.Area, first schema.Task) (worker, error) {
		return stepOf(f.Stage).worker(area, first.Values)
	})
}

// FinishBundle passes the values on with each pack, so that they reach every later stage. It emits one tally for all the lanes.
func (f *stageFn) FinishBundle(ctx context.Context, emitPack emitPack, emitTally emitTally) error {
	outputs, err := f.lanes.finish(ctx)
	if len(outputs) == 0 {
		return err
	}
	var all output
	for _, out := range outputs {
		all.tally.Add(out.tally)
	}
	if err := stepOf(f.Stage).findings.fold(f.Dir, &all); err != nil {
		return err
	}
	for _, out := range outputs {
		for _, p := range out.packs {
			p.Values, f.lastBlock = f.values, max(f.lastBlock, p.Key.Block)
			emitPack(p.Key, p)
		}
	}
	all.tally.Raise(lastBlock, float64(f.lastBlock))
	emitTally(all.tally)
	return nil
}
