package diagnosis

import (
	"context"
	"math"

	"github.com/skybeam-project/skybeam/healpix"
)

// Chance is the pairs that unrelated rows are expected to give.
//
// Pairing the rows in a ring is the same as shifting one catalogue in every direction at once.
// The ring does not depend on the rule. It is the nearest that true pairs cannot
// fill, and so follows the density through patchy footprints. Each pair in it
// stands for chance pairs in the area where its rows would have been kept.
type Chance struct {
	places []place
	// allChance is where the ring ends. Every pair that is further apart is chance.
	allChance healpix.Angle
}

// place is some of the chance pairs: the area in which they would be kept, and how many there would be if that were the whole sky.
type place struct{ limit, density float64 }

// within returns how many chance pairs are expected at up to a separation.
func (c *Chance) within(sep healpix.Angle) (pairs float64) {
	area := capArea(sep)
	for _, p := range c.places {
		pairs += p.density * min(p.limit, area)
	}
	return pairs
}

func densityOf(places []place) (sum float64) {
	for _, p := range places {
		sum += p.density
	}
	return sum
}

// chance also returns the share of the chance pairs that is left once the rows of the catalogue without probes have chosen.
func (d *Diagnosis) chance(ctx context.Context, first ringNumber) (c *Chance, left float64, err error) {
	r, err := findChanceRing(ctx, &d.Rows[0], &d.Rows[1], first)
	if err != nil {
		return nil, 0, err
	}
	if r == nil { // the rows are too few to show any crowding
		return &Chance{[]place{{capArea(arcsec(d.Radius)), d.Rows[0].standsFor() * d.Rows[1].standsFor()}}, widestRing}, 1, nil
	}
	c = &Chance{allChance: r.outer}
	var before, after float64
	for _, p := range r.pairs {
		limit := capArea(d.Rule.Limit(&r.samples[0].Rows, p.rows[0], &r.samples[1].Rows, p.rows[1]))
		limit = d.openArea(d.Probed, r.samples[d.Probed].At(int(p.rows[d.Probed])), limit)
		before += limit
		limit = d.openArea(1-d.Probed, r.samples[1-d.Probed].At(int(p.rows[1-d.Probed])), limit)
		after += limit
		c.places = append(c.places, place{limit, r.weight() / r.number.area()})
	}
	return c, after / max(before, math.SmallestNonzeroFloat64), nil
}

// openArea returns the part of an area around a sampled row in which it would have taken an unrelated partner.
// If it keeps only its best, that is nearer than the partner that it has.
func (d *Diagnosis) openArea(catalogue int, row healpix.Point, area float64) float64 {
	if most := d.MostPartners[catalogue]; most > 0 {
		if has := d.Partners[catalogue][KeyOf(row)]; has.Count >= most {
			return min(area, capArea(has.Furthest))
		}
	}
	return area
}

// Past widestRing the density is no longer local in any sense.
const widestRing = 30 * healpix.Degree

// findChanceRing returns nil if no ring has enough pairs.
func findChanceRing(ctx context.Context, a, b *RowSample, first ringNumber) (*ring, error) {
	const enoughPairs, mostPairs, ringsToLevel = 600, 16 << 10, 4
	enough := max(min(enoughPairs, float64(a.Len())*float64(b.Len())/50), 1)
	// The ring will have about one pair for each object, so a few objects are enough.
	samples, smaller := [2]*RowSample{a, b}, count(b.standsFor() < a.standsFor())
	spare := float64(samples[smaller].Len()) / (2 * enoughPairs * samples[1-smaller].Halvings.Weight())
	samples[smaller] = samples[smaller].thinned(Halvings(math.Log2(max(spare, 1))))
	wanted := max(enough, float64(samples[smaller].Len())/samples[1-smaller].Halvings.Weight())
	search := newRingSearch(ctx, samples[0], samples[1], mostPairs)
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
