package bayes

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
