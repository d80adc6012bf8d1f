package diagnosis

import (
	"math"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/match/kernel"
)

// Where errors are as large as the spacing of the rows, as for radio sources in an optical survey, a probe's
// true partner is often not among its nearest. The true pairs then show only as a broad, low excess over all the probes.

// innerPairs is the pairs inside a ring around the probes, parted by the rule.
type innerPairs struct {
	// perArea is the density in the ring, and ruleArea the mean area in which a pair meets the rule.
	perArea, ruleArea float64
	// found is the pairs that meet the rule less those expected by chance, and outer those of them in its outer half.
	found, outer float64
	beyond       histogram
}

func (d *Diagnosis) innerPairs(r *ring) innerPairs {
	in := innerPairs{perArea: float64(len(r.pairs)) / r.number.area(), beyond: histogram{}}
	some := r.pairs[:min(len(r.pairs), 1000)]
	for _, p := range some {
		in.ruleArea += capArea(d.limit(r, p)) / float64(len(some))
	}
	in.found, in.outer = -in.perArea*in.ruleArea, -0.75*in.perArea*in.ruleArea
	for _, p := range r.inside {
		switch limit := d.limit(r, p); {
		case p.sep > limit:
			in.beyond.add(p.sep, 1)
		case p.sep > limit/2:
			in.found, in.outer = in.found+1, in.outer+1
		default:
			in.found++
		}
	}
	return in
}

// truePairsEnd reports whether there are many true pairs, and they thin out within the rule, or
// beyond it but well within the spacing of the rows. Any broad excess is then of real neighbours.
func (d *Diagnosis) truePairsEnd(r *ring, near Missed) bool {
	in, probes := d.innerPairs(r), float64(r.samples[0].Len())
	isCompact := near.Pairs > 0 && in.perArea*capArea(near.Radius) < 0.15*probes
	return (in.found > 0.1*probes && in.outer < 0.3*in.found) || (isCompact && in.found+near.Pairs/r.samples[0].Halvings.Weight() > 0.1*probes)
}

// broadExcess returns the excess over the density in a ring around the probes.
func (d *Diagnosis) broadExcess(r *ring, furthest healpix.Angle) Missed {
	const allowance = 0.08
	in, weight := d.innerPairs(r), r.samples[0].Halvings.Weight()
	last := binOf(min(furthest, r.inner)) - 1 // the last that ends within both
	m := in.beyond.bestExcess(in.beyond.first(furthest), last, func(b bin, pairs float64) (Missed, float64) {
		area := max(capArea(b.end())-in.ruleArea, 0)
		// The ring's own count is uncertain too.
		chance, ofRing := in.perArea*area, area/r.number.area()
		evidence := evidenceOf(pairs, (1+allowance)*chance+ofRing) / (1 + ofRing)
		return Missed{Pairs: pairs - chance, evidence: evidence, noise: math.Sqrt(chance*(1+ofRing)) * weight}, pairs - (1+allowance/2)*chance
	})
	m.Pairs = max(min(m.Pairs, float64(r.samples[0].Len())-in.found), 0) * weight
	return m
}

// broadMissed returns the broad excess if it is clearly more than the near one, and clustering does not explain it. Else it returns nil.
func (d *Diagnosis) broadMissed(matcher *kernel.Matcher, own crowding, first ringNumber, near Missed, furthest healpix.Angle) (*Missed, error) {
	const neighboursEach = 9
	r, err := d.findLastRing(matcher, first, neighboursEach)
	if err != nil {
		return nil, err
	}
	broad := d.broadExcess(r, furthest)
	if broad.Pairs <= 1.1*near.Pairs+2*broad.noise {
		return nil, nil
	}
	// Rows of the other catalogue may cluster around the probes as those of their own do.
	perRow := d.Rows[1-d.Probed].standsFor() / own.rows.standsFor()
	clustered, err := own.excess(arcsec(d.Radius), broad.Radius, r.number)
	if err != nil || clustered*max(perRow, 1) >= broad.Pairs/4 {
		return nil, err
	}
	return &broad, nil
}
