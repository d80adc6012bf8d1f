package graph

import (
	"context"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/schema"
)

func init() {
	beam.RegisterType(reflect.TypeFor[schema.Tally]())
	register.DoFn3x1[context.Context, int, func(*schema.Tally) bool, error](&sumFn{})
	register.Emitter1[schema.Tally]()
	register.Iter1[schema.Tally]()
}

// Sum adds up PCollections of schema.Tally, and leaves the total in staging for the launcher.
func Sum(s beam.Scope, dir string, tallies ...beam.PCollection) {
	s = s.Scope("Sum")
	beam.ParDo0(s, &sumFn{dir}, beam.GroupByKey(s, beam.AddFixedKey(s, beam.Flatten(s, tallies...))))
}

type sumFn struct{ Dir string }

func (f *sumFn) ProcessElement(ctx context.Context, _ int, next func(*schema.Tally) bool) error {
	total := AddUp(next)
	if err := ctx.Err(); err != nil {
		return err // the tallies may be cut short
	}
	return Do(f.Dir, func(area *staging.Area) error { return area.Store.Put(staging.TallyName, &total) })
}

// AddUp returns the total of a group of tallies.
func AddUp(next func(*schema.Tally) bool) (total schema.Tally) {
	for _, tally := range collect(next) {
		total.Add(tally)
	}
	return total
}
