package bayes_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/skybeam-project/skybeam/internal/match/bayes"
)

var unitCircle = bayes.Covariance{EE: 1, NN: 1}

// Each row has Gaussian errors of 1, among unrelated rows of a known density.
func TestCompletenessIsRecovered(t *testing.T) {
	const density, side = 0.01, 12
	r := rand.New(rand.NewPCG(3, 3))
	for _, want := range []float64{0, 0.1, 0.6, 1} {
		sample := make([]bayes.Source, 20_000)
		for i := range sample {
			s := &sample[i]
			s.Error, s.Densities[0], s.Covered = unitCircle, density, 1
			if r.Float64() < want {
				s.Candidates = append(s.Candidates, bayes.Candidate{Place: bayes.Place{East: r.NormFloat64(), North: r.NormFloat64()}})
			}
			for due := r.ExpFloat64(); due < density*side*side; due += r.ExpFloat64() { // a Poisson number
				s.Candidates = append(s.Candidates, bayes.Candidate{Place: bayes.Place{East: side * (r.Float64() - 0.5), North: side * (r.Float64() - 0.5)}})
			}
		}
		if got := bayes.Learn(sample, []int{0}, 0, bayes.Limits{}).Completeness; math.Abs(got-want) > 0.015 {
			t.Errorf("a completeness of %v is estimated at %.3f", want, got)
		}
	}
}

// With rows that leave no doubt, the estimate is Laplace's rule of succession.
func TestFewRowsGiveNoCertainty(t *testing.T) {
	sure := bayes.Source{Error: unitCircle, Covered: 1, Densities: [3]float64{1e-20}, Candidates: []bayes.Candidate{{}}}
	for _, c := range []struct{ with, without int }{{0, 0}, {3, 0}, {0, 3}, {5, 1}} {
		sample := append(slices.Repeat([]bayes.Source{sure}, c.with), slices.Repeat([]bayes.Source{{Covered: 1}}, c.without)...)
		for _, priors := range [][]int{{0}, {2}} {
			if got, want := bayes.Learn(sample, priors, 0, bayes.Limits{}).Completeness, float64(c.with+1)/float64(c.with+c.without+2); !(math.Abs(got-want) < 1e-9) {
				t.Errorf("%+v gives %v, want %v", c, got, want)
			}
		}
	}
}

// together returns the density of some places' offsets if they measure one object, by summing over where that may be.
func together(places ...bayes.Place) (sum float64) {
	const step = 0.2
	for x := -8.0; x < 8; x += step {
		for y := -8.0; y < 8; y += step {
			product := step * step
			for _, p := range places {
				c, dx, dy := p.Error, p.East-x, p.North-y
				determinant := c.EE*c.NN - c.EN*c.EN
				product *= math.Exp(-(c.NN*dx*dx-2*c.EN*dx*dy+c.EE*dy*dy)/determinant/2) / (2 * math.Pi * math.Sqrt(determinant))
			}
			sum += product
		}
	}
	return sum
}

// The reference lists every way to arrange the candidates in objects, and every choice of the counterpart among those.
func TestTheWeightsOfTuplesAreSumsOverEveryArrangement(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	for range 5 {
		m, s := &bayes.Fit{Covered: 7}, &bayes.Source{Error: bayes.Covariance{EE: 2, NN: 1, EN: 0.5}, Densities: [3]float64{0.02, 0.05, 0.01}}
		for pattern := range m.Odds {
			m.Odds[pattern], m.Shares[pattern] = 0.1+r.Float64(), 0.1+r.Float64()
		}
		for i := range 6 {
			place := bayes.Place{East: r.NormFloat64() / 2, North: r.NormFloat64() / 2, Error: bayes.Covariance{EE: 0.4 + r.Float64(), NN: 0.4 + r.Float64(), EN: 0.6 * (r.Float64() - 0.5)}}
			s.Candidates = append(s.Candidates, bayes.Candidate{Other: i / 2, Place: place})
		}
		// An object is a set of the candidates. These are its density as an unrelated one, and as the counterpart.
		unrelated, counterpart := map[int]float64{}, map[int]float64{}
		for set := 1; set < 64; set++ {
			var places []bayes.Place
			pattern, first := 0, -1
			for i, c := range slices.Backward(s.Candidates) {
				if set>>i&1 == 1 {
					places, pattern, first = append(places, c.Place), pattern|1<<c.Other, c.Other
				}
			}
			if set&(set>>1)&0b010101 == 0 {
				unrelated[set] = m.Shares[pattern] * s.Densities[first] * together(places...)
				counterpart[set] = m.Odds[pattern] * m.Shares[pattern] * together(append(places, bayes.Place{Error: s.Error})...)
			}
		}
		var arrangements func(left int) float64
		arrangements = func(left int) (sum float64) {
			for set, density := range unrelated {
				if set&^left == 0 && set&left&-left != 0 {
					sum += density * arrangements(left^set)
				}
			}
			if left == 0 {
				return 1
			}
			return sum
		}
		tuples, _ := new(bayes.Weigher).Weigh(s, &bayes.Model{Fits: []bayes.Fit{*m}})
		for _, tuple := range tuples {
			set := 0
			for _, member := range tuple.Members {
				if member != bayes.Absent {
					set |= 1 << member
				}
			}
			if want := counterpart[set] * arrangements(63^set) / arrangements(63); !(math.Abs(tuple.Weight/want-1) < 1e-4) {
				t.Errorf("%v weighs %v, want %v", tuple.Members, tuple.Weight, want)
			}
		}
		if len(tuples) != len(unrelated) {
			t.Errorf("got %d tuples, want %d", len(tuples), len(unrelated))
		}
	}
}

func TestAPileOfRowsHasTuplesInProportionToIt(t *testing.T) {
	s := bayes.Source{Error: unitCircle, Densities: [3]float64{0.01, 0.01, 0.01}}
	for i := range 300 {
		s.Candidates = append(s.Candidates, bayes.Candidate{Other: i / 100, Place: bayes.Place{East: float64(i%100) / 100, Error: unitCircle}})
	}
	tuples, sum := new(bayes.Weigher).Weigh(&s, bayes.Learn(nil, []int{0, 0, 0}, 0, bayes.Limits{}))
	if len(tuples) > 20*len(s.Candidates) || !(sum > 0 && sum < 1e6) {
		t.Errorf("%d tuples weigh %v", len(tuples), sum)
	}
}
