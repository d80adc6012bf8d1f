package brute

import (
	"cmp"
	"math"
	"slices"
)

// Pair is a row of A and a row of B. In a join's result, either may be Absent.
type Pair struct {
	A, B       int
	Sep, Score float64 // the first in degrees
}

// Absent is the row of a catalogue that gives nothing to a result.
const Absent = -1

// Rule scores two stars, and says whether they are a pair.
type Rule func(a, b Star) (sep, score float64, ok bool)

// Within is the rule of a radius in degrees.
func Within(radius float64) Rule {
	return func(a, b Star) (float64, float64, bool) {
		sep := a.Vector().Angle(b.Vector())
		return sep, sep, sep <= radius
	}
}

// Pairs returns all the pairs, best first. With self set, a row does not pair with its own number.
func Pairs(a, b []Star, rule Rule, self bool) (pairs []Pair) {
	for i := range a {
		for j := range b {
			if math.IsNaN(a[i].RA+b[j].RA) || (self && i == j) {
				continue
			}
			if sep, score, ok := rule(a[i], b[j]); ok {
				pairs = append(pairs, Pair{i, j, sep, score})
			}
		}
	}
	slices.SortStableFunc(pairs, func(p, q Pair) int { return cmp.Compare(p.Score, q.Score) })
	return pairs
}

// Choose applies a find mode to Pairs' result.
func Choose(pairs []Pair, find string, neighbours int) (chosen []Pair) {
	seenA, seenB := map[int]int{}, map[int]int{}
	for _, p := range pairs {
		firstA, firstB := seenA[p.A] < max(neighbours, 1), seenB[p.B] == 0
		keep := map[string]bool{"all": true, "best1": firstA, "best2": firstB, "mutual": firstA && firstB, "best": firstA && firstB}[find]
		if keep {
			chosen = append(chosen, p)
		}
		if keep || find != "best" {
			seenA[p.A]++
			seenB[p.B]++
		}
	}
	return chosen
}

// Join returns the rows of a join, by STILTS's name, of catalogues of these sizes.
func Join(pairs []Pair, join string, rowsA, rowsB int) (rows []Pair) {
	is := func(names ...string) bool { return slices.Contains(names, join) }
	usedA, usedB := make([]bool, rowsA), make([]bool, rowsB)
	for _, p := range pairs {
		usedA[p.A], usedB[p.B] = true, true
	}
	if is("1and2", "all1", "all2", "1or2") {
		rows = slices.Clone(pairs)
	}
	for a, used := range usedA {
		if !used && is("all1", "1or2", "1not2", "1xor2") {
			rows = append(rows, Pair{A: a, B: Absent})
		}
	}
	for b, used := range usedB {
		if !used && is("all2", "1or2", "2not1", "1xor2") {
			rows = append(rows, Pair{A: Absent, B: b})
		}
	}
	return rows
}

// Groups returns, for each of n rows, the lowest row that pairs connect it to.
func Groups(pairs []Pair, n int) []int {
	lowest := make([]int, n)
	for i := range lowest {
		lowest[i] = i
	}
	for changed := true; changed; {
		changed = false
		for _, p := range pairs {
			if lowest[p.B] < lowest[p.A] {
				lowest[p.A], changed = lowest[p.B], true
			}
		}
	}
	return lowest
}
