package diagnosis

import (
	"context"
	"math"

	"github.com/skybeam-project/skybeam/healpix"
)

// Where errors are as large as the spacing of the rows, as for radio sources in an optical survey, a probe's
// true partner is often not among its nearest. The true pairs then show only as a broad, low excess over all the probes.

// tally sorts the pairs inside a ring around the probes by the rule.
type tally struct {
	// perArea is the density in the ring, and ruleArea the mean area in which a pair meets the rule.
	perArea, ruleArea float64
	// found is the pairs that meet the rule less those expected by chance, and outer those of them in its outer half.
	found, outer float64
	beyond       histogram
}

func (d *Diagnosis) tally(r *ring) tally {
	t := tally{perArea: float64(len(r.pairs)) / r.number.area(), beyond: histogram{}}
	some := r.pairs[:min(len(r.pairs), 1000)]
	for _, p := range some {
		t.ruleArea += capArea(d.limit(r, p)) / float64(len(some))
	}
	t.found, t.outer = -t.perArea*t.ruleArea, -0.75*t.perArea*t.ruleArea
	for _, p := range r.inside {
		if limit := d.limit(r, p); p.sep > limit {
			t.beyond.add(p.sep, 1)
		} else {
			t.found, t.outer = t.found+1, t.outer+float64(count(p.sep > limit/2))
		}
	}
	return t
}

// truePairsEnd reports whether there are many true pairs, and they thin out within the rule, or
// beyond it but well within the spacing of the rows. Any broad excess is then of real neighbours.
func (d *Diagnosis) truePairsEnd(r *ring, near Missed) bool {
	t, probes := d.tally(r), float64(r.samples[0].Len())
	isCompact := near.Pairs > 0 && t.perArea*capArea(near.Radius) < 0.15*probes
	return (t.found > 0.1*probes && t.outer < 0.3*t.found) || (isCompact && t.found+near.Pairs/r.samples[0].Halvings.Weight() > 0.1*probes)
}

// broadExcess returns the excess over the density in a ring around the probes.
func (d *Diagnosis) broadExcess(r *ring, furthest healpix.Angle) Missed {
	const allowance = 0.08
	t, first := d.tally(r), binOf(furthest)
	for b := range t.beyond {
		first = min(first, b)
	}
	var pairs, best float64
	var m Missed
	var excesses []float64
	for b := first; b.end() <= min(furthest, r.inner); b++ {
		pairs += t.beyond[b]
		area := max(capArea(b.end())-t.ruleArea, 0)
		chance := t.perArea * area
		excesses = append(excesses, pairs-chance)
		// The ring's own count is uncertain too.
		evidence := evidenceOf(pairs, (1+allowance)*chance+area/r.number.area()) / (1 + area/r.number.area())
		if evidence >= leastEvidence && pairs-(1+allowance/2)*chance > best {
			best, m.Pairs, m.evidence = pairs-(1+allowance/2)*chance, pairs-chance, evidence
			m.noise = math.Sqrt(chance*(1+area/r.number.area())) * r.samples[0].Halvings.Weight()
		}
	}
	m.Radius = radiusOf(m.Pairs, first, excesses)
	m.Pairs = max(min(m.Pairs, float64(r.samples[0].Len())-t.found), 0) * r.samples[0].Halvings.Weight()
	return m
}

// broadMissed returns the broad excess if it is clearly more than the near one, and clustering does not explain it. Else it returns nil.
func (d *Diagnosis) broadMissed(ctx context.Context, own crowding, first ringNumber, near Missed, furthest healpix.Angle) (*Missed, error) {
	const neighboursEach = 9
	r, err := d.findLastRing(ctx, first, neighboursEach)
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
