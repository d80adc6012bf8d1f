package diagnosis

import (
	"context"
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
)

// probe is what lies around one of the Surroundings' probes. Its nearest two neighbours, and all
// within leastShift, may be the same object. The next few cannot, and give the density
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
	// weight is how many rows each stands for, and last the outermost ring that was searched.
	weight float64
	last   ringNumber
}

// lookAround returns nil if the sky is so crowded that no probe is left. density is that of the chance pairs.
func (j *Job) lookAround(ctx context.Context, s *Surroundings, density float64, radius healpix.Angle) (*probes, error) {
	r, err := findLastRing(ctx, s, density)
	if err != nil || (r.samples[0].Len() == 0 && r.samples[0].Halvings > 0) {
		return nil, err
	}
	all := &probes{make([]probe, r.samples[0].Len()), r.samples[0].Halvings.Weight(), r.number}
	for i, pairs := range j.pairsByProbe(r) {
		all.each[i] = j.describe(r, pairs, radius)
	}
	return all, nil
}

// findLastRing returns the nearest ring within which the probes have several neighbours each that are
// not repeated detections of their own objects, or else the last to which the neighbours are known.
func findLastRing(ctx context.Context, s *Surroundings, density float64) (*ring, error) {
	const pairsEach, mostPairs = 3.5, 96 << 10
	search := newRingSearch(ctx, &s.Probes, &RowSample{Rows: s.Neighbours}, mostPairs)
	search.keepsSecond = true
	probed := float64(s.Probes.Len()) * s.Probes.Halvings.Weight()
	for n := min(ringAt(max(capRadius(pairsEach*probed/max(density, 1)), leastReach)), s.Last); ; n++ {
		r, err := search.find(n)
		if err != nil || n >= s.Last {
			return r, err
		}
		if float64(len(r.pairs)+len(r.inside)) >= pairsEach*float64(r.samples[0].Len()) && (n >= 0 || r.density() <= 2*density) {
			return r, nil
		}
	}
}

// pairsByProbe returns each probe's pairs out to the end of a ring, nearest first.
func (j *Job) pairsByProbe(r *ring) [][]pair {
	probes, neighbours := &r.samples[0].Rows, &r.samples[1].Rows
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
	moves := j.Rule.Dated() >= 0
	for _, pairs := range [][]pair{r.inside, r.pairs} {
		for _, p := range pairs {
			if moves {
				p.sep = healpix.Separation(probes.Meeting(p.rows[0], neighbours, p.rows[1]), neighbours.Meeting(p.rows[1], probes, p.rows[0]))
			}
			if isItself := j.Self && p.sep == 0; !isItself {
				each[p.rows[0]] = append(each[p.rows[0]], p)
			}
		}
	}
	for _, pairs := range each {
		slices.SortFunc(pairs, func(p, q pair) int { return count(p.sep > q.sep) - count(p.sep < q.sep) })
	}
	return each
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

func (j *Job) describe(r *ring, pairs []pair, radius healpix.Angle) (p probe) {
	const mayBeSame = 2
	limit := func(of pair) healpix.Angle {
		a, b := j.Probed, 1-j.Probed
		return j.Rule.Limit(&r.samples[a].Rows, of.rows[a], &r.samples[b].Rows, of.rows[b])
	}
	near, from := r.inner, r.inner
	if len(pairs) >= mayBeSame && pairs[mayBeSame-1].sep < near {
		// The gap passes over any repeated detections of the last near one.
		last := pairs[mayBeSame-1].sep
		near = min(max(last, leastShift), near)
		from = max(near, 1.25*last)
	}
	for ; len(pairs) > 0 && pairs[0].sep <= near; pairs = pairs[1:] {
		if pairs[0].sep <= limit(pairs[0]) {
			p.paired++
		} else {
			p.near = append(p.near, pairs[0].sep)
		}
	}
	if len(pairs) > 0 {
		radius = limit(pairs[0])
	}
	others, to := 0, min(2.5*from, r.outer)
	for _, other := range pairs {
		others += count(other.sep > from && other.sep <= to)
	}
	p.ruleArea, p.nearArea, p.density = capArea(radius), capArea(near), float64(others)/(capArea(to)-capArea(from))
	return p
}

// density returns how many chance pairs the whole catalogues would have, were the probes' places the whole sky.
func (p *probes) density() (sum float64) {
	const flukes = 5 // such as one source that is listed in several parts, which would outweigh all the rest
	densities := make([]float64, len(p.each))
	for i := range p.each {
		densities[i] = p.each[i].density
	}
	slices.Sort(densities)
	for _, density := range densities {
		sum += min(density, densities[max(len(densities)-1-flukes, 0)])
	}
	return sum * p.weight
}
