package source

import (
	"fmt"
	"slices"
)

// A bond is a reason to take two columns as one position. Columns with the same key pair up in their order, and "" is no key.
type bond func(c axisColumn) string

func sameName(c axisColumn) string {
	if !c.named {
		return ""
	}
	return fmt.Sprint(c.system, c.greek, c.qualifier)
}

// when returns a bond that also needs a condition, and the same detail.
func when(condition bool, key string, detail any) string {
	if !condition || key == "" {
		return ""
	}
	return fmt.Sprint(key, " ", detail)
}

// bonds are in order of strength. What a file declares comes before what its names suggest.
var bonds = []bond{
	func(c axisColumn) string { return when(c.isDeclared(), sameName(c), fmt.Sprint(c.ucd, c.unit)) },
	func(c axisColumn) string { return when(c.isDeclared(), sameName(c), c.ucd) },
	func(c axisColumn) string { return when(c.isDeclared(), sameName(c), "") },
	func(c axisColumn) string { return when(c.isDeclared(), fmt.Sprint("in ", c.system), c.ucd) },
	func(c axisColumn) string { return when(c.isDeclared(), fmt.Sprint("in ", c.system), "") },
	func(c axisColumn) string { return when(true, sameName(c), c.unit) },
	func(c axisColumn) string { return when(true, sameName(c), isSexagesimalUnit(c.unit)) },
	sameName,
	func(c axisColumn) string { return when(c.named, c.qualifier, c.system) }, // as alpha beside dec
}

// pairUp returns the pairs that the columns make, with each column in the pair that it is bound to most strongly.
func pairUp(columns []axisColumn) (pairs [][2]axisColumn) {
	// namesakes has a column of each axis for each name.
	namesakes := [2]map[string]axisColumn{{}, {}}
	for _, c := range slices.Backward(columns) {
		namesakes[c.axis][sameName(c)] = c
	}
	namesake := func(c axisColumn) (axisColumn, bool) {
		other, found := namesakes[1-c.axis][sameName(c)]
		return other, found && c.named
	}
	// Two columns that each have a partner of their own name belong to two pairs.
	crossed := func(a, b axisColumn) bool {
		_, aHasOne := namesake(a)
		_, bHasOne := namesake(b)
		return aHasOne && bHasOne && sameName(a) != sameName(b)
	}
	taken := map[int]bool{}
	for _, keyOf := range bonds {
		waiting := [2]map[string][]axisColumn{{}, {}}
		for _, c := range columns {
			if taken[c.column] {
				continue
			}
			key := keyOf(c)
			if others := waiting[1-c.axis][key]; len(others) > 0 && !crossed(others[0], c) {
				pairs, waiting[1-c.axis][key] = append(pairs, inOrder(others[0], c)), others[1:]
				taken[c.column], taken[others[0].column] = true, true
			} else if key != "" {
				waiting[c.axis][key] = append(waiting[c.axis][key], c)
			}
		}
	}
	// An RA that is given in two units may share one Dec.
	for _, c := range columns {
		if dec, found := namesake(c); found && c.axis == 0 && !taken[c.column] {
			pairs = append(pairs, inOrder(c, dec))
		}
	}
	return pairs
}

func inOrder(a, b axisColumn) [2]axisColumn {
	if a.axis == 1 {
		return [2]axisColumn{b, a}
	}
	return [2]axisColumn{a, b}
}
