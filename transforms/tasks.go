package transforms

import (
	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"
)

func init() {
	register.DoFn2x0[[]byte, func(int64, int64)](&countFn{})
	register.Function3x0(ungroup)
	register.Emitter2[int64, int64]()
	register.Emitter1[beam.T]()
	register.Iter1[beam.T]()
}

// Tasks returns the int64s from first up to end, spread over the workers.
// They are emitted once the one element of after has arrived, if that is given.
func Tasks(s beam.Scope, first, end int64, after ...beam.PCollection) beam.PCollection {
	return tasks(s, &countFn{first, end}, after)
}

func tasks(s beam.Scope, count any, after []beam.PCollection) beam.PCollection {
	s = s.Scope("Tasks")
	if len(after) == 0 {
		after = append(after, beam.Impulse(s))
	}
	return spread(s, beam.ParDo(s, count, after[0]))
}

type countFn struct{ First, End int64 }

func (f *countFn) ProcessElement(_ []byte, emit func(int64, int64)) {
	for i := f.First; i < f.End; i++ {
		emit(i, i)
	}
}

// spread deals out the values of a KV<int64, T>. Spark gives consecutive int64 keys
// to its workers in turn, which beam.Reshuffle's random keys do not do for a few elements.
func spread(s beam.Scope, keyed beam.PCollection) beam.PCollection {
	return beam.ParDo(s, ungroup, beam.GroupByKey(s, keyed))
}

func ungroup(_ int64, next func(*beam.T) bool, emit func(beam.T)) {
	for _, value := range collect(next) {
		emit(value)
	}
}
