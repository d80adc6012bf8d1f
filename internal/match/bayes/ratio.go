package bayes

// A candidate's ratio is the density of its offset if it is the counterpart, over
// the density of unrelated rows: the Bayes factor times the prior odds of a chance row.
// With c the share of rows that have a counterpart at all, the hypotheses for a
// row weigh 1 - c for none, c times its ratio for each candidate, and c times
// the share that is cut off for a counterpart which is no candidate.

// Ratio returns a candidate's ratio. It is rounded, so that the sum of a row's ratios does not depend on their order.
func Ratio(likelihood, density float64) float64 {
	return float64(float32(min(likelihood/density, 1e30)))
}

// Any returns the probability that a row's counterpart is among its candidates, from the sum of their ratios and the share that is cut off.
func Any(sum, completeness, cutOff float64) float64 {
	if sum == 0 {
		return 0
	}
	return completeness * sum / (completeness*(sum+cutOff) + 1 - completeness)
}

// Beyond returns the probability that a row has a counterpart, given that it is none of its candidates.
func Beyond(completeness, cutOff float64) float64 {
	return completeness * cutOff / (completeness*cutOff + 1 - completeness)
}
