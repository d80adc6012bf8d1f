package graph

import (
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/schema"
)

func init() {
	register.DoFn2x0[[]byte, func(int64, int64)](&countFn{})
	register.DoFn2x1[[]byte, func(int64, schema.Task), error](&splitsFn{})
	register.Emitter2[int64, schema.Task]()
	register.Function3x0(ungroup)
	register.Emitter2[int64, int64]()
	register.Emitter1[beam.T]()
	register.Iter1[beam.T]()
}

// Numbers returns the int64s from 0 up to end, spread over the workers.
func Numbers(s beam.Scope, end int64) beam.PCollection {
	s = s.Scope("Numbers")
	return Spread(s, beam.ParDo(s, &countFn{end}, beam.Impulse(s)))
}

type countFn struct{ End int64 }

func (f *countFn) ProcessElement(_ []byte, emit func(int64, int64)) {
	for i := range f.End {
		emit(i, i)
	}
}

// splits returns a schema.Task for each split that a stage reads, with the values that the one element of names has.
func (g *builder) splits(stage string, names beam.PCollection) beam.PCollection {
	s := g.s.Scope("Splits")
	return Spread(s, beam.ParDo(s, &splitsFn{g.dir, stage}, names))
}

type splitsFn struct{ Dir, Stage string }

func (f *splitsFn) ProcessElement(names []byte, emit func(int64, schema.Task)) error {
	area, err := staging.Join(f.Dir)
	if err != nil {
		return err
	}
	first, end, err := stepOf(f.Stage).splits(area)
	values := strings.Fields(string(names))
	for split := first; split < end; split++ {
		emit(split, schema.Task{Number: split, Values: values})
	}
	return err
}

// Spread deals out the values of a KV<int64, T>. Spark gives consecutive int64 keys
// to its workers in turn, which beam.Reshuffle's random keys do not do for a few elements.
func Spread(s beam.Scope, keyed beam.PCollection) beam.PCollection {
	return beam.ParDo(s, ungroup, beam.GroupByKey(s, keyed))
}

func ungroup(_ int64, next func(*beam.T) bool, emit func(beam.T)) {
	for _, value := range collect(next) {
		emit(value)
	}
}
