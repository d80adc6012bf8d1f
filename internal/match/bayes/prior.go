package bayes

import (
	"maps"
	"math"
	"slices"
)

// A candidate's ratio is the density of its offset if it is the counterpart, over
// the density of unrelated rows: the Bayes factor times the prior odds of a chance row.
// With c the share of rows that have a counterpart at all, the hypotheses for a
// row weigh 1 - c for none, and c times its ratio for each candidate.

// Ratio returns a candidate's ratio. It is rounded, so that the sum of a row's ratios does not depend on their order.
func Ratio(likelihood, density float64) float64 {
	return float64(float32(min(likelihood/density, 1e30)))
}

// Any returns the probability that a row has a counterpart, from the sum of its candidates' ratios.
func Any(sum, completeness float64) float64 {
	if sum == 0 {
		return 0
	}
	return completeness * sum / (completeness*sum + 1 - completeness)
}

// Histogram counts rows by the sum of their ratios, in steps of a quarter of a doubling.
type Histogram map[int]int64

const noCandidate = math.MinInt16

// Add counts a row.
func (h Histogram) Add(sum float64) { h[int(max(math.Round(4*math.Log2(sum)), noCandidate))]++ }

// Completeness returns the c under which the counted rows are most likely, by expectation-maximisation.
func (h Histogram) Completeness() float64 {
	bins := slices.Sorted(maps.Keys(h))
	c := 0.5
	for range 500 {
		// One row each way keeps a small catalogue from certainty.
		with, all := 1.0, 2.0
		for _, bin := range bins {
			with += float64(h[bin]) * Any(math.Exp2(float64(bin)/4), c)
			all += float64(h[bin])
		}
		c = with / all
	}
	return c
}
