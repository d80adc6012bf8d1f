// Package inmemory gives tests catalogues and workspaces that need no files, and takes a match through its stages.
package inmemory

import (
	"math"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/engine/budget"
	"github.com/skybeam-project/skybeam/internal/engine/store"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/format"
	"github.com/skybeam-project/skybeam/internal/table/output"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/internal/testkit/brute"
	"github.com/skybeam-project/skybeam/schema"
)

// Workspace returns a workspace that has two lanes. Given a folder, it passes every row and value through that, as on a cluster.
func Workspace(t testing.TB, dir string) *engine.Workspace {
	grant, err := budget.NewResources(2, 1<<30).Claim(t.Context(), budget.Needs{})
	testkit.Must(t, err)
	work := engine.InMemory(t.Context(), grant)
	if dir != "" {
		work.Store = store.New(t.Context(), dir, nil)
	}
	return work
}

// Spec returns stars as a catalogue of so many splits, with columns id (the row, from 0), ra, dec and the extra ones.
func Spec(stars []brute.Star, splits int, extra ...string) source.Spec {
	fields := []schema.Field{{Name: "id", Type: schema.Int64}}
	for _, name := range append([]string{"ra", "dec"}, extra...) {
		fields = append(fields, schema.Field{Name: name, Type: schema.Float64, Nullable: true})
	}
	rows := schema.NewBatch(fields)
	for i, s := range stars {
		schema.Append(&rows[0], int64(i))
		for column, value := range append([]float64{s.RA, s.Dec}, s.Extra...) {
			if schema.Append(&rows[1+column], value); math.IsNaN(value) {
				rows[1+column].SetNull(i)
			}
		}
	}
	held := table.InMemory(table.Info{Fields: fields, Rows: int64(len(stars))}, []schema.Batch{rows})
	return source.InMemory(source.Input{Path: "stars"}, cut{held, int64(splits)}, int64(rows.Size()))
}

// cut is a small table that claims to have several full parts.
type cut struct {
	table.Table
	parts int64
}

func (c cut) Parts(size int64) []table.Part {
	return table.EvenParts(0, c.Info().Rows, c.parts*size, size)
}

// Stored returns a file or an index of testdata/stored.
func Stored(t testing.TB, name string) source.Spec {
	spec := source.Spec{Input: source.Input{Path: testkit.Stored(name)}}
	testkit.Must(t, spec.FindFiles(t.Context()))
	return spec
}

// Tasks returns those of the splits from first up to end.
func Tasks(first, end int64) (tasks []schema.Task) {
	for split := first; split < end; split++ {
		tasks = append(tasks, schema.Task{Number: split})
	}
	return tasks
}

// Lanes deals out tasks to two lanes, the last task first, and visits what each lane came to.
func Lanes[Out any, W engine.Worker[schema.Task, Out]](t testing.TB, tasks []schema.Task, newLane func() W, visit func(Out)) {
	t.Helper()
	for first := range min(len(tasks), 2) {
		lane := newLane()
		for i := len(tasks) - 1 - first; i >= 0; i -= 2 {
			testkit.Must(t, lane.Do(tasks[i]))
		}
		out, err := lane.Finish()
		lane.Close()
		testkit.Must(t, err)
		visit(out)
	}
}

// Read joins pieces of CSV.
func Read(t testing.TB, work *engine.Workspace, fields []schema.Field, pieces []schema.Piece) testkit.Table {
	t.Helper()
	var text strings.Builder
	testkit.Must(t, output.Table{Format: format.CSV, Fields: fields, Pieces: pieces}.Join(work, &text))
	return testkit.ParseCSV(t, text.String())
}
