package kernel

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/testkit/brute"
)

// conditioned returns a search with an arbitrary Test that is not symmetric, and the pairs that meet it.
func conditioned(random *rand.Rand, trial int) (s Search, pairs []brute.Pair) {
	centre, radius := brute.Centres[trial%len(brute.Centres)], []float64{0.001, 0.004, 0.05}[trial%3]
	var stars [2][]brute.Star
	for side, rows := range []*Rows{&s.A, &s.B} {
		stars[side] = slices.DeleteFunc(brute.Field(random, centre, 0.01, 100+random.IntN(60), 360), func(s brute.Star) bool { return math.IsNaN(s.RA) })
		for i, star := range stars[side] {
			if trial%4 == 0 && i%2 == 0 { // piles that both sides have
				star = stars[0][i%6]
				stars[side][i] = star
			}
			rows.RA, rows.Dec, rows.Numbers = append(rows.RA, star.RA), append(rows.Dec, star.Dec), append(rows.Numbers, uint64(i))
		}
	}
	oneIn := []int{2, 30}[trial%2]
	passes := func(a, b int, sep float64) bool { return (7*a+b*b+b/3)%oneIn == 0 && (a%5 > 0 || sep > radius/10) }
	s.Radius, s.Test = healpix.Angle(radius), func(p Pairs, out []bool) {
		for i := range out {
			out[i] = passes(int(p.A[i]), int(p.B[i]), p.Sep[i].Degrees())
		}
	}
	return s, slices.DeleteFunc(brute.Pairs(stars[0], stars[1], brute.Within(radius), false), func(p brute.Pair) bool { return !passes(p.A, p.B, p.Sep) })
}

func TestEverySearchHonoursATest(t *testing.T) {
	random, throughTree := rand.New(rand.NewPCG(3, 4)), 0
	const trials = 36
	for trial := range trials {
		s, pairs := conditioned(random, trial)
		var got []brute.Pair
		add := func(a, b int, sep healpix.Angle) { got = append(got, brute.Pair{A: a, B: b, Sep: sep.Degrees()}) }
		expect := func(name string, err error, want []brute.Pair) {
			byRows := func(p, q brute.Pair) int { return cmp.Or(p.A-q.A, p.B-q.B) }
			slices.SortFunc(got, byRows)
			slices.SortFunc(want, byRows)
			if err != nil || !slices.EqualFunc(got, want, func(p, q brute.Pair) bool { return byRows(p, q) == 0 && math.Abs(p.Sep-q.Sep) < 1e-11 }) {
				t.Fatalf("trial %d, %s: %d pairs are not the %d expected: %v", trial, name, len(got), len(want), err)
			}
			got = nil
		}
		m, each := NewMatcher(t.Context()), 1+trial%5/2
		var best Nearest
		best.Reset(s.A.Len(), each)
		err := m.Nearest(s, 0, &best)
		throughTree += count(len(m.trees[0].nodes) > 0)
		for i, p := range best.partners {
			if p.Row != None {
				add(i/each, int(p.Row), p.Sep)
			}
		}
		expect("Nearest", err, brute.Choose(pairs, "best1", each))

		best.Reset(s.B.Len(), 1)
		err = m.Nearest(s.Swapped(), 0, &best)
		for b, p := range best.partners {
			if p.Row != None {
				add(int(p.Row), b, p.Sep)
			}
		}
		expect("Swapped", err, brute.Choose(pairs, "best2", 1))

		for _, mostPairs := range []int64{0, 1 << 20} {
			var o OneToOne
			o.Reset(s)
			err = m.OneToOne(s, &o, mostPairs)
			for _, link := range o.Links {
				add(int(link.A), int(link.B), link.Sep)
			}
			expect("OneToOne", err, brute.Choose(pairs, "best", 1))
		}

		expect("All", m.All(s, func(p Pairs) error {
			for i := range p.A {
				add(int(p.A[i]), int(p.B[i]), p.Sep[i])
			}
			return nil
		}), pairs)
	}
	if throughTree < 5 || throughTree > trials-5 {
		t.Errorf("%d of %d trials went through the tree, and the others through the grid", throughTree, trials)
	}
}
