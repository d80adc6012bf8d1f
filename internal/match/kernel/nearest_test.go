package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// Rows of A far from a crowd of B widen their reach until they meet it all at once, and then turn to the tree.
func TestWideNearestEqualsBruteForce(t *testing.T) {
	random, handedOver := rand.New(rand.NewPCG(1, 2)), 0
	scatter := func(n int, spread float64) (rows Rows) {
		for i := range n {
			onLattice := func() float64 { return float64(int(random.NormFloat64()*100)) * spread / 100 } // for ties
			rows.RA, rows.Dec, rows.Numbers = append(rows.RA, onLattice()), append(rows.Dec, onLattice()), append(rows.Numbers, uint64(i))
		}
		return rows
	}
	for trial := range 40 {
		s, each := Search{A: scatter(300, 1), B: scatter(800, 1/float64(1+trial%4*5)), Radius: 4}, 1+trial%3*2
		m := NewMatcher(t.Context())
		var got, want Nearest
		got.Reset(s.A.Len(), each)
		for _, lo := range []int{0, 400} {
			window := s
			window.B = Rows{Points: s.B.Slice(lo, lo+400), Numbers: s.B.Numbers[lo : lo+400]}
			if err := m.Nearest(window, int64(lo), &got); err != nil {
				t.Fatal(err)
			}
		}
		handedOver += count(len(m.open.rows) > 0 && len(m.trees[0].nodes) > 0)
		want.Reset(s.A.Len(), each)
		for a := range s.A.Len() {
			for b := range s.B.Len() {
				if sep, score, ok := s.Measure(int32(a), int32(b)); ok {
					offer(want.Of(a), Partner{int64(b), uint64(b), sep, score})
				}
			}
		}
		if !slices.Equal(got.partners, want.partners) {
			t.Fatalf("trial %d has other partners", trial)
		}
	}
	if handedOver == 0 {
		t.Error("no trial reached the tree")
	}
}
