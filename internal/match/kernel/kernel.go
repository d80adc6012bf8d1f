// Package kernel matches two sets of rows in memory.
//
// An index proposes candidates, and the search's rule alone decides, so no result
// depends on the index. A hash grid serves while its bins hold few rows. Where
// they are crowded, a tree keeps the work near rows plus pairs.
package kernel

import (
	"context"

	"github.com/skybeam-project/skybeam/healpix"
)

// Rows is one side of a search.
type Rows struct {
	healpix.Points
	// Numbers breaks ties: the lower wins.
	Numbers []uint64
	// Reach, in degrees, is set if the search has a Score.
	Reach []float64
}

// Search is what to match, and by which rule. A rule has a reach, within which candidates are
// proposed; a test, which they must pass; and a score, by which the best is chosen.
type Search struct {
	A, B Rows
	// Radius is the reach where there is no Score. A pair's score is then its separation.
	Radius healpix.Angle
	// Score is asked about pairs whose distance may be within the sum of their rows' reaches.
	Score func(a, b int32) (sep healpix.Angle, score float64, within bool)
	// Test, if set, is given pairs that are within reach, and sets whether each passes.
	// Unlike a Score it leaves the nearest row the best, so that the search for it stays fast.
	Test func(p Pairs, passes []bool)
	// Rank, if set, is given pairs that have passed, and replaces their scores. None may be NaN.
	Rank func(p Pairs)
	// Fixed, if set, proposes the candidates of All and Nearest, in a search that has no Score.
	Fixed *FixedCells

	one *onePair
}

// Swapped returns the search with A and B exchanged.
func (s Search) Swapped() Search {
	s.A, s.B = s.B, s.A
	if score := s.Score; score != nil {
		s.Score = func(a, b int32) (healpix.Angle, float64, bool) { return score(b, a) }
	}
	if test := s.Test; test != nil {
		s.Test = func(p Pairs, passes []bool) { test(Pairs{p.B, p.A, p.Sep, p.Score}, passes) }
	}
	if rank := s.Rank; rank != nil {
		s.Rank = func(p Pairs) { rank(Pairs{p.B, p.A, p.Sep, p.Score}) }
	}
	return s
}

// isByDistance reports whether the nearest row is the best, so that a tree can find it without listing every pair.
func (s *Search) isByDistance() bool { return s.Score == nil && s.Rank == nil }

// Measure returns a pair's separation and score, and whether it is within reach.
func (s *Search) Measure(a, b int32) (sep healpix.Angle, score float64, within bool) {
	if s.Score != nil {
		return s.Score(a, b)
	}
	sep, within = Within(healpix.Separation(s.A.At(int(a)), s.B.At(int(b))), s.Radius)
	return sep, sep.Degrees(), within
}

type onePair struct {
	a, b   [1]int32
	sep    [1]healpix.Angle
	score  [1]float64
	passes [1]bool
}

// passes applies any Test to one pair.
func (s *Search) passes(a, b int32, sep healpix.Angle, score float64) bool {
	if s.Test == nil {
		return true
	}
	if s.one == nil {
		s.one = &onePair{}
	}
	o := s.one
	o.a[0], o.b[0], o.sep[0], o.score[0] = a, b, sep, score
	s.Test(Pairs{o.a[:], o.b[:], o.sep[:], o.score[:]}, o.passes[:])
	return o.passes[0]
}

// WithoutItself adds to the Test, for a catalogue that is matched with itself, that rows with one number are no pair.
func (s Search) WithoutItself() Search {
	test, a, b := s.Test, s.A.Numbers, s.B.Numbers
	s.Test = func(p Pairs, passes []bool) {
		if test != nil {
			test(p, passes)
		}
		for i := range passes {
			passes[i] = a[p.A[i]] != b[p.B[i]] && (test == nil || passes[i])
		}
	}
	return s
}

// Within reports whether sep is at most radius. A pair that is exactly at the
// radius on paper is not lost to the last bit, and is given the radius itself.
func Within(sep, radius healpix.Angle) (healpix.Angle, bool) {
	const rounding = 1 + 1e-15
	return min(sep, radius), sep <= radius*rounding
}

// Pairs is some matches: rows of A, rows of B, their separations and their scores.
type Pairs struct {
	A, B  []int32
	Sep   []healpix.Angle
	Score []float64
}

// batchPairs is how many candidates are gathered before they are tested.
const batchPairs = 4096

// Matcher holds working memory, which is reused from call to call.
type Matcher struct {
	ctx     context.Context
	bins    binIndex
	trees   [2]tree
	classes [2]classes
	open    class // the rows that Nearest has yet to resolve
	seps    [batchPairs]healpix.Angle
	scores  [batchPairs]float64
	passes  [batchPairs]bool
	edges   []Link
}

// NewMatcher returns a matcher whose searches stop soon after ctx is cancelled, and return its cause.
func NewMatcher(ctx context.Context) *Matcher {
	m := &Matcher{ctx: ctx}
	m.trees[0].ctx, m.trees[1].ctx = ctx, ctx
	return m
}

// stopped is cheap enough to ask for each row.
func stopped(ctx context.Context) error {
	if ctx.Err() == nil {
		return nil
	}
	return context.Cause(ctx)
}

// A sweep is one set of points indexed, and another probing it.
type sweep struct {
	indexed, probes healpix.Points
	radius          healpix.Angle
	// test is given candidates, and may overwrite them.
	test func(indexed, probes []int32) error
	// isDense says that the radius is known to be near the spacing of the points.
	isDense bool
}

// newSweep indexes the smaller side.
func newSweep(a, b healpix.Points, radius healpix.Angle, test func(a, b []int32) error) sweep {
	if a.Len() <= b.Len() {
		return sweep{indexed: a, probes: b, radius: radius, test: test}
	}
	return sweep{indexed: b, probes: a, radius: radius, test: func(indexed, probes []int32) error { return test(probes, indexed) }}
}

// tester returns what applies the rule to candidates, and emits those that pass.
// Calls within a closure are not inlined if the function that makes it is.
//
//go:noinline
func (m *Matcher) tester(s *Search, emit func(Pairs) error) func(a, b []int32) error {
	return func(rowsA, rowsB []int32) error {
		if err := stopped(m.ctx); err != nil {
			return err
		}
		n, plain := 0, s.Score == nil
		if plain {
			s.A.Separations(m.seps[:], rowsA, s.B.Points, rowsB)
		}
		for i, a := range rowsA {
			var ok bool
			if plain {
				m.seps[n], ok = Within(m.seps[i], s.Radius)
				m.scores[n] = m.seps[n].Degrees()
			} else {
				m.seps[n], m.scores[n], ok = s.Score(a, rowsB[i])
			}
			rowsA[n], rowsB[n] = a, rowsB[i]
			n += count(ok)
		}
		pairs := Pairs{rowsA[:n], rowsB[:n], m.seps[:n], m.scores[:n]}
		if s.Test != nil {
			s.Test(pairs, m.passes[:n])
			pairs = pairs.only(m.passes[:n])
		}
		if s.Rank != nil {
			s.Rank(pairs)
		}
		return emit(pairs)
	}
}

// only returns the pairs that pass, in the same memory.
func (p Pairs) only(passes []bool) Pairs {
	n := 0
	for i, passed := range passes {
		p.A[n], p.B[n], p.Sep[n], p.Score[n] = p.A[i], p.B[i], p.Sep[i], p.Score[i]
		n += count(passed)
	}
	return Pairs{p.A[:n], p.B[:n], p.Sep[:n], p.Score[:n]}
}

// All calls emit with every pair, once, in an order that depends only on the
// search. The slices are reused after emit returns.
func (m *Matcher) All(s Search, emit func(Pairs) error) error {
	if s.Score != nil {
		return m.sweepClasses(&s, m.tester(&s, emit))
	}
	test := m.tester(&s, emit)
	if s.Fixed != nil {
		fixed := sweep{indexed: s.B.Points, probes: s.A.Points, radius: s.Radius, test: func(b, a []int32) error { return test(a, b) }}
		m.bins.prepareFixed(fixed, s.Fixed)
		return m.bins.search(fixed)
	}
	return m.sweep(newSweep(s.A.Points, s.B.Points, s.Radius, test))
}

func (m *Matcher) sweep(s sweep) error {
	const mostCandidates = 200 // for each row; past this the tree is no slower
	if m.bins.prepare(s, mostCandidates) {
		return m.bins.search(s)
	}
	if err := m.trees[0].build(s.indexed, nil); err != nil {
		return err
	}
	return m.trees[0].search(s)
}

// allIfFew is All if pairs are few for each row, or if the rule has a score, which a tree cannot
// follow. Otherwise it does nothing and returns false.
func (m *Matcher) allIfFew(s Search, emit func(Pairs) error) (bool, error) {
	if !s.isByDistance() || s.Fixed != nil {
		return true, m.All(s, emit)
	}
	return m.sweepIfFew(newSweep(s.A.Points, s.B.Points, s.Radius, m.tester(&s, emit)))
}

func (m *Matcher) sweepIfFew(s sweep) (bool, error) {
	const mostCandidates = 16
	if !m.bins.prepare(s, mostCandidates) {
		return false, nil
	}
	return true, m.bins.search(s)
}

// candidates gathers pairs for a sweep's test.
type candidates struct {
	indexed, probes [batchPairs]int32
	n               int
}

func (c *candidates) flush(s sweep) error {
	n := c.n
	c.n = 0
	return s.test(c.indexed[:n], c.probes[:n])
}

// count compiles to no branch.
func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

// Only returns the search of some rows of A, which its pairs then count from 0. It has no Rank.
func (s Search) Only(rows []int32) Search {
	all := s.A
	s.A, s.Rank = Rows{}, nil
	for _, row := range rows {
		s.A.RA, s.A.Dec, s.A.Numbers = append(s.A.RA, all.RA[row]), append(s.A.Dec, all.Dec[row]), append(s.A.Numbers, all.Numbers[row])
		if all.Reach != nil {
			s.A.Reach = append(s.A.Reach, all.Reach[row])
		}
	}
	if score := s.Score; score != nil {
		s.Score = func(a, b int32) (healpix.Angle, float64, bool) { return score(rows[a], b) }
	}
	if test := s.Test; test != nil {
		var among []int32
		s.Test = func(p Pairs, passes []bool) {
			among = among[:0]
			for _, a := range p.A {
				among = append(among, rows[a])
			}
			test(Pairs{among, p.B, p.Sep, p.Score}, passes)
		}
	}
	return s
}
