package find

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/skybeam-project/skybeam/internal/engine/pack"
	"github.com/skybeam-project/skybeam/internal/match/bayes"
	"github.com/skybeam-project/skybeam/internal/match/kernel"
	"github.com/skybeam-project/skybeam/internal/match/rule"
)

// likeliest is the modes All and Best1 where the choice Weighs: a row's tuples are ranked by their probability.
type likeliest struct{ Mode }

// Chance is the probabilities of a tuple: that its row has any counterpart, and that this is the one if so. Place is its rank.
type Chance struct {
	Any, Share float32
	Place      int32
}

func (likeliest) Choose(b *Block, into Result) error {
	most, t := math.MaxInt, &b.tuples
	if b.Traits().LimitsA {
		most = b.Neighbours
	}
	pass := func() error {
		defer t.reset(len(b.Inputs) - 1)
		return into.AddTuples(t)
	}
	return into.Join(func(_ pack.Range, a *rule.Rows) error {
		t.reset(len(b.Inputs) - 1)
		rows := make([]int32, a.Len())
		for row := range rows {
			rows[row] = int32(row)
		}
		var matched [bayes.MaxCatalogs]int64
		err := b.EachSource(a, rows, func(row int32, s *bayes.Source) error {
			tuples, sum := b.weigher.Weigh(s, b.Model)
			for place := range min(len(tuples), most) {
				t.addWeighed(row, s, &tuples[place], Chance{float32(sum / (1 + sum)), float32(tuples[place].Weight / max(sum, 1e-300)), int32(place)})
			}
			for other := 0; other < len(t.Others) && len(tuples) > 0; other++ {
				matched[other+1] += int64(tuples[0].Pattern >> other & 1)
			}
			if len(t.A) < objectsAtOnce {
				return nil
			}
			return pass()
		})
		if err != nil {
			return err
		}
		for catalogue := 1; catalogue < len(b.Inputs); catalogue++ {
			b.Tally.Count(MatchedBy.Of(catalogue), matched[catalogue])
		}
		return pass()
	})
}

func (t *Tuples) addWeighed(row int32, s *bayes.Source, tuple *bayes.Tuple, chance Chance) {
	t.A, t.Chances = append(t.A, row), append(t.Chances, chance)
	for other := range t.Others {
		partner := kernel.Partner{Row: kernel.None}
		if member := tuple.Members[other]; member != bayes.Absent {
			c := &s.Candidates[member]
			partner = kernel.Partner{Row: c.Row, Sep: c.Sep, Score: c.Score}
		}
		t.Others[other].add(&partner)
	}
}

// gathered is the candidates of some rows: in the order in which they were found, with the place of each one's row, and then by row.
type gathered struct {
	found, sorted []bayes.Candidate
	of, ends      []int32
}

var errTooManyCandidates = errors.New("a row has too many candidates to weigh in memory; use smaller errors, or limit the radius")

// EachSource visits some rows of the first catalogue's loaded window, each with all its candidates, which the next visit may overwrite.
// It takes as many rows at once as the memory allows.
func (b *Block) EachSource(a *rule.Rows, rows []int32, visit func(row int32, s *bayes.Source) error) error {
	for step := len(rows); len(rows) > 0; {
		some := rows[:min(step, len(rows))]
		err := b.gather(a, some)
		if errors.Is(err, errTooManyCandidates) && step > 1 {
			step = (len(some) + 3) / 4
			continue
		}
		for i := 0; i < len(some) && err == nil; i++ {
			err = cmp.Or(b.work.Err(), visit(some[i], b.sourceOf(a, some[i], b.gathered.sorted[b.gathered.ends[i]:b.gathered.ends[i+1]])))
		}
		if err != nil {
			return err
		}
		rows = rows[len(some):]
	}
	return nil
}

func (b *Block) sourceOf(a *rule.Rows, row int32, candidates []bayes.Candidate) *bayes.Source {
	slices.SortFunc(candidates, func(x, y bayes.Candidate) int { return cmp.Or(x.Other-y.Other, cmp.Compare(x.Number, y.Number)) })
	b.source = bayes.Source{Number: a.Numbers[row], Error: a.OwnError(row), Candidates: candidates}
	for other, d := range b.Densities {
		density, covered := d.At(a.At(int(row)))
		b.source.Densities[other] = density
		if covered {
			b.source.Covered |= 1 << other
		}
	}
	return &b.source
}

// IsCovered reports whether a row of the first catalogue lies in the footprint of any other.
func (b *Block) IsCovered(a *rule.Rows, row int32) bool {
	return slices.ContainsFunc(b.Densities, func(d *bayes.Density) bool {
		_, covered := d.At(a.At(int(row)))
		return covered
	})
}

func (b *Block) gather(a *rule.Rows, rows []int32) error {
	const candidateBytes, least = 2*104 + 4, 8 << 10
	g, most := &b.gathered, max(int(b.WindowBytes/candidateBytes), least)
	g.found, g.of, g.ends = g.found[:0], g.of[:0], append(g.ends[:0], make([]int32, len(rows)+2)...)
	for catalogue := 1; catalogue < len(b.Inputs); catalogue++ {
		err := b.EachWindow(catalogue, func(window pack.Range, other *rule.Rows) error {
			return b.kernel.All(b.search(a, other).Only(rows), func(p kernel.Pairs) error {
				if len(g.found)+len(p.A) > most {
					return errTooManyCandidates
				}
				for i, at := range p.A {
					c := b.Rule.Candidate(a, rows[at], other, p.B[i], p.Sep[i])
					c.Row, c.Score = window.Start+int64(p.B[i]), p.Score[i]
					g.found, g.of = append(g.found, c), append(g.of, at)
					g.ends[at+2]++
				}
				return nil
			})
		})
		if err != nil {
			return err
		}
	}
	// A counting sort, after which a row's candidates run from its entry in ends to the next.
	for at := range rows {
		g.ends[at+2] += g.ends[at+1]
	}
	g.sorted = slices.Grow(g.sorted[:0], len(g.found))[:len(g.found)]
	for i, at := range g.of {
		g.sorted[g.ends[at+1]] = g.found[i]
		g.ends[at+1]++
	}
	return nil
}
