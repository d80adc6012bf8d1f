package bayes

import (
	"cmp"
	"math/bits"
	"slices"
)

// An unrelated galaxy is in the optical and the infrared catalogue too, so that two candidates agree is no sign that they belong
// to the source. The candidates are therefore first put together among themselves: each tuple gets the probability that its rows
// are one object, and all of that object's rows. The source is then compared with such objects, as it is with the rows of one catalogue.

// Tuple is at most one candidate from each other catalogue, which together may be a source's counterpart.
type Tuple struct {
	// Members has places among the source's candidates, or Absent.
	Members [others]int32
	Pattern Pattern
	// Weight is the odds of the tuple against no tuple being the counterpart.
	Weight float64

	place Place
	// bond is the odds of its rows being one object against each being alone, and whole the probability that they are a whole one.
	bond, whole float64
	// ratio is the density of the source's offset from it, over that of the rows of its first catalogue.
	ratio float64
}

// Absent is the member from a catalogue that does not see the object.
const Absent = -1

const (
	// Rows further apart than this, as a squared Mahalanobis distance, are not one object: chance gives it once in three million.
	mostSquared = 30
	leastBond   = 1e-5
	// mostPartners is how many rows of one catalogue a tuple may be joined to, which bounds the tuples of a pile of rows.
	mostPartners = 6
	// mostTogether is how many rows may be weighed in all their arrangements.
	mostTogether = 10
)

// Weigher holds working memory, for one goroutine.
type Weigher struct {
	tuples []Tuple
	bonded []int32 // the tuples of several rows, strongest first
	// Each candidate is in a cluster, which is named by its lowest candidate and has a bit for each.
	cluster  []int32
	clusters []cluster
	sums     []float64
}

type cluster struct {
	members []int32
	tuples  []int32
}

// list returns a source's tuples, without their weights. They start with those of each candidate alone.
func (w *Weigher) list(s *Source, shares *[patterns]float64) []Tuple {
	w.tuples = w.tuples[:0]
	for i := range s.Candidates {
		c := &s.Candidates[i]
		t := Tuple{Members: [others]int32{Absent, Absent, Absent}, Pattern: 1 << c.Other, place: c.Place, bond: 1, whole: 1}
		t.Members[c.Other] = int32(i)
		w.tuples = append(w.tuples, t)
	}
	for at := 0; at < len(w.tuples); at++ { //nolint:intrange // the tuples that it adds are extended in turn
		w.extend(s, shares, w.tuples[at])
	}
	if len(w.tuples) > len(s.Candidates) {
		w.arrange(len(s.Candidates))
	}
	for i := range w.tuples {
		t := &w.tuples[i]
		squared, _, determinant := t.place.compare(&Place{Error: s.Error})
		t.ratio = Ratio(gaussian(squared, determinant), s.Densities[t.Pattern.first()])
	}
	return w.tuples
}

// extend adds the tuples that have t's members and one from a later catalogue: of each, those with the strongest bonds.
func (w *Weigher) extend(s *Source, shares *[patterns]float64, t Tuple) {
	start := len(w.tuples) // of those with a row of the same catalogue
	for i := len(s.Candidates) - 1; i >= 0 && Pattern(1)<<s.Candidates[i].Other > t.Pattern; i-- {
		c := &s.Candidates[i]
		if i+1 < len(s.Candidates) && c.Other != s.Candidates[i+1].Other {
			start = len(w.tuples)
		}
		squared, sum, determinant := t.place.compare(&c.Place)
		if !(squared <= mostSquared) {
			continue
		}
		alone, at := Pattern(1)<<c.Other, len(w.tuples)
		bond := t.bond * shares[t.Pattern|alone] / (shares[t.Pattern] * shares[alone]) * gaussian(squared, determinant) / s.Densities[c.Other]
		if at-start < mostPartners {
			w.tuples = append(w.tuples, t)
		} else {
			at = start + weakest(w.tuples[start:])
			if bond < w.tuples[at].bond {
				continue
			}
		}
		more := &w.tuples[at]
		more.Members[c.Other], more.Pattern, more.place, more.bond = int32(i), t.Pattern|alone, t.place.with(&c.Place, sum, determinant), bond
	}
}

func weakest(tuples []Tuple) (at int) {
	for i := range tuples {
		if tuples[i].bond < tuples[at].bond {
			at = i
		}
	}
	return at
}

// arrange sets how likely each tuple is to be whole. That is exact within clusters of the strongest bonds. A bond that
// would make a cluster too large is weighed as if it changed nothing else.
func (w *Weigher) arrange(candidates int) {
	w.bonded, w.cluster = w.bonded[:0], w.cluster[:0]
	for at := candidates; at < len(w.tuples); at++ {
		w.bonded = append(w.bonded, int32(at))
	}
	slices.SortFunc(w.bonded, func(a, b int32) int {
		return cmp.Or(cmp.Compare(w.tuples[b].bond, w.tuples[a].bond), cmp.Compare(a, b))
	})
	for i := range int32(candidates) {
		if int(i) == len(w.clusters) {
			w.clusters = append(w.clusters, cluster{})
		}
		c := &w.clusters[i]
		w.cluster, c.members, c.tuples = append(w.cluster, i), append(c.members[:0], i), c.tuples[:0]
	}
	loose := w.bonded[:0]
	for _, at := range w.bonded {
		if !w.join(at) {
			loose = append(loose, at)
		}
	}
	for i := range candidates {
		if c := &w.clusters[i]; len(c.tuples) > 0 {
			w.sumOver(c)
		}
	}
	for _, at := range loose {
		t := &w.tuples[at]
		odds := t.bond
		for _, member := range t.Members {
			if member != Absent {
				odds *= w.tuples[member].whole
			}
		}
		t.whole = odds / (1 + odds)
	}
}

// join makes one cluster of those of a tuple's members, unless the bond is too weak or the cluster would be too large.
func (w *Weigher) join(tuple int32) bool {
	names, size := make([]int32, 0, others), 0
	for _, member := range w.tuples[tuple].Members {
		if member != Absent && !slices.Contains(names, w.cluster[member]) {
			names, size = append(names, w.cluster[member]), size+len(w.clusters[w.cluster[member]].members)
		}
	}
	if size > mostTogether || w.tuples[tuple].bond < leastBond {
		return false
	}
	slices.Sort(names)
	into := &w.clusters[names[0]]
	for _, name := range names[1:] {
		from := &w.clusters[name]
		for _, member := range from.members {
			w.cluster[member] = names[0]
		}
		into.members, into.tuples = append(into.members, from.members...), append(into.tuples, from.tuples...)
		from.members, from.tuples = from.members[:0], from.tuples[:0]
	}
	into.tuples = append(into.tuples, tuple)
	return true
}

// sumOver sums, for each set of a cluster's rows, the odds of all the ways to arrange that set in objects.
func (w *Weigher) sumOver(c *cluster) {
	sets := make([]uint, 0, 64)
	for _, at := range c.tuples {
		var set uint
		for _, member := range w.tuples[at].Members {
			if member != Absent {
				set |= 1 << slices.Index(c.members, member)
			}
		}
		sets = append(sets, set)
	}
	all := uint(1)<<len(c.members) - 1
	w.sums = append(w.sums[:0], 1)
	for set := uint(1); set <= all; set++ {
		lowest := uint(1) << bits.TrailingZeros(set) // it is alone, or in one of the tuples
		sum := w.sums[set^lowest]
		for i, of := range sets {
			if of&lowest != 0 && of&^set == 0 {
				sum += w.tuples[c.tuples[i]].bond * w.sums[set^of]
			}
		}
		w.sums = append(w.sums, sum)
	}
	for i, member := range c.members {
		w.tuples[member].whole = w.sums[all^1<<i] / w.sums[all]
	}
	for i, at := range c.tuples {
		w.tuples[at].whole = w.tuples[at].bond * w.sums[all^sets[i]] / w.sums[all]
	}
}

// Weigh returns a source's tuples, the likeliest first, and the sum of their weights. The next call reuses them.
func (w *Weigher) Weigh(s *Source, m *Model) (tuples []Tuple, sum float64) {
	if len(s.Candidates) == 0 {
		return nil, 0
	}
	catalogues := s.Covered
	for i := range s.Candidates {
		catalogues |= 1 << s.Candidates[i].Other
	}
	f := m.fitFor(catalogues)
	tuples = w.list(s, &f.Shares)
	none := 1 + f.beyond(m.Cutoff.Share(s.Error))
	for i := range tuples {
		t := &tuples[i]
		t.Weight = f.Odds[t.Pattern] * t.whole * t.ratio / none
		for p := range f.Priors {
			if prior := &f.Priors[p]; t.Members[prior.Other] != Absent {
				t.Weight *= prior.Ratios[prior.binOf(&s.Candidates[t.Members[prior.Other]])]
			}
		}
		sum += t.Weight
	}
	slices.SortFunc(tuples, func(a, b Tuple) int {
		if a.Weight != b.Weight {
			return cmp.Compare(b.Weight, a.Weight)
		}
		return slices.Compare(a.Members[:], b.Members[:])
	})
	return tuples, sum
}
