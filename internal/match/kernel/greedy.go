package kernel

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
)

// Link is one pair.
type Link struct {
	A, B  int32
	Sep   healpix.Angle
	Score float64
}

// OneToOne is the state of a match that takes pairs by rising score, then by
// the numbers of A and of B, and skips those with a row that is already used.
//
// A row is open if its fate depends on rows that are not here. A pair with an
// open row is not decided, and opens its other row. What is decided is thus what
// the whole catalogues would give, and the open rows are a smaller match of their own.
type OneToOne struct {
	Links      []Link
	Used, Open [2][]bool
}

// Reset makes all the rows of a search unused, and none open.
func (o *OneToOne) Reset(s Search) {
	o.Links = o.Links[:0]
	for side, rows := range []Rows{s.A, s.B} {
		o.Used[side] = append(o.Used[side][:0], make([]bool, rows.Len())...)
		o.Open[side] = append(o.Open[side][:0], make([]bool, rows.Len())...)
	}
}

// consider must be given a pair only after the better ones of both its rows.
func (o *OneToOne) consider(l Link) {
	switch {
	case o.Used[0][l.A] || o.Used[1][l.B]:
	case o.Open[0][l.A] || o.Open[1][l.B]:
		o.Open[0][l.A], o.Open[1][l.B] = true, true
	default:
		o.Used[0][l.A], o.Used[1][l.B], o.Links = true, true, append(o.Links, l)
	}
}

// TooManyPairs is the error where pairs must be listed, and there are more than the caller allows.
// It is their number, or MostCounted if there are at least as many.
type TooManyPairs int64

// MostCounted is how many pairs are worth counting for a TooManyPairs.
const MostCounted = 1 << 27

func (n TooManyPairs) Error() string { return fmt.Sprint(int64(n), " pairs are too many to list") }

// OneToOne decides what it can. Only a rule with a score may need to list more than a few pairs for each row.
func (m *Matcher) OneToOne(s Search, o *OneToOne, mostPairs int64) error {
	var pairs int64
	m.edges = m.edges[:0]
	listed, err := m.allIfFew(s, func(p Pairs) error {
		pairs += int64(len(p.A))
		switch {
		case pairs <= mostPairs:
			m.edges = growWithin(m.edges, len(p.A), int(mostPairs))
			for i, a := range p.A {
				m.edges = append(m.edges, Link{a, p.B[i], p.Sep[i], p.Score[i]})
			}
		case s.isByDistance() || pairs >= MostCounted:
			return TooManyPairs(pairs)
		}
		return nil
	})
	switch {
	case pairs > mostPairs && !s.isByDistance():
		return cmp.Or(err, error(TooManyPairs(pairs)))
	case pairs > mostPairs || !listed:
		return m.followChains(s, o)
	case err != nil:
		return err
	}
	return m.considerInOrder(s, o, m.edges)
}

// growWithin makes room for n more links, but never for more than most in all.
func growWithin(links []Link, n, most int) []Link {
	if len(links)+n <= cap(links) {
		return links
	}
	return append(make([]Link, 0, min(2*(len(links)+n), most)), links...)
}

func (m *Matcher) considerInOrder(s Search, o *OneToOne, edges []Link) error {
	pairsA, pairsB := make([]uint8, s.A.Len()), make([]uint8, s.B.Len())
	for _, e := range edges {
		pairsA[e.A], pairsB[e.B] = min(pairsA[e.A]+1, 2), min(pairsB[e.B]+1, 2)
	}
	// Most pairs have no rival, and need no sorting.
	contested := edges[:0]
	for _, e := range edges {
		if pairsA[e.A]+pairsB[e.B] == 2 {
			o.consider(e)
		} else {
			contested = append(contested, e)
		}
	}
	slices.SortFunc(contested, func(x, y Link) int {
		if m.ctx.Err() != nil {
			return 0 // a sort of equal items ends quickly
		}
		if x.Score != y.Score {
			return cmp.Compare(x.Score, y.Score)
		}
		return cmp.Or(cmp.Compare(s.A.Numbers[x.A], s.A.Numbers[y.A]), cmp.Compare(s.B.Numbers[x.B], s.B.Numbers[y.B]))
	})
	for _, e := range contested {
		o.consider(e)
	}
	return stopped(m.ctx)
}

// followChains lists no pairs. From any row it steps to the best unused partner,
// and from there on; scores only fall, so it comes to two rows that are each
// other's best, and no better pair can take either.
func (m *Matcher) followChains(s Search, o *OneToOne) error {
	searches := [2]Search{s, s.Swapped()}
	for side := range searches {
		if err := m.trees[side].build(searches[side].B.Points, searches[side].B.Numbers); err != nil {
			return err
		}
	}
	var chain []int32
	for first := range searches {
		for row := range int32(searches[first].A.Len()) {
			for chain = append(chain, row); len(chain) > 0; {
				if err := stopped(m.ctx); err != nil {
					return err
				}
				top := len(chain) - 1
				side, x := (first+top)%2, chain[top]
				best := [1]Partner{noPartner}
				if !o.Used[side][x] && !o.Open[side][x] {
					m.trees[side].nearest(&searches[side], x, 0, best[:], o.Used[1-side], nothingSeen)
				}
				switch y := int32(best[0].Row); {
				case y == None:
					chain = chain[:top]
				case o.Open[1-side][y] || (top > 0 && chain[top-1] == y):
					rows := [2]int32{x, y}
					o.consider(Link{rows[side], rows[1-side], best[0].Sep, best[0].Score})
				default:
					chain = append(chain, y)
				}
			}
		}
	}
	return nil
}
