package diagnosis

import (
	"context"

	"github.com/skybeam-project/skybeam/healpix"
)

// Chance is the pairs that unrelated rows are expected to give.
//
// Pairing the rows in a ring is the same as shifting one catalogue in every direction at once.
// The ring does not depend on the rule. It is the nearest that true pairs cannot
// fill, and so follows the density through patchy footprints. Each pair in it
// stands for chance pairs in the area where its rows would have been kept.
type Chance struct {
	// limits has, for each pair in the ring, the area in which it would have been kept.
	limits []float64
	// density is how many pairs there would be if that area were the whole sky.
	density float64
	// allChance is where the ring ends. Every pair that is further apart is chance.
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

func (j *Job) chance(ctx context.Context, s *Sample, radius healpix.Angle) (*Chance, error) {
	r, err := findChanceRing(ctx, &s.Rows[0], &s.Rows[1])
	if err != nil {
		return nil, err
	}
	if r == nil { // the rows are too few to show any crowding
		all := float64(s.Rows[0].Len()) * s.Rows[0].Halvings.Weight() * float64(s.Rows[1].Len()) * s.Rows[1].Halvings.Weight()
		return &Chance{limits: []float64{capArea(radius)}, density: all, allChance: widestRing}, nil
	}
	c := &Chance{density: r.density(), allChance: r.outer}
	for _, p := range r.pairs {
		limit := j.Rule.Limit(&r.samples[0].Rows, p.rows[0], &r.samples[1].Rows, p.rows[1])
		for catalogue, most := range j.MostPartners {
			if most == 0 {
				continue
			}
			// A row that keeps only its best would have taken a stranger only from nearer than the partner that it has.
			if has := s.Partners[catalogue][KeyOf(r.samples[catalogue].At(int(p.rows[catalogue])))]; has.Count >= most {
				limit = min(limit, has.Furthest)
			}
		}
		c.limits = append(c.limits, capArea(limit))
	}
	return c, nil
}

// Past widestRing the density is no longer local in any sense.
const widestRing = 30 * healpix.Degree

// findChanceRing returns nil if no ring has enough pairs.
func findChanceRing(ctx context.Context, a, b *RowSample) (*ring, error) {
	const enoughPairs, mostPairs, ringsToLevel = 600, 8 << 10, 4
	enough := max(min(enoughPairs, float64(a.Len())*float64(b.Len())/50), 1)
	search := newRingSearch(ctx, a, b, mostPairs)
	var usable []*ring
	for n := ringNumber(0); n.inner() < widestRing && len(usable) <= ringsToLevel; {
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
			n = r.next(enough)
		}
	}
	if len(usable) == 0 {
		return nil, nil
	}
	// A density that keeps falling is that of a cluster, and the nearest ring is the best guess.
	return usable[0], nil
}
