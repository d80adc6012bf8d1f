package join

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/skybeam-project/skybeam/internal/engine/pack"
	"github.com/skybeam-project/skybeam/internal/match/bayes"
	"github.com/skybeam-project/skybeam/internal/match/diagnosis"
	"github.com/skybeam-project/skybeam/internal/match/find"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/match/rule"
)

// Evidence is the sample of the first catalogue's rows that a model is learnt from. It does not depend on the order in which they come.
type Evidence struct {
	Sources  []bayes.Source
	Halvings diagnosis.Halvings

	candidates int
}

// The most that the sample holds.
const (
	mostSources    = 32 << 10
	mostCandidates = 96 << 10
)

// NewEvidence returns an empty sample.
func NewEvidence(k *plan.Known) *Evidence {
	return &Evidence{Halvings: diagnosis.Halvings(bits.Len64(uint64(k.Census.Matchable[0] / mostSources)))}
}

// Add samples a block's rows. It leaves out those that no other catalogue covers, which say nothing of their depths.
func (e *Evidence) Add(b *find.Block) error {
	return b.EachWindow(0, func(_ pack.Range, a *rule.Rows) error {
		rows := slices.DeleteFunc(e.Halvings.AppendTaken(nil, a.Points), func(row int32) bool { return !b.IsCovered(a, row) })
		return b.EachSource(a, rows, func(row int32, s *bayes.Source) error {
			kept := *s
			kept.Key, kept.Candidates = uint64(diagnosis.KeyOf(a.At(int(row)))), slices.Clone(s.Candidates)
			e.add(kept)
			return nil
		})
	})
}

func (e *Evidence) add(s bayes.Source) {
	if e.Halvings.Takes(diagnosis.Key(s.Key)) {
		e.Sources, e.candidates = append(e.Sources, s), e.candidates+len(s.Candidates)
	}
	for e.candidates > mostCandidates {
		e.refill(e.Halvings+1, e.Sources)
	}
}

func (e *Evidence) refill(h diagnosis.Halvings, sources []bayes.Source) {
	*e = Evidence{Halvings: h}
	for _, s := range sources {
		e.add(s)
	}
}

// Merge takes in a lane's sample, which may be nil. A row that was sampled twice, in a block that was retried, counts once.
func (e *Evidence) Merge(lane *Evidence) {
	if lane == nil {
		return
	}
	all := slices.Concat(e.Sources, lane.Sources)
	slices.SortFunc(all, func(a, b bayes.Source) int { return cmp.Compare(a.Number, b.Number) })
	e.refill(max(e.Halvings, lane.Halvings), slices.CompactFunc(all, func(a, b bayes.Source) bool { return a.Number == b.Number }))
}

// Learn returns the model of a sample that has been merged.
func (e *Evidence) Learn(p *plan.Plan) *bayes.Model {
	var priors []int
	for _, terms := range p.Rule.Catalogues[1:] {
		priors = append(priors, len(terms.Priors))
	}
	var limits bayes.Limits
	if p.CutsOff {
		limits = bayes.Limits{Sigma: p.Rule.Sigma, Radius: p.Rule.Radius.Arcsec()}
	}
	return bayes.Learn(e.Sources, priors, p.Completeness, limits)
}
