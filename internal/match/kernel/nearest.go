package kernel

import (
	"math"
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
)

// Partner is a row of B that a row of A is paired with.
type Partner struct {
	Row    int64 // None if there is no partner
	Number uint64
	Sep    healpix.Angle
	Score  float64
}

// None is the Row of no partner.
const None = -1

var noPartner = Partner{None, math.MaxUint64, 360, math.Inf(1)}

// Beats reports whether p is a better partner than q: of lower score, or of equal score and lower number.
func (p *Partner) Beats(q *Partner) bool {
	return p.Score < q.Score || (p.Score == q.Score && p.Number < q.Number)
}

// Nearest is the best few partners so far of each row of A.
type Nearest struct {
	each     int
	partners []Partner
}

// Reset forgets all partners, and makes room for so many for each of so many rows.
func (n *Nearest) Reset(rows, each int) {
	n.each, n.partners = each, n.partners[:0]
	for range rows * each {
		n.partners = append(n.partners, noPartner)
	}
}

// Of returns a row's partners: after Sort the best first, and then any places that are not filled.
func (n *Nearest) Of(row int) []Partner { return n.partners[row*n.each : (row+1)*n.each] }

// Sort follows the last search.
func (n *Nearest) Sort() {
	for row := 0; n.each > mostInOrder && row < len(n.partners)/n.each; row++ {
		slices.SortFunc(n.Of(row), func(p, q Partner) int { return count(q.Beats(&p)) - count(p.Beats(&q)) })
	}
}

// Past mostInOrder, a row's partners are a heap until they are sorted. Either way the worst is last.
const mostInOrder = 16

// offer keeps p if it is good enough.
func offer(best []Partner, p Partner) {
	last := len(best) - 1
	at := last
	if !p.Beats(&best[at]) {
		return
	}
	if len(best) <= mostInOrder {
		for ; at > 0 && p.Beats(&best[at-1]); at-- {
			best[at] = best[at-1]
		}
		best[at] = p
		return
	}
	for child := 2*at - last - 1; child >= 0; child = 2*at - last - 1 {
		if child > 0 && best[child].Beats(&best[child-1]) {
			child--
		}
		if !p.Beats(&best[child]) {
			break
		}
		best[at], at = best[child], child
	}
	best[at] = p
}

// Nearest improves best with the rows of s.B, which are counted from first. Unless the rule has
// a score, its work grows only with the nearer pairs that fail the test, and not with all those within the radius.
func (m *Matcher) Nearest(s Search, first int64, best *Nearest) error {
	if !s.isByDistance() || s.Fixed != nil || s.Radius <= roughSpacing(s.B.Points) {
		done, err := m.allIfFew(s, func(p Pairs) error {
			for i, a := range p.A {
				offer(best.Of(int(a)), Partner{first + int64(p.B[i]), s.B.Numbers[p.B[i]], p.Sep[i], p.Score[i]})
			}
			return nil
		})
		if done {
			return err
		}
	}
	open, seen, err := m.widen(&s, first, best)
	if err == nil && len(open) > 0 {
		err = m.trees[0].build(s.B.Points, s.B.Numbers)
	}
	for i := 0; i < len(open) && err == nil; i++ {
		m.trees[0].nearest(&s, open[i], first, best.Of(int(open[i])), nil, seen)
		err = stopped(m.ctx)
	}
	return err
}

// roughSpacing returns that of some points, were they spread over a square as high as their range of Dec.
func roughSpacing(points healpix.Points) healpix.Angle {
	const sampled = 256
	south, north := 90.0, -90.0
	for row := 0; row < points.Len(); row += points.Len()/sampled + 1 {
		south, north = min(south, points.Dec[row]), max(north, points.Dec[row])
	}
	return healpix.Angle(max(north-south, 0) / math.Sqrt(float64(points.Len()+1)))
}

// firstReach returns about half the distance within which A's rows have so many of B's. It goes by the
// third nearest in a sample of B, since the nearest may be the same object.
func firstReach(s *Search, wanted int) healpix.Angle {
	const probes, sampled = 15, 1024
	stepA, stepB := s.A.Len()/probes+1, s.B.Len()/sampled+1
	sample := make([]treePoint, 0, sampled)
	for row := 0; row < s.B.Len(); row += stepB {
		sample = append(sample, treePoint{v: s.B.At(row).Vector()})
	}
	thirds := []float64{4}
	for row := 0; row < s.A.Len(); row += stepA {
		v, least := s.A.At(row).Vector(), [3]float64{4, 4, 4}
		for i := range sample {
			if d := sample[i].distance(&v); d < least[2] {
				least = [3]float64{min(d, least[0]), max(min(d, least[1]), least[0]), max(d, least[1])}
			}
		}
		thirds = append(thirds, least[2])
	}
	slices.Sort(thirds)
	return healpix.Angle(math.Sqrt(thirds[(len(thirds)-1)/2]/12*float64(wanted)/float64(stepB)))*healpix.Radian + healpix.Mas
}

// narrowed follows a sweep that had too many candidates. Those grow with the square of the reach. Rows crowd, so it aims low.
func (m *Matcher) narrowed(s *Search, reach healpix.Angle) healpix.Angle {
	return reach * healpix.Angle(math.Sqrt(float64(s.A.Len()+s.B.Len())/float64(m.bins.total))/4)
}

// widen is for a search whose radius has too many candidates. It starts with a small reach, and
// widens that for the rows that could still find a better partner, while their candidates are few.
// It returns those rows, which have been offered every partner out to seen.
func (m *Matcher) widen(s *Search, first int64, best *Nearest) (open []int32, seen healpix.Angle, err error) {
	open, seen = m.open.rows[:0], nothingSeen
	points := healpix.Points{RA: append(m.open.RA[:0], s.A.RA...), Dec: append(m.open.Dec[:0], s.A.Dec...)}
	for a := range int32(s.A.Len()) {
		open = append(open, a)
	}
	m.open = class{Points: points, rows: open}
	reach := min(firstReach(s, best.each), s.Radius)
	for mayNarrow := true; len(open) > 0 && seen < s.Radius; {
		test := m.tester(s, func(p Pairs) error {
			for i, b := range p.B {
				if p.Sep[i] > seen && p.Sep[i] <= reach {
					offer(best.Of(int(p.A[i])), Partner{first + int64(b), s.B.Numbers[b], p.Sep[i], p.Score[i]})
				}
			}
			return nil
		})
		round := newSweep(points, s.B.Points, reach, func(rowsA, rowsB []int32) error {
			for i, a := range rowsA {
				rowsA[i] = open[a]
			}
			return test(rowsA, rowsB)
		})
		round.isDense = reach < s.Radius
		done, err := m.sweepIfFew(round)
		if !done && seen == nothingSeen && mayNarrow {
			reach, mayNarrow = m.narrowed(s, reach), false
			continue
		} else if !done || err != nil {
			return open, seen, err
		}
		n := 0
		for i, a := range open {
			open[n], points.RA[n], points.Dec[n] = a, points.RA[i], points.Dec[i]
			n += count(best.Of(int(a))[best.each-1].Sep > reach)
		}
		open, points, seen, reach = open[:n], points.Slice(0, n), reach, min(3*reach, s.Radius)
	}
	return nil, seen, nil
}

// nothingSeen is under every separation.
const nothingSeen healpix.Angle = -1

// nearest improves one row's partners from a tree of s.B, passing over the rows that are gone, or no further than seen.
func (t *tree) nearest(s *Search, a int32, first int64, best []Partner, gone []bool, seen healpix.Angle) {
	worst := &best[len(best)-1]
	v, limit := s.A.At(int(a)).Vector(), chordLimit(min(s.Radius, worst.Sep))
	t.walk(&v, &limit, func(p *treePoint) bool {
		for link := &p.row; *link != none; {
			b := *link
			if gone != nil && gone[b] {
				*link = t.below[b]
				continue
			}
			link = &t.below[b]
			sep, score, within := s.Measure(a, b)
			partner := Partner{first + int64(b), s.B.Numbers[b], sep, score}
			if !within || sep <= seen || !partner.Beats(worst) {
				break // the rest of a pile is as far away, and has higher numbers
			}
			if s.passes(a, b, sep, score) {
				offer(best, partner)
				if worst.Row != None {
					limit = chordLimit(min(s.Radius, worst.Sep))
				}
			}
		}
		return p.row != none
	})
}
