package stage_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/match/diagnosis"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/internal/testkit/brute"
	"github.com/skybeam-project/skybeam/internal/testkit/inmemory"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

func summarise(t *testing.T, job *inmemory.Job) schema.MatchSummary {
	t.Helper()
	still, err := rule.NewBuilder(rule.Rule{}, "", make([]rule.Options, 2))
	testkit.Must(t, err)
	testkit.Must(t, job.Judge(t.Context(), job.Sample, still))
	testkit.Must(t, job.Calibrate(func(p *plan.Plan) (*diagnosis.Diagnosis, error) {
		trial := inmemory.Match(t, inmemory.Workspace(t, ""), p)
		return trial.Sample.Diagnose(t.Context(), p, trial.Tally)
	}))
	return job.Match(option.Plain)
}

// rightPartners returns how many rows have the right partner in the second catalogue, and how many their probabilities expect.
func rightPartners(t *testing.T, rows testkit.Table) (right, expected float64) {
	t.Helper()
	partner, pAny, share := numbers(t, rows, "object_2"), numbers(t, rows, "p_any"), numbers(t, rows, "p_i")
	for row, own := range numbers(t, rows, "object_1") {
		expected += pAny[row] * share[row]
		if own == partner[row] {
			right++
		}
	}
	return right, expected
}

func TestProbabilitiesAllowForCounterpartsBeyondTheLimits(t *testing.T) {
	sky := survey(rand.New(rand.NewPCG(1, 26)), 2500)
	for _, c := range []struct {
		plan.Options
		prior string
	}{
		{plan.Options{Radius: 2 * healpix.Arcsec}, "mag"}, {plan.Options{Sigma: 1.5}, "mag"}, {plan.Options{Radius: 2 * healpix.Arcsec, Completeness: 0.8}, ""},
	} {
		c.Find, c.Diagnose, c.Calibrate = "best1", true, true
		job := weigh(t, c.Options, c.prior, 0, "", sky[:2]...)
		summary, objects, kept := summarise(t, job), numbers(t, job.Rows, "object_1"), 0.0
		for row, chance := range numbers(t, job.Rows, "p_any") {
			if chance >= summary.SuggestedCut.PAny {
				kept += min(math.Mod(objects[row], 5), 1)
			}
		}
		right, expected := rightPartners(t, job.Rows)
		if math.Abs(summary.Completeness-0.8) > 0.05 || math.Abs(summary.SuggestedCut.Completeness-kept/2000) > 0.04 || math.Abs(expected/right-1) > 0.07 {
			t.Errorf("%+v: %.3f have a counterpart, %+v keeps %.3f, and %v are right of an expected %.0f", c, summary.Completeness, *summary.SuggestedCut, kept/2000, right, expected)
		}
	}
}

func TestASmallThirdCatalogueLeavesThePriorsOfTheSecond(t *testing.T) {
	sky := survey(rand.New(rand.NewPCG(1, 27)), 2500)
	alone := weigh(t, plan.Options{Find: "best1"}, "mag", 0, "", sky[:2]...)
	want, _ := rightPartners(t, alone.Rows)
	for _, side := range []float64{0.1, 0.02, -1} {
		patch := slices.DeleteFunc(slices.Clone(sky[2]), func(s brute.Star) bool { return max(s.RA-100, s.Dec) > math.Abs(side) })
		for i := 0; i < len(patch) && side < 0; i++ {
			patch[i].Dec += 30
		}
		job := weigh(t, plan.Options{}, "mag", 0, "", sky[0], sky[1], patch)
		if right, expected := rightPartners(t, job.Rows); right < 0.99*want || math.Abs(expected/right-1) > 0.05 || math.Abs(job.Model.Completeness-alone.Model.Completeness) > 0.02 {
			t.Errorf("a side of %v: %v are right, against %v alone and an expected %.0f, at a completeness of %.3f", side, right, want, expected, job.Model.Completeness)
		}
	}
}

func TestACompletenessThatCouldNotBeMeasuredIsCalledAGuess(t *testing.T) {
	sky := survey(rand.New(rand.NewPCG(1, 28)), 100)
	for _, shift := range []float64{0, 30} {
		for i := range sky[1] {
			sky[1][i].Dec += shift
		}
		hints := summarise(t, weigh(t, plan.Options{Diagnose: true}, "", 0, "", sky[:2]...)).Hints
		if strings.Contains(strings.Join(hints, "\n"), "is a guess") != (shift > 0) {
			t.Errorf("%v degrees apart, the hints are %q", shift, hints)
		}
	}
}
