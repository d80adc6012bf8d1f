package graph

import (
	"cmp"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/schema"
)

func init() {
	register.DoFn3x1[int, func(*schema.Task) bool, func(schema.Task), error](&inOrderFn{})
	register.Iter1[schema.Task]()
}

// inOrder sorts the tasks of a job that runs in one process. Neighbouring blocks share slabs, which are then soon free again.
// If the tasks make the output's pieces, those can be written as they come.
func (g *builder) inOrder(tasks beam.PCollection, makePieces bool) beam.PCollection {
	if !g.inProcess {
		return tasks
	}
	s := g.s.Scope("InOrder")
	return beam.ParDo(s, &inOrderFn{g.dir, makePieces}, beam.GroupByKey(s, beam.AddFixedKey(s, tasks)))
}

type inOrderFn struct {
	Dir        string
	MakePieces bool
}

func (f *inOrderFn) ProcessElement(_ int, next func(*schema.Task) bool, emit func(schema.Task)) error {
	area, err := staging.Join(f.Dir)
	if err != nil {
		return err
	}
	tasks := collect(next)
	slices.SortFunc(tasks, func(a, b schema.Task) int { return cmp.Compare(a.Sequence(), b.Sequence()) })
	if f.MakePieces {
		area.Feed.Begin(tasks)
	}
	for _, task := range tasks {
		emit(task)
	}
	return nil
}
