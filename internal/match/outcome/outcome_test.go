package outcome_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/internal/match/diagnosis"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/table/format"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/internal/testkit/brute"
	"github.com/skybeam-project/skybeam/internal/testkit/inmemory"
	"github.com/skybeam-project/skybeam/schema/option"
)

func judged(t *testing.T, o plan.Options, specs ...source.Spec) *inmemory.Job {
	work := inmemory.Workspace(t, "")
	request, err := o.Check(make([]rule.Options, len(specs)))
	testkit.Must(t, err)
	p := inmemory.Open(t, work, request, specs...)
	p.BlockRows = 40
	job := inmemory.Match(t, work, p)
	testkit.Must(t, job.Judge(t.Context(), job.Sample, request.Rule))
	return job
}

func TestASummaryCountsWhatBruteForceDoes(t *testing.T) {
	const radius = 0.003
	random := rand.New(rand.NewPCG(1, 1))
	for trial, centre := range brute.Centres {
		a, b := brute.Field(random, centre, 0.01, 150, 360), brute.Field(random, centre, 0.01, 120, 360)
		o, kept := plan.Options{Radius: radius, Neighbours: 1 + trial%2, Join: "left"}, inmemory.Spec(a, 3)
		kept.Where = "id < 140"
		got := judged(t, o, kept, inmemory.Spec(b, 2)).Match(option.Plain)

		pairs := brute.Choose(brute.Pairs(a[:140], b, brute.Within(radius), false), "best1", o.Neighbours)
		ofA, ofB := map[int]int{}, map[int]int{}
		for _, p := range pairs {
			ofA[p.A]++
			ofB[p.B]++
		}
		several := func(uses map[int]int) int {
			return len(slices.DeleteFunc(slices.Collect(maps.Values(uses)), func(n int) bool { return n < 2 }))
		}
		lost := len(slices.DeleteFunc(b, func(s brute.Star) bool { return !math.IsNaN(s.RA) }))
		want := fmt.Sprint(len(pairs), len(ofA), several(ofA), several(ofB), len(pairs)+140-len(ofA), 150, 10, lost, float64(len(ofA))/140)
		if counts := fmt.Sprint(got.Pairs, got.MatchedRows, got.RowsWithSeveral, got.ReusedPartners, got.RowsWritten,
			got.Inputs[0].Rows, got.Inputs[0].RowsLeftOut, got.Inputs[1].RowsWithoutPosition, got.MatchedShare()); counts != want {
			t.Errorf("trial %d: got %s, want %s", trial, counts, want)
		}
	}
}

// patch returns stars in a square degree, with RA and Dec divided by their units.
func patch(seed uint64, raUnit, decUnit, north float64) source.Spec {
	random, stars := rand.New(rand.NewPCG(seed, 1)), make([]brute.Star, 300)
	for i := range stars {
		stars[i] = brute.Star{RA: (150 + random.Float64()) / raUnit, Dec: (20 + random.Float64() + north/3600) / decUnit}
	}
	return inmemory.Spec(stars, 1)
}

func TestADiagnosisFindsAnOffset(t *testing.T) {
	got := judged(t, plan.Options{Diagnose: true}, patch(1, 1, 1, 0), patch(1, 1, 1, 0.4)).Match(option.Plain)
	if math.Abs(got.OffsetDec-0.4)+math.Abs(got.OffsetRA)+math.Abs(got.MedianSeparation-0.4) > 0.02 || got.FalseShare == nil || *got.FalseShare > 0.01 {
		t.Errorf("got %+v", got)
	}
}

func TestOnlyAPlainRadiusThatWasGivenIsSaidToMissPairs(t *testing.T) {
	job := judged(t, plan.Options{Diagnose: true}, patch(1, 1, 1, 0), patch(1, 1, 1, 1.5))
	for i, r := range []rule.Rule{{}, {IsChosen: true}, {RadiusKpc: 30}, {Catalogues: []rule.Terms{{Radius: &rule.OwnRadius{}}}}} {
		job.Diagnosis.Rule = &r
		if hints := option.Plain.Texts(job.Diagnosis.Hints(nil)); strings.Contains(strings.Join(hints, "\n"), "outside") != (i == 0) {
			t.Errorf("%+v has the hints %q", r, hints)
		}
	}
}

func TestAUnitIsRefusedOnlyIfAnotherGivesTheTruePairs(t *testing.T) {
	const radian = 180 / math.Pi
	stated := patch(1, 15, 1, 0)
	stated.Unit = "deg"
	for name, c := range map[string]struct {
		b       source.Spec
		doubted bool
		want    string
	}{
		"degrees": {patch(1, 1, 1, 0), false, "<nil>"}, "stated": {stated, false, "<nil>"}, "other stars": {patch(2, 15, 1, 0), true, "<nil>"},
		"hours": {patch(1, 15, 1, 0), true, "in hours it has about 300"}, "radians": {patch(1, radian, radian, 0), true, "in radians it has about 300"},
	} {
		job := judged(t, plan.Options{}, patch(1, 1, 1, 0.1), c.b)
		err := job.CheckUnits(t.Context(), func(p *plan.Plan) (*diagnosis.Diagnosis, error) {
			work := inmemory.Workspace(t, "")
			p.Format = format.CSV
			testkit.Must(t, p.Prepare(t.Context(), work.Budget))
			trial := inmemory.Match(t, work, p)
			return trial.Sample.Diagnose(t.Context(), p, trial.Tally)
		})
		if job.HasDoubts() != c.doubted || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: doubted %v, with %v", name, job.HasDoubts(), err)
		}
	}
}
