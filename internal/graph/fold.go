package graph

import (
	"hash/crc32"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/engine/store"
	"github.com/skybeam-project/skybeam/schema"
)

func init() {
	register.DoFn1x2[schema.Tally, int64, schema.Tally](&keyByFoldFn{})
	register.DoFn3x1[int64, func(*schema.Tally) bool, emitTally, error](&foldFn{})
}

// A finding is a kind of value that each lane of a stage comes to, and of which later stages need only the merged whole.
type finding[T any] struct {
	kind  string
	empty func(*staging.Area) (*T, error)
	merge func(all, lane *T)
}

// ofPlan makes a finding's empty value from the job's plan.
func ofPlan[Plan, T any](empty func(*Plan) *T) func(*staging.Area) (*T, error) {
	return func(area *staging.Area) (*T, error) {
		p, err := staging.PlanOf[Plan](area)
		if err != nil {
			return nil, err
		}
		return empty(p), nil
	}
}

func zero[T any](*staging.Area) (*T, error) { return new(T), nil }

// add names a lane's value in its tally. It is staged only once it has been folded with those of the bundle's other lanes.
func (f finding[T]) add(area *staging.Area, out *output, lane *T) error {
	out.tally.Values = append(out.tally.Values, area.Store.Hold(f.kind, lane))
	return nil
}

// take merges the values that a tally names, and removes their names.
func (f finding[T]) take(area *staging.Area, tally *schema.Tally) (*T, error) {
	all, err := f.empty(area)
	if err == nil {
		tally.Values, err = store.TakeEach(area.Store, tally.Values, f.kind, func(lane *T) { f.merge(all, lane) })
	}
	return all, err
}

// fold stages one value in place of those that an output names.
func (f finding[T]) fold(area *staging.Area, out *output) error {
	if !slices.ContainsFunc(out.tally.Values, func(name string) bool { return store.IsOfKind(name, f.kind) }) {
		return nil
	}
	all, err := f.take(area, &out.tally)
	if err != nil {
		return err
	}
	return out.put(area, f.kind, all)
}

type findings []interface {
	fold(*staging.Area, *output) error
}

// fold folds each finding, unless the job is in one process, where a value costs nothing to pass on.
func (all findings) fold(dir string, out *output) error {
	if len(all) == 0 {
		return nil
	}
	return Do(dir, func(area *staging.Area) (err error) {
		for i := 0; i < len(all) && err == nil && !area.Store.InProcess(); i++ {
			err = all[i].fold(area, out)
		}
		return err
	})
}

// fanIn is about how many values of a kind one task merges.
const fanIn = 10

// foldUp takes the tallies of a stage's bundles, and folds them as a tree until few are left.
func (g *builder) foldUp(stage string, tallies beam.PCollection) beam.PCollection {
	for n := g.workers; n > fanIn && len(stepOf(stage).findings) > 0; {
		n = (n + fanIn - 1) / fanIn
		s := g.s.Scope(stage).Scope("Fold")
		tallies = beam.ParDo(s, &foldFn{g.dir, stage}, beam.GroupByKey(s, beam.ParDo(s, &keyByFoldFn{int64(n)}, tallies)))
	}
	return tallies
}

type keyByFoldFn struct{ Tasks int64 }

// ProcessElement deals tallies out by the names of their values, which are random.
func (f *keyByFoldFn) ProcessElement(tally schema.Tally) (int64, schema.Tally) {
	return int64(crc32.ChecksumIEEE([]byte(strings.Join(tally.Values, "")))) % f.Tasks, tally
}

type foldFn struct{ Dir, Stage string }

func (f *foldFn) ProcessElement(_ int64, next func(*schema.Tally) bool, emit emitTally) error {
	out := &output{tally: AddUp(next)}
	if err := stepOf(f.Stage).findings.fold(f.Dir, out); err != nil {
		return err
	}
	emit(out.tally)
	return nil
}
