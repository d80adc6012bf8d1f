package diagnosis

import (
	"math"
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
)

// Where errors are as large as the spacing of the rows, as for radio sources in an optical survey, a probe's
// true partner is often not among its nearest. The true pairs then show only as a broad, low excess over all the probes.

// broadExcess returns that excess, over the density in a ring around the probes. It is
// empty if the true pairs end within the rule, since any excess beyond is then of real neighbours.
func (d *Diagnosis) broadExcess(r *ring, furthest healpix.Angle) Missed {
	const allowance = 0.08
	perArea, probes := float64(len(r.pairs))/r.number.area(), float64(r.samples[0].Len())
	var ruleArea, inner, outer float64
	for _, p := range r.pairs {
		ruleArea += capArea(d.limit(r, p)) / float64(len(r.pairs))
	}
	beyond, first := histogram{}, binOf(furthest)
	for _, p := range r.inside {
		switch limit := d.limit(r, p); {
		case p.sep <= limit/2:
			inner++
		case p.sep <= limit:
			outer++
		default:
			beyond.add(p.sep, 1)
			first = min(first, binOf(p.sep))
		}
	}
	found := inner + outer - perArea*ruleArea
	if hasEnded := outer-0.75*perArea*ruleArea < 0.3*found; hasEnded && found > 0.1*probes {
		return Missed{}
	}
	var pairs, best float64
	var m Missed
	var excesses []float64
	for b := first; b.end() <= min(furthest, r.inner); b++ {
		pairs += beyond[b]
		area := max(capArea(b.end())-ruleArea, 0)
		chance := perArea * area
		excesses = append(excesses, pairs-chance)
		// The ring's own count is uncertain too.
		evidence := evidenceOf(pairs, (1+allowance)*chance+area/r.number.area()) / (1 + area/r.number.area())
		if evidence >= leastEvidence && pairs-(1+allowance/2)*chance > best {
			best, m.Pairs, m.evidence = pairs-(1+allowance/2)*chance, pairs-chance, evidence
			m.noise = math.Sqrt(chance*(1+area/r.number.area())) * r.samples[0].Halvings.Weight()
		}
	}
	m.Radius = (first + bin(max(slices.IndexFunc(excesses, m.isNearlyAll), 0))).end()
	m.Pairs = max(min(m.Pairs, probes-found), 0) * r.samples[0].Halvings.Weight()
	return m
}
