package transforms

import (
	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"
)

func init() {
	register.DoFn2x0[[]byte, func(int64)](&countFn{})
	register.Emitter1[int64]()
}

// Tasks returns the int64s from first up to end, spread over the workers.
// They are emitted once the one element of after has arrived, if that is given.
func Tasks(s beam.Scope, first, end int64, after ...beam.PCollection) beam.PCollection {
	s = s.Scope("Tasks")
	if len(after) == 0 {
		after = append(after, beam.Impulse(s))
	}
	return beam.Reshuffle(s, beam.ParDo(s, &countFn{first, end}, after[0]))
}

type countFn struct{ First, End int64 }

func (f *countFn) ProcessElement(_ []byte, emit func(int64)) {
	for i := f.First; i < f.End; i++ {
		emit(i)
	}
}
