package bayes

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

// Fit is what is learnt of the sources that some catalogues cover.
type Fit struct {
	// Covered is those catalogues, and Sources how many of the sample they all cover.
	Covered Pattern
	Sources int
	// Completeness is the share of the sources that have a counterpart.
	Completeness float64
	// Shares has, for each pattern, the share of its first catalogue's rows whose objects have that pattern.
	Shares [patterns]float64
	// Odds is what the weight of a tuple of each pattern is multiplied by, beside the priors.
	Odds   [patterns]float64
	Priors []Prior
}

// Prior says how much more often than other rows a counterpart has each value of a column.
type Prior struct {
	// Value is its place among those of its catalogue's candidates.
	Other, Value int
	// Edges has the least value of each bin but the first. Ratios has one more bin, for missing values.
	Edges  []float32
	Ratios []float64
}

func (p *Prior) binOf(c *Candidate) int {
	value := c.Values[p.Value]
	if value != value {
		return len(p.Edges) + 1
	}
	bin, isEdge := slices.BinarySearch(p.Edges, value)
	if isEdge {
		bin++
	}
	return bin
}

// beyond returns the odds of a source's counterpart being no candidate, against its having none, given the share of counterparts that are cut off.
func (f *Fit) beyond(cutOff float64) float64 { return cutOff * f.Completeness / (1 - f.Completeness) }

// learn makes the fit under which the sample is most likely, by expectation-maximisation. priors has how many each other catalogue has.
//
// The candidates that are no counterparts are a fair sample of the objects around the sources. The priors are
// fitted to the counterparts against those, and all together, so that two which say the same are not counted twice.
func (l *learner) learn(priors []int) Fit {
	for pattern := Pattern(1); pattern <= l.Covered; pattern++ {
		if l.Covered.has(pattern) {
			l.patterns = append(l.patterns, pattern)
		}
	}
	l.Sources = len(l.sample)
	l.limit()
	l.learnShares()
	l.listGuesses()
	l.settle()
	// Bins are cut by where the counterparts seem to be, which is known much better the second time.
	for round := 0; round < 2 && slices.Max(priors) > 0; round++ {
		l.Priors, l.bins = nil, nil
		for other, n := range priors {
			for value := 0; value < n && l.Covered.has(1<<other); value++ {
				l.addPrior(Prior{Other: other, Value: value})
			}
		}
		l.resetFactors()
		l.settle()
	}
	l.Priors = append(l.Priors, l.inherited...)
	return l.Fit
}

type learner struct {
	Fit
	sample []Source
	given  float64 // the completeness, unless it is 0
	cutoff *Cutoff
	// inherited is priors from a larger sample, which the fit's own only correct.
	inherited []Prior

	patterns []Pattern // those in use
	cutOff   []float64 // for each source, the share of counterparts that would be no candidates
	guesses  []guess
	ends     []int     // of each source's guesses
	bins     [][]uint8 // of each guess, for each prior
	taken    []float64 // for each candidate of one source, the probability that it is in the counterpart
}

// guess is a tuple of the sample.
type guess struct {
	members [others]int32
	pattern Pattern
	// position is its weight without the model's odds, and factor the product of its priors' ratios.
	position, factor float64
	// seen is how much it counts among the objects of the sky.
	seen float64
	// chance is the probability that it is the counterpart. field is its share, as an unrelated object, of its first catalogue's rows.
	chance, field float64
}

const noBin = math.MaxUint8

// limit halves a sample that has too many tuples, as it does where the errors of several catalogues are large.
func (l *learner) limit() {
	const mostTuples = 256 << 10
	for pattern := range l.Shares {
		l.Shares[pattern] = 2 / float64(len(l.patterns)+1)
	}
	var w Weigher
	var byZeros [65]int // the tuples of the sources whose keys have so many leading zeros
	all, zeros := 0, 0
	for i := 0; i < len(l.sample) && len(l.patterns) > 1; i++ {
		if own := bits.LeadingZeros64(l.sample[i].Key); own >= zeros {
			n := len(w.list(&l.sample[i], &l.Shares))
			byZeros[own], all = byZeros[own]+n, all+n
		}
		for ; all > mostTuples; zeros++ {
			all -= byZeros[zeros]
		}
	}
	if zeros > 0 {
		l.sample = slices.DeleteFunc(slices.Clone(l.sample), func(s Source) bool { return bits.LeadingZeros64(s.Key) < zeros })
	}
}

func (l *learner) learnShares() {
	var w Weigher
	for round := 0; round < 8 && len(l.patterns) > 1; round++ {
		var objects [patterns]float64
		var rows [others]float64
		for i := range l.sample {
			for _, t := range w.list(&l.sample[i], &l.Shares) {
				objects[t.Pattern] += t.whole
			}
			for _, c := range l.sample[i].Candidates {
				rows[c.Other]++
			}
		}
		for _, pattern := range l.patterns {
			l.Shares[pattern] = (objects[pattern] + 1) / (rows[pattern.first()] + 2)
		}
	}
}

func (l *learner) listGuesses() {
	var sizes [others][]float64
	for i := range l.sample {
		for _, c := range l.sample[i].Candidates {
			sizes[c.Other] = append(sizes[c.Other], c.Error.size())
		}
	}
	for _, of := range sizes {
		slices.Sort(of)
	}
	var w Weigher
	for i := range l.sample {
		s := &l.sample[i]
		for _, t := range w.list(s, &l.Shares) {
			// A row with a larger error is a candidate from further away, and so too often.
			first := t.Pattern.first()
			usual, own := s.Error.size()+sizes[first][len(sizes[first])/2], s.Error.size()+s.Candidates[t.Members[first]].Error.size()
			l.guesses = append(l.guesses, guess{members: t.Members, pattern: t.Pattern, position: t.whole * t.ratio, seen: t.whole * min((usual+1e-12)/(own+1e-12), 10)})
		}
		l.ends, l.cutOff = append(l.ends, len(l.guesses)), append(l.cutOff, l.cutoff.Share(s.Error))
	}
	for pattern := range l.Odds {
		l.Odds[pattern] = 1
	}
	l.resetFactors()
}

func (l *learner) resetFactors() {
	for at := range l.guesses {
		l.guesses[at].factor = 1
	}
	for _, p := range l.inherited {
		l.eachWith(p.Other, func(at int, c *Candidate) { l.guesses[at].factor *= p.Ratios[p.binOf(c)] })
	}
}

// settle repeats the two steps until the completeness and the priors stand still.
func (l *learner) settle() {
	const mostRounds, stillCompleteness, stillRatio = 200, 1e-5, 3e-3
	for range mostRounds {
		before, odds := l.Completeness, l.Odds
		counterparts, unseen := l.expect()
		change := 0.0
		for i := range l.Priors {
			change = max(change, l.fitPrior(i, &counterparts))
		}
		l.fitOdds(&counterparts, unseen)
		for _, pattern := range l.patterns {
			change = max(change, math.Abs(l.Odds[pattern]/odds[pattern]-1))
		}
		if math.Abs(l.Completeness-before) < stillCompleteness && change < stillRatio {
			return
		}
	}
}

// expect sets each guess's chance and field, and returns the expected counterparts of each pattern, and those that are no candidates.
func (l *learner) expect() (counterparts [patterns]float64, unseen float64) {
	// Counterparts are rows of the catalogues too. Counting a few as unrelated keeps a ratio finite where no other row is seen.
	spare, start := min(5/float64(len(l.sample)), 1), 0
	var rows [others]float64
	for i, end := range l.ends {
		beyond := l.beyond(l.cutOff[i])
		own, sum := l.guesses[start:end], 1+beyond
		start, l.taken = end, append(l.taken[:0], make([]float64, len(l.sample[i].Candidates))...)
		for at := range own {
			own[at].chance = l.Odds[own[at].pattern] * own[at].factor * own[at].position
			sum += own[at].chance
		}
		unseen += beyond / sum
		for at := range own {
			g := &own[at]
			g.chance /= sum
			counterparts[g.pattern] += g.chance
			for _, member := range g.members {
				if member != Absent {
					l.taken[member] += g.chance
				}
			}
		}
		for at := range own {
			g := &own[at]
			g.field = g.seen * (max(1-l.taken[g.members[g.pattern.first()]], 0) + spare)
			for other, member := range g.members {
				if member != Absent {
					rows[other] += g.field
				}
			}
		}
	}
	for at := range l.guesses {
		l.guesses[at].field /= rows[l.guesses[at].pattern.first()]
	}
	return counterparts, unseen
}

// favoured returns, for each pattern, the sum over its unrelated objects of the priors' factors.
func (l *learner) favoured() (sums [patterns]float64) {
	for at := range l.guesses {
		g := &l.guesses[at]
		sums[g.pattern] += g.field * g.factor
	}
	for pattern, sum := range sums {
		if !(sum > 1e-12) {
			sums[pattern] = l.Shares[pattern]
		}
	}
	return sums
}

func (l *learner) fitOdds(counterparts *[patterns]float64, unseen float64) {
	// One source each way keeps a small catalogue from certainty.
	with, favoured := 1.0, l.favoured()
	for _, n := range counterparts {
		with += n
	}
	l.Completeness = cmp.Or(l.given, (with+unseen)/float64(len(l.sample)+2))
	for _, pattern := range l.patterns {
		share := (counterparts[pattern] + 1/float64(len(l.patterns))) / with
		l.Odds[pattern] = l.Completeness / (1 - l.Completeness) * share / favoured[pattern]
	}
}

// fitPrior makes a prior expect in each bin as many counterparts as are there. It returns the greatest change of a ratio that matters.
func (l *learner) fitPrior(i int, counterparts *[patterns]float64) (change float64) {
	const doubt = 0.3 // counterparts added to each side, which draw the ratio of an empty bin to 1
	ratios, bins, favoured := l.Priors[i].Ratios, l.bins[i], l.favoured()
	var found, expected, steps [noBin + 1]float64
	for at := range l.guesses {
		g := &l.guesses[at]
		found[bins[at]] += g.chance
		expected[bins[at]] += counterparts[g.pattern] * g.field * g.factor / favoured[g.pattern]
	}
	steps[noBin] = 1
	for bin, old := range ratios {
		ratios[bin] = (found[bin] + doubt) / (expected[bin]/old + doubt)
		steps[bin] = ratios[bin] / old
		change = max(change, math.Abs(steps[bin]-1)*min(found[bin], 1))
	}
	for at := range l.guesses {
		l.guesses[at].factor *= steps[bins[at]]
	}
	return change
}

// addPrior cuts a column's values into bins that each have as much of the likely counterparts and of the other candidates together.
func (l *learner) addPrior(p Prior) {
	type valued struct {
		value  float32
		chance float64
	}
	var values []valued
	var counterparts float64
	l.eachWith(p.Other, func(at int, c *Candidate) {
		if value := c.Values[p.Value]; value == value {
			values, counterparts = append(values, valued{value, l.guesses[at].chance}), counterparts+l.guesses[at].chance
		}
	})
	slices.SortStableFunc(values, func(a, b valued) int { return cmp.Compare(a.value, b.value) })
	bins, below, next := math.Round(min(max(math.Sqrt(counterparts)/2.5, 1), 32)), 0.0, 1.0
	for i, v := range values {
		if below*bins >= next && next < bins && v.value > values[i-1].value {
			p.Edges, next = append(p.Edges, v.value), math.Floor(below*bins)+1
		}
		below += 0.9*v.chance/counterparts + 0.1/float64(len(values))
	}
	p.Ratios = slices.Repeat([]float64{1}, len(p.Edges)+2)
	of := slices.Repeat([]uint8{noBin}, len(l.guesses))
	l.eachWith(p.Other, func(at int, c *Candidate) { of[at] = uint8(p.binOf(c)) })
	l.Priors, l.bins = append(l.Priors, p), append(l.bins, of)
}

// eachWith visits the guesses that have a member from a catalogue.
func (l *learner) eachWith(other int, visit func(at int, member *Candidate)) {
	at := 0
	for i, end := range l.ends {
		for ; at < end; at++ {
			if member := l.guesses[at].members[other]; member != Absent {
				visit(at, &l.sample[i].Candidates[member])
			}
		}
	}
}
