package bayes_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/skybeam-project/skybeam/internal/match/bayes"
)

func TestTheShareThatIsCutOffIsThatOfRandomOffsets(t *testing.T) {
	const draws = 100_000
	r := rand.New(rand.NewPCG(5, 5))
	for _, limits := range []bayes.Limits{{Sigma: 2}, {Sigma: 5, Radius: 2}, {Sigma: 1.5, Radius: 3}, {Sigma: 3, Radius: 100}} {
		for _, minor := range []float64{3, 0.5} {
			const major, other = 3, 0.25
			cutoff, beyond := bayes.Cutoff{Limits: limits, Variances: [8]float64{other, other, other, other, other, other, other, other}}, 0.0
			for range draws {
				x, y := r.NormFloat64(), r.NormFloat64()
				if math.Hypot(x, y) > limits.Sigma || limits.Radius > 0 && x*x*(major*major+other)+y*y*(minor*minor+other) > limits.Radius*limits.Radius {
					beyond++
				}
			}
			mean, half := (major*major+minor*minor)/2, (major*major-minor*minor)/2 // at 45 degrees
			if got := cutoff.Share(bayes.Covariance{EE: mean, NN: mean, EN: half}); !(math.Abs(got-beyond/draws) < 0.006) {
				t.Errorf("%+v with a minor axis of %v cuts off %.4f, want %.4f", limits, minor, got, beyond/draws)
			}
		}
	}
}
