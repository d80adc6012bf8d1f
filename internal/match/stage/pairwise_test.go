package stage_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/match/find"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/internal/testkit/brute"
	"github.com/skybeam-project/skybeam/internal/testkit/inmemory"
)

// The extra columns of galaxies.
const (
	mag = iota
	size
	redshift
)

var galaxyColumns = []string{"mag", "size", "z"}

// galaxies returns a field whose rows have a few magnitudes, sizes in arcseconds with a long tail, and redshifts. Some are missing or bad.
func galaxies(random *rand.Rand, centre brute.Star, n int) []brute.Star {
	stars := brute.Field(random, centre, 0.01, n, 360)
	for i := range stars {
		stars[i].Extra = []float64{float64(random.IntN(6)), 2 * math.Exp(random.NormFloat64()), 0.02 + random.Float64()}
		if random.IntN(8) == 0 {
			stars[i].Extra[random.IntN(3)] = []float64{math.NaN(), -1}[random.IntN(2)]
		}
	}
	return stars
}

// kpcPerDegree is that of an Einstein-de Sitter universe with a Hubble constant of 70, whose distances have a closed form.
func kpcPerDegree(s brute.Star) float64 {
	z := s.Extra[redshift]
	if z <= 0 {
		return math.NaN()
	}
	return 2 * 299792458 / 70.0 * (1 - 1/math.Sqrt(1+z)) / (1 + z) * math.Pi / 180
}

func ownSize(s brute.Star) float64 {
	if s.Extra[size] < 0 {
		return math.NaN()
	}
	return s.Extra[size] / 3600
}

// Each case has the degrees within which two rows are a pair, which are NaN if they are none, and perhaps a score.
var pairCases = []struct {
	options plan.Options
	a, b    rule.Options
	limit   func(a, b brute.Star, sep float64) float64
	score   func(a, b brute.Star, sep float64) float64
}{
	{
		options: plan.Options{Radius: 0.004, Where: "abs(a.mag - b.mag) < 2 and sep_arcsec > 1"},
		limit: func(a, b brute.Star, sep float64) float64 {
			return onlyIf(math.Abs(a.Extra[mag]-b.Extra[mag]) < 2 && sep*3600 > 1, 0.004)
		},
	},
	{ // so wide that the search for the nearest turns to its tree
		options: plan.Options{Radius: 0.05, Where: "b.mag > a.mag + 2"},
		limit:   func(a, b brute.Star, _ float64) float64 { return onlyIf(b.Extra[mag] > a.Extra[mag]+2, 0.05) },
	},
	{
		options: plan.Options{Radius: 0.003, Score: "b.mag - a.mag"},
		limit:   func(_, _ brute.Star, _ float64) float64 { return 0.003 },
		score:   func(a, b brute.Star, _ float64) float64 { return b.Extra[mag] - a.Extra[mag] },
	},
	{
		options: plan.Options{Score: "coalesce(b.mag, 9) + 10 * b.z"}, b: rule.Options{Radius: "3*size/60:arcmin"},
		limit: func(_, b brute.Star, _ float64) float64 { return 3 * ownSize(b) },
		score: func(_, b brute.Star, _ float64) float64 {
			if math.IsNaN(b.Extra[mag]) {
				return 9 + 10*b.Extra[redshift]
			}
			return b.Extra[mag] + 10*b.Extra[redshift]
		},
	},
	{
		options: plan.Options{Radius: 0.003}, a: rule.Options{Radius: "size:arcsec"}, b: rule.Options{Radius: "size:arcsec"},
		limit: func(a, b brute.Star, _ float64) float64 { return min(ownSize(a)+ownSize(b), 0.003) },
	},
	{
		options: plan.Options{RadiusKpc: 30, Hubble: 70, OmegaM: 1}, b: rule.Options{Redshift: "z"},
		limit: func(_, b brute.Star, _ float64) float64 { return 30 / kpcPerDegree(b) },
	},
	{
		options: plan.Options{RadiusKpc: 50, Hubble: 70, OmegaM: 1, Where: "sep_kpc > 10"}, a: rule.Options{Redshift: "z"}, b: rule.Options{Redshift: "z"},
		limit: func(a, b brute.Star, sep float64) float64 {
			scale := (kpcPerDegree(a) + kpcPerDegree(b)) / 2
			return onlyIf(sep*scale > 10, 50/scale)
		},
	},
	{
		options: plan.Options{Hubble: 70, OmegaM: 1}, a: rule.Options{Radius: "size/50:Mpc", Redshift: "z"},
		limit: func(a, _ brute.Star, _ float64) float64 { return ownSize(a) * 3600 * 20 / kpcPerDegree(a) },
	},
	{
		options: plan.Options{Where: "score > 0.2"}, a: rule.Options{Error: "hypot(size, 2):arcsec"},
		limit: func(a, _ brute.Star, sep float64) float64 {
			limit := math.Hypot(a.Extra[size], 2) / 3600
			return onlyIf(sep/limit > 0.2, limit)
		},
	},
}

func onlyIf(meets bool, limit float64) float64 {
	if meets {
		return limit
	}
	return math.NaN()
}

func TestConditionsScoresAndRadiiGiveTheRowsOfBruteForce(t *testing.T) {
	for seed := range testkit.Rounds(45, 900) {
		random, c := rand.New(rand.NewPCG(uint64(seed), 17)), pairCases[seed%len(pairCases)]
		centre, dir := brute.Centres[random.IntN(len(brute.Centres))], ""
		if seed%7 == 0 {
			dir = t.TempDir()
		}
		a, b := galaxies(random, centre, 150+random.IntN(100)), galaxies(random, centre, 150+random.IntN(100))
		o := c.options
		o.Find, o.Join, o.Diagnose = find.OfPairs()[seed%5], []string{"1and2", "all1", "all2", "1or2"}[random.IntN(4)], seed%4 == 0
		request, err := o.Check([]rule.Options{c.a, c.b})
		testkit.Must(t, err)
		work := inmemory.Workspace(t, dir)
		p := inmemory.Open(t, work, request, inmemory.Spec(a, 3, galaxyColumns...), inmemory.Spec(b, 2, galaxyColumns...))
		p.BlockRows = 30
		job := inmemory.Match(t, work, p)

		pairs := brute.Pairs(a, b, func(a, b brute.Star) (sep, score float64, ok bool) {
			sep = a.Vector().Angle(b.Vector())
			limit := c.limit(a, b, sep)
			score = sep
			if c.a.Error != "" {
				score = sep / limit
			} else if c.score != nil {
				score = c.score(a, b, sep)
			}
			if math.IsNaN(score) {
				score = math.Inf(1)
			}
			return sep, score, sep <= limit
		}, false)
		want := inOrder(brute.Join(brute.Choose(pairs, string(o.Find), 1), o.Join, len(a), len(b)))
		if got := ids(t, job.Rows); !slices.Equal(got, want) || len(pairs) == 0 {
			t.Fatalf("seed %d, %+v:\n got %v\nwant %v", seed, o, got, want)
		}
	}
}

func TestEachOtherCatalogueMeetsTheConditionAndHasItsDistanceInKpc(t *testing.T) {
	random, work := rand.New(rand.NewPCG(5, 17)), inmemory.Workspace(t, "")
	stars := [][]brute.Star{galaxies(random, brute.Centres[8], 200), galaxies(random, brute.Centres[8], 200), galaxies(random, brute.Centres[8], 200)}
	o := plan.Options{RadiusKpc: 60, Hubble: 70, OmegaM: 1, Where: "b.mag != a.mag", Join: "left"}
	request, err := o.Check([]rule.Options{{}, {Redshift: "z"}, {Redshift: "z"}})
	testkit.Must(t, err)
	p := inmemory.Open(t, work, request, inmemory.Spec(stars[0], 2, galaxyColumns...), inmemory.Spec(stars[1], 2, galaxyColumns...), inmemory.Spec(stars[2], 1, galaxyColumns...))
	p.BlockRows = 40
	rows := inmemory.Match(t, work, p).Rows
	for other, number := range map[int]string{1: "2", 2: "3"} {
		partners, distances := rows.Column(t, "id_"+number), rows.Column(t, "sep_kpc_"+number)
		want := brute.Choose(brute.Pairs(stars[0], stars[other], func(a, b brute.Star) (float64, float64, bool) {
			sep := a.Vector().Angle(b.Vector())
			return sep, sep, sep*kpcPerDegree(b) <= 60 && math.Abs(a.Extra[mag]-b.Extra[mag]) > 0
		}, false), "best1", 1)
		for _, pair := range want {
			kpc, _ := strconv.ParseFloat(distances[pair.A], 64)
			if partners[pair.A] != strconv.Itoa(pair.B) || math.Abs(kpc-pair.Sep*kpcPerDegree(stars[other][pair.B])) > 1e-3 {
				t.Fatalf("row %d has %q at %v kpc, not %+v", pair.A, partners[pair.A], kpc, pair)
			}
		}
		if got := len(slices.DeleteFunc(partners, func(id string) bool { return id == "" })); got != len(want) || got == 0 {
			t.Errorf("%d rows have a partner in catalogue %s, not %d", got, number, len(want))
		}
	}
}

func TestAConditionDecidesTheLinksOfGroups(t *testing.T) {
	for seed := range testkit.Rounds(6, 100) {
		random, work := rand.New(rand.NewPCG(uint64(seed), 18)), inmemory.Workspace(t, "")
		stars := galaxies(random, brute.Centres[seed%len(brute.Centres)], 400)
		request, err := (&plan.GroupOptions{Radius: 12 * healpix.Arcsec, Where: "a.mag - b.mag == 1"}).Check()
		testkit.Must(t, err)
		p := inmemory.Open(t, work, request, inmemory.Spec(stars, 3, galaxyColumns...))
		p.BlockRows = 30
		first := brute.Groups(brute.Pairs(stars, stars, func(a, b brute.Star) (float64, float64, bool) {
			sep := a.Vector().Angle(b.Vector())
			return sep, sep, sep*3600 <= 12 && math.Abs(a.Extra[mag]-b.Extra[mag]) == 1
		}, true), len(stars))
		for row, got := range inmemory.Match(t, work, p).Rows.Column(t, "group_id") {
			if got != strconv.Itoa(first[row]+1) {
				t.Fatalf("seed %d: row %d is in group %s, not %d", seed, row, got, first[row]+1)
			}
		}
	}
}
