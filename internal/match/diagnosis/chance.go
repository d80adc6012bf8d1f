package diagnosis

import (
	"math"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/match/kernel"
)

// Chance is the pairs that unrelated rows are expected to give.
//
// Pairing the sampled rows in a ring is the same as shifting one catalogue in every direction at once.
// The ring is the nearest that is free of true pairs, and so follows the density through clusters and
// patchy footprints. Each pair in it stands for chance pairs in the area where its rows would have been kept.
type Chance struct {
	// limits has, for each pair in the ring, the area in which it would have been kept.
	limits []float64
	// density is how many pairs there would be if that area were the whole sky.
	density float64
	// allChance is a separation beyond which every pair is chance.
	allChance healpix.Angle
}

// within returns how many chance pairs are expected at up to a separation.
func (c *Chance) within(sep healpix.Angle) float64 {
	var sum float64
	area := capArea(sep)
	for _, limit := range c.limits {
		sum += min(limit, area)
	}
	return c.density * sum / float64(len(c.limits))
}

// chanceIn returns the chance pairs that a ring gives. Without one, the rows are too few to show any crowding.
func (d *Diagnosis) chanceIn(r *ring) *Chance {
	if r == nil {
		return &Chance{[]float64{capArea(arcsec(d.Radius))}, d.Rows[0].standsFor() * d.Rows[1].standsFor(), widestRing}
	}
	c := &Chance{density: r.density(), allChance: r.outer}
	for _, p := range r.pairs {
		limit := d.Rule.Limit(&r.samples[0].Rows, p.rows[0], &r.samples[1].Rows, p.rows[1])
		for catalogue, most := range d.MostPartners {
			if most == 0 {
				continue
			}
			// A row that keeps only its best would have taken a stranger only from nearer than the partner that it has.
			if has := d.Partners[catalogue][KeyOf(r.samples[catalogue].At(int(p.rows[catalogue])))]; has.Count >= most {
				limit = min(limit, has.Furthest)
			}
		}
		c.limits = append(c.limits, capArea(limit))
	}
	return c
}

// The pairs that a ring needs for its density to be known, and the most that are worth listing.
const enoughPairs, mostRingPairs = 600, 16 << 10

// nearerRing returns the first ring from first on that has enough pairs, or nil if there is none before last.
func nearerRing(matcher *kernel.Matcher, a, b *RowSample, first, last ringNumber) (*ring, error) {
	search := newRingSearch(matcher, a, b, mostRingPairs)
	for n := first; n < last; {
		r, err := search.find(n)
		if err != nil || len(r.pairs) >= enoughPairs {
			return r, err
		}
		n = r.next(enoughPairs)
	}
	return nil, nil
}

// Past widestRing the density is no longer local in any sense.
const widestRing = 30 * healpix.Degree

// ringPastTruePairs returns the first ring that true pairs cannot fill, however far they scatter, or nil if none has enough pairs.
func ringPastTruePairs(matcher *kernel.Matcher, a, b *RowSample, first ringNumber) (*ring, error) {
	const ringsToLevel = 4
	enough := max(min(enoughPairs, float64(a.Len())*float64(b.Len())/50), 1)
	// The ring will have about one pair for each object, so a few objects are enough.
	samples, smaller := [2]*RowSample{a, b}, 0
	if b.standsFor() < a.standsFor() {
		smaller = 1
	}
	spare := float64(samples[smaller].Len()) / (2 * enoughPairs * samples[1-smaller].Halvings.Weight())
	samples[smaller] = samples[smaller].thinned(Halvings(math.Log2(max(spare, 1))))
	wanted := max(enough, float64(samples[smaller].Len())/samples[1-smaller].Halvings.Weight())
	search := newRingSearch(matcher, samples[0], samples[1], mostRingPairs)
	var usable []*ring
	for n := first; n.inner() < widestRing && len(usable) <= ringsToLevel; {
		r, err := search.find(n)
		if err != nil {
			return nil, err
		}
		// A ring that is much denser than the next still has repeated detections of one object.
		if last := len(usable) - 1; last >= 0 && usable[last].density() <= 1.25*r.density() {
			return usable[last], nil
		}
		switch {
		case float64(len(r.pairs)) >= enough && r.isPastTruePairs():
			usable, n = append(usable, r), n+1
		case len(usable) > 0:
			return usable[0], nil
		default:
			n = r.next(wanted)
		}
	}
	if len(usable) == 0 {
		return nil, nil
	}
	// A density that keeps falling is that of a cluster, and the nearest ring is the best guess.
	return usable[0], nil
}
