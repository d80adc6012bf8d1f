package rule

import (
	"math"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/match/kernel"
	"github.com/skybeam-project/skybeam/internal/table/where"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Searcher makes the searches of a rule. They share its memory, so it is for one goroutine.
type Searcher struct {
	rule     *Rule
	compiled map[*Pairwise]*where.OfPairs
	ofPairs  schema.Batch // one column
	counting []int32
	err      error
}

// Err returns why a search has given pairs that must not be used, if one has.
func (s *Searcher) Err() error { return s.err }

// NewSearcher returns a searcher.
func (r *Rule) NewSearcher() *Searcher {
	return &Searcher{rule: r, compiled: map[*Pairwise]*where.OfPairs{}, ofPairs: schema.Batch{{Width: 8}}}
}

// Search returns the search for pairs of a and b.
func (s *Searcher) Search(a, b *Rows) kernel.Search {
	search, terms := kernel.Search{A: a.Rows, B: b.Rows, Radius: s.rule.Radius}, &s.rule.Catalogues[b.Catalogue]
	if s.rule.Varies() {
		search.Score = s.rule.scorer(a, b)
	}
	if terms.Where != nil {
		search.Test = func(p kernel.Pairs, passes []bool) {
			for i, value := range s.evaluate(terms.Where, a, b, p) {
				passes[i] = value == 1
			}
		}
	}
	if terms.Score != nil {
		search.Rank = func(p kernel.Pairs) {
			for i, value := range s.evaluate(terms.Score, a, b, p) {
				if math.IsNaN(value) {
					value = NoScore
				}
				p.Score[i] = value
			}
			if len(p.A) > 0 && s.compiled[terms.Score].Rounded() {
				s.err = roundingError(option.Score, terms.Score.Text)
			}
		}
	}
	return search
}

// NoScore is that of a pair whose expression is null. It ranks last.
var NoScore = math.Inf(1)

func (s *Searcher) evaluate(e *Pairwise, a, b *Rows, p kernel.Pairs) []float64 {
	if len(p.A) == 0 {
		return nil
	}
	if s.compiled[e] == nil {
		s.compiled[e], _ = e.compile() // the Builder has checked it
	}
	return s.compiled[e].Evaluate(len(p.A), func(place int) (schema.Batch, []int32) {
		from := e.Sources[place]
		switch from.Side {
		case sideA:
			return from.Of(a), p.A
		case sideB:
			return from.Of(b), p.B
		}
		s.ofPairs.Reset()
		for i, values := 0, schema.Extend[float64](&s.ofPairs[0], len(p.A)); i < len(values); i++ {
			switch from.Side {
			case sepArcsec:
				values[i] = p.Sep[i].Arcsec()
			case sepKpc:
				values[i] = p.Sep[i].Degrees() * KpcPerDegree(a, p.A[i], b, p.B[i])
			default:
				values[i] = p.Score[i]
			}
		}
		for len(s.counting) < len(p.A) {
			s.counting = append(s.counting, int32(len(s.counting)))
		}
		return s.ofPairs, s.counting[:len(p.A)]
	})
}

// scorer returns the kernel's Score for a rule that Varies.
func (r *Rule) scorer(a, b *Rows) func(i, j int32) (healpix.Angle, float64, bool) {
	hasErrors, hasRadii := r.HasErrors(), r.HasRadii()
	return func(i, j int32) (healpix.Angle, float64, bool) {
		p, q := a.Meeting(i, b, j), b.Meeting(j, a, i)
		sep, ok := healpix.Separation(p, q), true
		if r.Radius > 0 {
			sep, ok = kernel.Within(sep, r.Radius)
		}
		if ok && r.RadiusKpc > 0 {
			sep, ok = kernel.Within(sep, healpix.Angle(r.RadiusKpc/KpcPerDegree(a, i, b, j)))
		}
		if ok && hasRadii {
			sep, ok = kernel.Within(sep, a.radius(i)+b.radius(j))
		}
		if !ok || !hasErrors || sep == 0 {
			return sep, sep.Degrees(), ok
		}
		unit := r.combinedError(a, i, p, b, j, q)
		if r.Sigma == 0 {
			sep, ok = kernel.Within(sep, unit)
			return sep, float64(sep / unit), ok
		}
		distance := float64(sep / unit)
		return sep, distance, distance <= r.Sigma
	}
}
