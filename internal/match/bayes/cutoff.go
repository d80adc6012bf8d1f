package bayes

import (
	"cmp"
	"math"
	"slices"
)

// Limits is how far a candidate may be from its source, in standard deviations and in arcseconds. 0 is no limit.
type Limits struct{ Sigma, Radius float64 }

// Cutoff says how many counterparts are too far from their sources to be candidates. The zero value cuts off none.
type Cutoff struct {
	Limits
	// Variances stands for the unknown error of such a counterpart. It has even quantiles of those of the candidates, along one axis.
	Variances [8]float64
}

func newCutoff(limits Limits, sample []Source) Cutoff {
	c := Cutoff{Limits: limits}
	var variances []float64
	for i := 0; i < len(sample) && limits.Radius > 0; i++ {
		for _, candidate := range sample[i].Candidates {
			variances = append(variances, candidate.Error.size()/2)
		}
	}
	slices.Sort(variances)
	for i := 0; i < len(c.Variances) && variances != nil; i++ {
		c.Variances[i] = variances[(2*i+1)*len(variances)/(2*len(c.Variances))]
	}
	return c
}

// Share returns the probability that the counterpart of a source with this error is beyond the limits.
func (c *Cutoff) Share(own Covariance) (share float64) {
	beyondSigma := 0.0
	if c.Sigma > 0 {
		beyondSigma = math.Exp(-c.Sigma * c.Sigma / 2)
	}
	// Scaled to standard deviations the Gaussian is round, and the radius is an ellipse. Each direction loses the tail beyond the nearer limit.
	mean, swing, directions := own.size()/2, math.Hypot((own.EE-own.NN)/2, own.EN), 16
	if c.Radius == 0 || c.Radius*c.Radius >= cmp.Or(c.Sigma*c.Sigma, math.Inf(1))*(mean+swing+slices.Max(c.Variances[:])) {
		return beyondSigma
	} else if swing == 0 {
		directions = 1
	}
	for i := range directions {
		along := mean + swing*math.Cos(math.Pi*(float64(i)+0.5)/float64(directions))
		for _, other := range c.Variances {
			share += max(math.Exp(-c.Radius*c.Radius/(2*(along+other))), beyondSigma)
		}
	}
	return share / float64(directions*len(c.Variances))
}
