package stage_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/skybeam-project/skybeam/internal/match/diagnosis"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/internal/testkit/brute"
	"github.com/skybeam-project/skybeam/internal/testkit/inmemory"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// survey returns X-ray sources, and optical and infrared catalogues of one population in which their counterparts are
// bright. The extra columns are each row's object, and a magnitude. Of the sources, 80% have a counterpart.
func survey(random *rand.Rand, sources int) (catalogues [3][]brute.Star) {
	side := math.Sqrt(float64(sources) / 60_000)
	for object := range 12 * sources {
		ra, dec, mag := 100+side*random.Float64(), side*random.Float64(), 24-1.2*random.ExpFloat64()
		see := func(catalogue int, arcsec, mag float64) {
			catalogues[catalogue] = append(catalogues[catalogue], brute.Star{
				RA: ra + random.NormFloat64()*arcsec/3600, Dec: dec + random.NormFloat64()*arcsec/3600, Extra: []float64{float64(object), mag},
			})
		}
		if object < sources {
			see(0, 1.5, 0)
			mag = 20.5 + random.NormFloat64()
		}
		if object < sources && object%5 == 0 {
			continue
		}
		see(1, 0.1, mag)
		if random.Float64() < min(0.15*(25-mag), 0.9) {
			see(2, 0.3, mag-2+random.NormFloat64()/2)
		}
	}
	return catalogues
}

func weigh(t *testing.T, o plan.Options, prior string, blockRows int64, dir string, catalogues ...[]brute.Star) *inmemory.Job {
	t.Helper()
	o.Probability = true
	request, err := o.Check([]rule.Options{{Error: "1.5"}, {Error: "0.1", Prior: prior}, {Error: "0.3", Prior: prior}}[:len(catalogues)])
	testkit.Must(t, err)
	var specs []source.Spec
	for _, stars := range catalogues {
		specs = append(specs, inmemory.Spec(stars, 2, "object", "mag"))
	}
	work := inmemory.Workspace(t, dir)
	p := inmemory.Open(t, work, request, specs...)
	p.BlockRows = blockRows
	return inmemory.Match(t, work, p)
}

func TestPriorsFindMoreCounterpartsAndStayCalibrated(t *testing.T) {
	for seed := range testkit.Rounds(1, 10) {
		sky, before := survey(rand.New(rand.NewPCG(uint64(seed), 23)), 2500), 0.0
		for i, c := range []struct {
			prior      string
			catalogues int
		}{{"", 2}, {"mag", 2}, {"mag,2*mag", 2}, {"mag", 3}} {
			job := weigh(t, plan.Options{Find: "best1"}, c.prior, 0, "", sky[:c.catalogues]...)
			own, partner, pAny, share := numbers(t, job.Rows, "object_1"), numbers(t, job.Rows, "object_2"), numbers(t, job.Rows, "p_any"), numbers(t, job.Rows, "p_i")
			var right float64
			var excess, variance [4]float64
			for row := range own {
				chance, isRight := pAny[row]*share[row], 0.0
				if own[row] == partner[row] {
					isRight = 1
				}
				bin := min(int(4*chance), 3)
				right, excess[bin], variance[bin] = right+isRight, excess[bin]+isRight-chance, variance[bin]+chance*(1-chance)
			}
			for bin := range excess {
				if math.Abs(excess[bin]) > 4*math.Sqrt(variance[bin])+5 {
					t.Errorf("seed %d, %+v: quarter %d of the probabilities has %+.0f right, with a variance of %.0f", seed, c, bin, excess[bin], variance[bin])
				}
			}
			if right < before*[]float64{0, 1.25, 0.98, 0.99}[i] || c.prior != "" && math.Abs(job.Model.Completeness-0.8) > 0.04 {
				t.Errorf("seed %d, %+v: %v are right, after %v, at a completeness of %.3f", seed, c, right, before, job.Model.Completeness)
			}
			before = right
		}
	}
}

func TestTuplesDoNotDependOnTheBlocks(t *testing.T) {
	sky, o := survey(rand.New(rand.NewPCG(1, 24)), 300), plan.Options{Find: "all", Join: "left"}
	whole, cut := weigh(t, o, "mag", 1<<20, "", sky[:]...), weigh(t, o, "mag", 100, t.TempDir(), sky[:]...)
	if !slices.EqualFunc(whole.Rows.Rows, cut.Rows.Rows, slices.Equal) || cut.Blocks.Blocks() < 4 {
		t.Errorf("%d blocks give other rows than one", cut.Blocks.Blocks())
	}
	sums, shares := map[string]float64{}, numbers(t, whole.Rows, "p_i")
	for row, id := range whole.Rows.Column(t, "id_1") {
		if sums[id] > 0 && shares[row] > shares[row-1] {
			t.Fatalf("source %s has a likelier tuple after a less likely one", id)
		}
		sums[id] += shares[row]
	}
	for id, sum := range sums {
		if math.Abs(sum-1) > 1e-5 || len(sums) != 300 {
			t.Fatalf("the tuples of source %s of %d sum to %v", id, len(sums), sum)
		}
	}
	// Each candidate of the rule is in a tuple by itself.
	alone := slices.DeleteFunc(whole.Rows.Rows, func(row []string) bool { return row[5] == "" || row[10] != "" })
	if want := brute.Pairs(sky[0], sky[1], brute.Within(5*math.Hypot(1.5, 0.1)/3600), false); len(alone) != len(want) {
		t.Errorf("%d tuples have only an optical row, of %d candidates", len(alone), len(want))
	}
}

func TestShiftedPositionsGiveThePurityAndCompletenessOfACut(t *testing.T) {
	sky := survey(rand.New(rand.NewPCG(1, 25)), 2500)
	job := weigh(t, plan.Options{Find: "best1", Diagnose: true, Calibrate: true}, "mag", 0, "", sky[:2]...)
	var err error
	job.Diagnosis, err = job.Sample.Diagnose(t.Context(), job.Plan, job.Tally)
	testkit.Must(t, err)
	testkit.Must(t, job.Calibrate(func(p *plan.Plan) (*diagnosis.Diagnosis, error) {
		trial := inmemory.Match(t, inmemory.Workspace(t, ""), p)
		return trial.Sample.Diagnose(t.Context(), p, trial.Tally)
	}))
	summary, objects, pAny := job.Match(option.Plain), numbers(t, job.Rows, "object_1"), numbers(t, job.Rows, "p_any")
	for _, cut := range []schema.Cut{summary.Cuts[9], *summary.SuggestedCut, summary.Cuts[89]} {
		var kept, genuine float64
		for row, chance := range pAny {
			if chance >= cut.PAny {
				kept, genuine = kept+1, genuine+min(math.Mod(objects[row], 5), 1)
			}
		}
		if math.Abs(genuine/kept-cut.Purity) > 0.04 || math.Abs(genuine/2000-cut.Completeness) > 0.03 {
			t.Errorf("%+v has a purity of %.3f and a completeness of %.3f", cut, genuine/kept, genuine/2000)
		}
	}
}
