// Package kernel finds the pairs between two sets of points in memory.
//
// An index proposes candidates, and healpix.Separation alone decides, so the
// result does not depend on the index. A hash grid serves while cells hold few
// rows. Where they are crowded, a tree keeps the work near rows plus pairs.
package kernel

import (
	"math"

	"github.com/skybeam-project/skybeam/healpix"
)

// Pairs is some matches: rows of A, rows of B, and their separations.
type Pairs struct {
	A, B []int32
	Sep  []healpix.Angle
}

// batchPairs is how many candidates are gathered before they are tested.
const batchPairs = 8192

// Matcher holds working memory, which is reused from call to call.
type Matcher struct {
	cells cellIndex
	tree  tree
	found Pairs
}

// within returns the separation of p and q, and whether that is at most radius.
// A pair that is exactly at the radius on paper is not lost to the last bit.
func within(p, q healpix.Point, radius healpix.Angle) (healpix.Angle, bool) {
	const rounding = 1 + 1e-15
	sep := healpix.Separation(p, q)
	if sep > radius {
		return radius, sep <= radius*rounding
	}
	return sep, true
}

// A search is one side indexed, and the other probing it.
type search struct {
	indexed, probes healpix.Points
	radius          healpix.Angle
	// test is given candidates, and may reorder them.
	test func(indexed, probes []int32) error
}

func (m *Matcher) newSearch(a, b healpix.Points, radius healpix.Angle, emit func(Pairs) error) search {
	if m.found.Sep == nil {
		m.found.Sep = make([]healpix.Angle, batchPairs)
	}
	test := func(rowsA, rowsB []int32) error {
		n, seps := 0, m.found.Sep
		for i, rowA := range rowsA {
			sep, ok := within(a.At(int(rowA)), b.At(int(rowsB[i])), radius)
			rowsA[n], rowsB[n], seps[n] = rowA, rowsB[i], sep
			if ok {
				n++
			}
		}
		return emit(Pairs{rowsA[:n], rowsB[:n], seps[:n]})
	}
	if a.Len() <= b.Len() {
		return search{a, b, radius, test}
	}
	return search{b, a, radius, func(indexed, probes []int32) error { return test(probes, indexed) }}
}

// All calls emit with every pair within radius, once, in an order that depends
// only on the arguments. The slices are reused after emit returns.
func (m *Matcher) All(a, b healpix.Points, radius healpix.Angle, emit func(Pairs) error) error {
	const mostCandidates = 200 // for each row; past this the tree is no slower
	s := m.newSearch(a, b, radius, emit)
	if m.cells.prepare(s, mostCandidates) {
		return m.cells.search(s)
	}
	m.tree.build(s.indexed, false)
	return m.tree.search(s)
}

// Nearest is the best partner so far of each row of A.
type Nearest struct {
	Row []int64 // None until there is one
	Sep []healpix.Angle
}

// None is the Row of a point that has no partner.
const None = math.MaxInt64

// Reset forgets all partners, and sets the number of rows.
func (n *Nearest) Reset(rows int) {
	n.Row, n.Sep = n.Row[:0], n.Sep[:0]
	for range rows {
		n.Row, n.Sep = append(n.Row, None), append(n.Sep, 360)
	}
}

func (n *Nearest) offer(a int, b int64, sep healpix.Angle) {
	if sep < n.Sep[a] || (sep == n.Sep[a] && b < n.Row[a]) {
		n.Row[a], n.Sep[a] = b, sep
	}
}

// Nearest improves best with the points of b, whose rows are numbered from first. A tie goes to the lower row.
func (m *Matcher) Nearest(a, b healpix.Points, first int64, radius healpix.Angle, best *Nearest) {
	const mostCandidates = 24
	s := m.newSearch(a, b, radius, func(p Pairs) error {
		for i, row := range p.A {
			best.offer(int(row), first+int64(p.B[i]), p.Sep[i])
		}
		return nil
	})
	if m.cells.prepare(s, mostCandidates) {
		_ = m.cells.search(s) // only emit can fail
		return
	}
	m.tree.build(b, true)
	for row := range a.Len() {
		m.tree.nearest(a.At(row), min(radius, best.Sep[row]), func(other int32) healpix.Angle {
			if sep, ok := within(a.At(row), b.At(int(other)), radius); ok {
				best.offer(row, first+int64(other), sep)
			}
			return min(radius, best.Sep[row])
		})
	}
}

// candidates gathers pairs for a search's test.
type candidates struct {
	indexed, probes [batchPairs]int32
	n               int
}

func (c *candidates) flush(s search) error {
	n := c.n
	c.n = 0
	return s.test(c.indexed[:n], c.probes[:n])
}
