package brute

import (
	"cmp"
	"math"
	"slices"
)

// Object has a row of each catalogue, or Absent.
type Object struct {
	Rows    []int
	Crowded bool
}

// Merge puts the rows of catalogues in objects. It takes the pairs by rising score, and joins the objects of the two rows
// unless they share a catalogue. No two pairs may tie. The objects come in the order of their first rows.
func Merge(catalogues [][]Star, rule Rule) (objects []Object) {
	var starts []int
	for c, stars := range catalogues {
		starts = append(starts, len(objects))
		for row := range stars {
			objects = append(objects, Object{Rows: slices.Repeat([]int{Absent}, len(catalogues))})
			objects[len(objects)-1].Rows[c] = row
		}
	}
	var pairs []Pair
	for j := range catalogues {
		for i := range j {
			for _, p := range Pairs(catalogues[i], catalogues[j], rule, false) {
				a, b := starts[i]+p.A, starts[j]+p.B
				pairs = append(pairs, Pair{a, b, p.Sep, p.Score}, Pair{b, a, p.Sep, p.Score})
			}
		}
	}
	slices.SortStableFunc(pairs, func(p, q Pair) int { return cmp.Compare(p.Score, q.Score) })
	groups, in, crowded := Groups(pairs, len(objects)), Groups(nil, len(objects)), map[int]bool{}
	for _, p := range pairs {
		into, from := min(in[p.A], in[p.B]), max(in[p.A], in[p.B])
		if into == from {
			continue
		} else if objects[into].shares(objects[from]) {
			crowded[groups[into]] = true
			continue
		}
		for c, row := range objects[from].Rows {
			if row != Absent {
				objects[into].Rows[c], in[starts[c]+row] = row, into
			}
		}
		objects[from].Rows = nil
	}
	for i := range objects {
		objects[i].Crowded = crowded[groups[i]]
	}
	return slices.DeleteFunc(objects, func(o Object) bool { return o.Rows == nil })
}

func (o Object) shares(other Object) bool {
	for c, row := range o.Rows {
		if row != Absent && other.Rows[c] != Absent {
			return true
		}
	}
	return false
}

// Centre returns the weighted mean direction of stars, and the root mean square of their degrees from it.
func Centre(stars []Star, weight func(Star) float64) (mean Vector, scatter float64) {
	for _, s := range stars {
		mean = mean.Plus(weight(s), s.Vector())
	}
	for _, s := range stars {
		scatter += math.Pow(s.Vector().Angle(mean.Unit()), 2)
	}
	return mean.Unit(), math.Sqrt(scatter / float64(len(stars)))
}
