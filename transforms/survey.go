package transforms

import (
	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/match/xmatch"
	"github.com/skybeam-project/skybeam/internal/source/index"
	"github.com/skybeam-project/skybeam/schema"
)

func init() {
	register.DoFn4x1[int, func(*schema.Tally) bool, func([]byte), emitReport, error](&mergeFn{})
	register.Emitter1[[]byte]()
}

var merges = map[string]func(*staging.Area, []string) (schema.Tally, error){
	xmatch.DatesStage: xmatch.MergeDates, xmatch.SurveyStage: xmatch.LayOut, "Tile": index.Tile,
}

// Survey reads the positions in some splits (int64), and stages the job's blocks.
// It returns one element that says they are ready, and a schema.Tally.
func Survey(s beam.Scope, dir string, splits beam.PCollection) (ready, report beam.PCollection) {
	return scanAndMerge(s, dir, xmatch.SurveyStage, splits)
}

// Dates reads some splits (int64), stages the span of their dates, and returns one element that says it is ready.
func Dates(s beam.Scope, dir string, splits beam.PCollection) beam.PCollection {
	ready, _ := scanAndMerge(s, dir, xmatch.DatesStage, splits)
	return ready
}

func scanAndMerge(s beam.Scope, dir, stage string, splits beam.PCollection) (ready, report beam.PCollection) {
	s = s.Scope(stage)
	_, found := beam.ParDo2(s, &splitFn{Dir: dir, Stage: stage}, splits)
	return beam.ParDo2(s, &mergeFn{dir, stage}, beam.GroupByKey(s, beam.AddFixedKey(s, found)))
}

type mergeFn struct{ Dir, Stage string }

func (f *mergeFn) ProcessElement(_ int, next func(*schema.Tally) bool, ready func([]byte), emit emitReport) error {
	report := addUp(next)
	err := work(f.Dir, func(area *staging.Area) (err error) {
		report, err = merges[f.Stage](area, report.Values)
		return err
	})
	if err == nil {
		emit(report)
		ready([]byte{})
	}
	return err
}
