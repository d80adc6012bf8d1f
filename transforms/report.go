package transforms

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
func Sum(s beam.Scope, dir string, reports ...beam.PCollection) {
	s = s.Scope("Sum")
	beam.ParDo0(s, &sumFn{dir}, beam.GroupByKey(s, beam.AddFixedKey(s, beam.Flatten(s, reports...))))
}

type sumFn struct{ Dir string }

func (f *sumFn) ProcessElement(ctx context.Context, _ int, next func(*schema.Tally) bool) error {
	total := addUp(next)
	if err := ctx.Err(); err != nil {
		return err // the reports may be cut short
	}
	return work(f.Dir, func(area *staging.Area) error { return area.Put(staging.ReportName, &total) })
}

func addUp(next func(*schema.Tally) bool) (total schema.Tally) {
	for _, report := range collect(next) {
		total.Add(report)
	}
	return total
}
