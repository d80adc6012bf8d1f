package transforms

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/skybeam-project/skybeam/internal/staging"
	"github.com/skybeam-project/skybeam/internal/xmatch"
	"github.com/skybeam-project/skybeam/schema"
)

func init() {
	register.DoFn3x1[context.Context, int64, func(string), error](&surveyFn{})
	register.DoFn4x1[int, func(*string) bool, func([]byte), func(schema.Report), error](&layOutFn{})
	register.Emitter1[string]()
	register.Emitter1[[]byte]()
	register.Iter1[string]()
}

// Survey reads the positions in some splits (int64), and stages the job's blocks.
// It returns one element that says they are ready, and a schema.Report.
func Survey(s beam.Scope, dir string, splits beam.PCollection) (ready, report beam.PCollection) {
	s = s.Scope("Survey")
	surveys := beam.ParDo(s, &surveyFn{Dir: dir}, splits)
	return beam.ParDo2(s, &layOutFn{dir}, beam.GroupByKey(s, beam.AddFixedKey(s, surveys)))
}

type surveyFn struct {
	Dir   string
	lanes lanes[int64, *xmatch.Surveyor]
}

func (f *surveyFn) ProcessElement(ctx context.Context, split int64, _ func(string)) error {
	return f.lanes.submit(ctx, f.Dir, split, xmatch.NewSurveyor)
}

func (f *surveyFn) FinishBundle(ctx context.Context, emit func(string)) error {
	return f.lanes.finish(ctx, func(s *xmatch.Surveyor) (func(), error) {
		name, err := s.Finish()
		return func() { emit(name) }, err
	})
}

type layOutFn struct{ Dir string }

func (f *layOutFn) ProcessElement(_ int, next func(*string) bool, ready func([]byte), emit func(schema.Report)) error {
	var report schema.Report
	surveys := collect(next)
	err := work(f.Dir, func(area *staging.Area) (err error) {
		report, err = xmatch.LayOut(area, surveys)
		return err
	})
	if err == nil {
		emit(report)
		ready([]byte{})
	}
	return err
}
