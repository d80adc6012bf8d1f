package diagnosis

import (
	"cmp"
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/match/kernel"
)

// probe is what lies around one of the Surroundings' probes. Its nearest two neighbours, and all
// that are very close, may be the same object. The next few cannot, and give the density
// of unrelated rows at its place, which follows even a compact cluster.
type probe struct {
	// near is the separations of the neighbours that may be the same object, but fail the rule. paired of them meet it.
	near   []healpix.Angle
	paired int
	// These are the areas in which a neighbour meets the rule, and in which it may be the same object.
	ruleArea, nearArea float64
	// density is how many unrelated rows there would be, were that of its place the whole sky's.
	density float64
}

// probes is a sample of them.
type probes struct {
	each []probe
	// ring has all their pairs, out to the last ring that was searched.
	ring *ring
}

// weight returns how many rows each probe stands for.
func (p *probes) weight() float64 { return p.ring.samples[0].Halvings.Weight() }

// lookAround returns nil if the sky is so crowded that no probe is left. No repeated detections lie in the ring first.
func (d *Diagnosis) lookAround(matcher *kernel.Matcher, first ringNumber) (*probes, error) {
	const neighboursEach = 3.5
	r, err := d.findLastRing(matcher, first, neighboursEach)
	if err != nil || (r.samples[0].Len() == 0 && r.samples[0].Halvings > 0) {
		return nil, err
	}
	all := &probes{make([]probe, r.samples[0].Len()), r}
	for i, pairs := range pairsByProbe(r) {
		all.each[i] = d.describe(r, pairs, first.inner())
	}
	return all, nil
}

// findLastRing returns the nearest ring within which the probes have so many neighbours each that are not repeated
// detections of their own objects, or else the last to which the neighbours are known.
func (d *Diagnosis) findLastRing(matcher *kernel.Matcher, first ringNumber, pairsEach float64) (*ring, error) {
	const mostPairs = 64 << 10
	s, density := &d.Surroundings, d.Chance.density
	search := newRingSearch(matcher, &s.Probes, &RowSample{Rows: s.Neighbours}, mostPairs)
	search.keepsSecond = true
	for n := min(ringAt(max(capRadius(pairsEach*s.Probes.standsFor()/max(density, 1)), leastReach)), s.Last); ; n++ {
		r, err := search.find(n)
		if err != nil {
			return nil, err
		}
		d.refine(r)
		// A few rows in a small field have fewer neighbours in all.
		enough := min(pairsEach, 0.3*float64(s.Neighbours.Len())) * float64(r.samples[0].Len())
		hasEnough := float64(len(r.pairs)+len(r.inside)) >= max(enough, 2.5*float64(r.samples[0].Len()))
		if n >= s.Last || (hasEnough && (n >= first || r.density() <= 2*density)) {
			return r, nil
		}
	}
}

// refine takes the separations inside a ring at each pair's own date, and drops the pairs of a row with itself.
func (j *Job) refine(r *ring) {
	probes, neighbours := &r.samples[0].Rows, &r.samples[1].Rows
	for i := 0; i < len(r.inside) && j.Rule.Dated() >= 0; i++ {
		p := &r.inside[i]
		p.sep = healpix.Separation(probes.Meeting(p.rows[0], neighbours, p.rows[1]), neighbours.Meeting(p.rows[1], probes, p.rows[0]))
	}
	if j.Self {
		r.inside = slices.DeleteFunc(r.inside, func(p pair) bool { return p.sep == 0 })
	}
}

// limit returns the greatest separation at which a probe and its neighbour would meet the rule.
func (j *Job) limit(r *ring, p pair) healpix.Angle {
	a, b := j.Probed, 1-j.Probed
	return j.Rule.Limit(&r.samples[a].Rows, p.rows[a], &r.samples[b].Rows, p.rows[b])
}

// pairsByProbe returns each probe's pairs out to the end of a ring, nearest first.
func pairsByProbe(r *ring) [][]pair {
	probes := r.samples[0]
	counts := make([]int, probes.Len())
	for _, pairs := range [][]pair{r.inside, r.pairs} {
		for _, p := range pairs {
			counts[p.rows[0]]++
		}
	}
	each, room := make([][]pair, probes.Len()), make([]pair, len(r.inside)+len(r.pairs))
	for i, n := range counts {
		each[i], room = room[:0:n], room[n:]
	}
	for _, pairs := range [][]pair{r.inside, r.pairs} {
		for _, p := range pairs {
			each[p.rows[0]] = append(each[p.rows[0]], p)
		}
	}
	for _, pairs := range each {
		slices.SortFunc(pairs, func(p, q pair) int { return cmp.Compare(p.sep, q.sep) })
	}
	return each
}

// describe sums up a probe's pairs, of which any number within shift may be the same object.
func (d *Diagnosis) describe(r *ring, pairs []pair, shift healpix.Angle) (p probe) {
	const mayBeSame = 2
	near, from := r.inner, r.inner
	if len(pairs) >= mayBeSame && pairs[mayBeSame-1].sep < near {
		// The gap passes over any repeated detections of the last near one.
		last := pairs[mayBeSame-1].sep
		near = min(max(last, shift), near)
		from = max(near, 1.25*last)
	}
	for ; len(pairs) > 0 && pairs[0].sep <= near; pairs = pairs[1:] {
		if pairs[0].sep <= d.limit(r, pairs[0]) {
			p.paired++
		} else {
			p.near = append(p.near, pairs[0].sep)
		}
	}
	radius := arcsec(d.Radius)
	if len(pairs) > 0 {
		radius = d.limit(r, pairs[0])
	}
	others, to := 0, min(2.5*from, r.outer)
	for _, other := range pairs {
		if other.sep > from && other.sep <= to {
			others++
		}
	}
	p.ruleArea, p.nearArea, p.density = capArea(radius), capArea(near), float64(others)/(capArea(to)-capArea(from))
	return p
}
