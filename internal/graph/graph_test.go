package graph

import (
	"context"
	"errors"
	"io"
	"reflect"
	"sync/atomic"
	"testing"

	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/engine/budget"
	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/engine/store"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/schema"
)

func each[T any](values ...T) func(*T) bool {
	return func(next *T) bool {
		if len(values) == 0 {
			return false
		}
		*next, values = values[0], values[1:]
		return true
	}
}

func TestABlocksTaskHasTheValuesOfAllItsPacks(t *testing.T) {
	names := schema.Pack{Key: schema.BlockKey{Catalogue: valuesOnly}, Values: "census-1"}
	message := schema.BlockKey{Catalogue: -1}
	var got []schema.Task
	for block, packs := range [][]schema.Pack{
		{names}, // which is no work
		{{Rows: 1, Values: "blocks-1"}, names, {Rows: 2}, {Key: message, Values: "prior-1 blocks-1"}},
	} {
		testkit.Must(t, (&groupFn{Whole: true}).ProcessElement(int64(block), each(packs...), func(task schema.Task) { got = append(got, task) }))
	}
	want := []schema.Task{{Number: 1, Portions: 1, Packs: []schema.Pack{{Rows: 1}, {Rows: 2}, {Key: message}}, Values: []string{"blocks-1", "census-1", "prior-1"}}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestTheCoderKeepsLargeNumbersAndNil(t *testing.T) {
	for _, want := range []any{
		schema.Tally{}, schema.Tally{Counts: map[string]int64{"pairs": 1<<62 + 1}, Maxima: map[string]float64{"date": -2016.1}, Values: []string{"a"}},
		schema.Task{Number: 3, Packs: []schema.Pack{{Key: schema.BlockKey{Catalogue: valuesOnly}, Offset: 1<<53 + 1}}},
	} {
		encoded, err := encodeOpaque(want)
		testkit.Must(t, err)
		if got, err := decodeOpaque(reflect.TypeOf(want), encoded); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%+v became %+v: %v", want, got, err)
		}
	}
}

func host(t *testing.T) *staging.Area {
	grant, err := budget.NewResources(3, 1<<30).Claim(t.Context(), budget.Needs{})
	testkit.Must(t, err)
	area := staging.HostLocal(t.Context(), t.TempDir(), grant, "")
	t.Cleanup(area.Close)
	return area
}

// adder sums its tasks, and fails on a negative one.
type adder struct {
	sum  int
	open *atomic.Int64
}

func (a *adder) Do(n int) error {
	if a.sum += n; n < 0 {
		return io.ErrNoProgress
	}
	return nil
}

func (a *adder) Finish() (int, error) { return a.sum, nil }
func (a *adder) Close()               { a.open.Add(-1) }

func TestABundleGivesAllItsResultsOrNone(t *testing.T) {
	var b bundle[int, int] // a runner uses one DoFn for bundle after bundle
	for _, c := range []struct {
		bad, cancelAt int
		want          error
	}{{-1, -1, nil}, {20, -1, io.ErrNoProgress}, {-1, 20, context.Canceled}, {-1, 99, context.Canceled}, {-1, -1, nil}} {
		var open atomic.Int64
		var err error
		dir := host(t).Dir()
		ctx, cancel := context.WithCancel(t.Context())
		for i := 0; i < 100 && err == nil; i++ {
			task := i
			if i == c.bad {
				task = -1
			}
			err = b.submit(ctx, dir, task, func(*staging.Area, int) (engine.Worker[int, int], error) {
				open.Add(1)
				return &adder{open: &open}, nil
			})
			if i == c.cancelAt {
				cancel()
			}
		}
		sum := 0
		if err == nil {
			var sums []int
			sums, err = b.finish(ctx)
			for _, n := range sums {
				sum += n
			}
		}
		if cancel(); !errors.Is(err, c.want) || (sum == 4950) != (err == nil) || err != nil && sum != 0 || open.Load() != 0 || b.isOpen() {
			t.Errorf("%+v came to %d with %d workers open: %v", c, sum, open.Load(), err)
		}
	}
}

func TestTheTotalOfACancelledJobIsNotStaged(t *testing.T) {
	area, one := host(t), schema.Tally{Counts: map[string]int64{"pairs": 2}}
	ctx, cancel := context.WithCancel(t.Context())
	testkit.Must(t, (&sumFn{area.Dir()}).ProcessElement(ctx, 0, each(one, one, one)))
	cancel()
	cutShort := (&sumFn{area.Dir()}).ProcessElement(ctx, 0, each(one))
	if total, err := store.Get[schema.Tally](area.Store, staging.TallyName); err != nil || total.Counts["pairs"] != 6 || cutShort == nil {
		t.Errorf("the total is %+v: %v, %v", total, err, cutShort)
	}
}
