package bayes

import (
	"cmp"
	"slices"
)

// Model is what is learnt of the catalogues from a sample of the sources.
type Model struct {
	// Completeness is the share of the sources that have a counterpart, of those that any catalogue covers. Sources is how many of them were sampled.
	Completeness float64
	Sources      int
	Cutoff       Cutoff
	// Fits has one for each set of catalogues that alone cover some sources. The last is for all the catalogues.
	Fits []Fit
}

// Learn returns the model of a sample of sources that are each covered by some catalogue. priors has how many
// each other catalogue has. A completeness that is not 0 is kept.
func Learn(sample []Source, priors []int, completeness float64, limits Limits) *Model {
	m, all := &Model{Sources: len(sample), Cutoff: newCutoff(limits, sample)}, Pattern(1)<<len(priors)-1
	var counts [patterns]int
	for i := range sample {
		counts[sample[i].Covered]++
	}
	for covered := Pattern(1); covered <= all; covered++ {
		// The ragged edge of a field is not worth the time of a fit.
		if covered == all || counts[covered]*200 > counts[all] {
			l := learner{Fit: Fit{Covered: covered}, sample: seenBy(covered, sample), given: completeness, cutoff: &m.Cutoff}
			l.inherited = m.priorsFor(covered, len(l.sample))
			m.Fits = append(m.Fits, l.learn(priors))
		}
	}
	m.Completeness = m.fitFor(all).Completeness
	if len(m.Fits) > 1 {
		var sum float64
		for covered, count := range counts[:all+1] {
			sum += float64(count) * m.fitFor(Pattern(covered)).Completeness
		}
		m.Completeness = cmp.Or(completeness, sum/float64(len(sample)))
	}
	return m
}

// seenBy returns the sources that some catalogues all cover, with the candidates of those alone.
func seenBy(catalogues Pattern, sample []Source) (seen []Source) {
	isOfAnother := func(c Candidate) bool { return !catalogues.has(1 << c.Other) }
	for _, s := range sample {
		if !s.Covered.has(catalogues) {
			continue
		}
		if slices.ContainsFunc(s.Candidates, isOfAnother) {
			s.Candidates = slices.DeleteFunc(slices.Clone(s.Candidates), isOfAnother)
		}
		seen = append(seen, s)
	}
	return seen
}

// priorsFor returns those that a fit to so many sources starts from: the priors of some of its catalogues, if these cover far more.
func (m *Model) priorsFor(catalogues Pattern, sources int) (priors []Prior) {
	most := 3 * sources
	for _, f := range m.Fits {
		if catalogues.has(f.Covered) && f.Sources > most && len(f.Priors) > 0 {
			priors, most = f.Priors, f.Sources
		}
	}
	return priors
}

// fitFor returns the fit for some catalogues or, if there is none, for more of them.
func (m *Model) fitFor(catalogues Pattern) *Fit {
	return &m.Fits[slices.IndexFunc(m.Fits, func(f Fit) bool { return f.Covered.has(catalogues) })]
}
