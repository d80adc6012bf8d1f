package kernel

import (
	"math"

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

// Of returns a row's partners, best first, and then any places that are not filled.
func (n *Nearest) Of(row int) []Partner { return n.partners[row*n.each : (row+1)*n.each] }

// offer reports whether p was good enough to keep.
func offer(best []Partner, p Partner) bool {
	at := len(best) - 1
	if !p.Beats(&best[at]) {
		return false
	}
	for ; at > 0 && p.Beats(&best[at-1]); at-- {
		best[at] = best[at-1]
	}
	best[at] = p
	return true
}

// Nearest improves best with the rows of s.B, which are counted from first. Unless
// the rule has a score, its work does not grow with the pairs within the radius.
func (m *Matcher) Nearest(s Search, first int64, best *Nearest) {
	if done, _ := m.allIfFew(s, func(p Pairs) error {
		for i, a := range p.A {
			offer(best.Of(int(a)), Partner{first + int64(p.B[i]), s.B.Numbers[p.B[i]], p.Sep[i], p.Score[i]})
		}
		return nil
	}); done {
		return
	}
	m.trees[0].build(s.B.Points, s.B.Numbers)
	for a := range s.A.Len() {
		m.trees[0].nearest(&s, int32(a), first, best.Of(a), nil)
	}
}

// nearest improves one row's partners from a tree of s.B, passing over the rows that are gone.
func (t *tree) nearest(s *Search, a int32, first int64, best []Partner, gone []bool) {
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
			if s.Self && s.A.Numbers[a] == s.B.Numbers[b] {
				continue
			}
			// The rest of a pile is as far away, and has higher numbers.
			if sep, score, ok := s.Test(a, b); !ok || !offer(best, Partner{first + int64(b), s.B.Numbers[b], sep, score}) {
				break
			}
			limit = chordLimit(min(s.Radius, worst.Sep))
		}
		return p.row != none
	})
}
