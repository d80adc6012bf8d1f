package xmatch

import (
	"cmp"
	"fmt"
)

// Find says which of the pairs that meet the rule are kept. "Best" is the lowest
// score; a tie goes to the lower row number.
type Find string

// The ways to choose pairs.
const (
	All    Find = "all"
	Best1  Find = "best1"  // for each row of the first catalogue, its best partners
	Best2  Find = "best2"  // for each row of the second, its best partner
	Mutual Find = "mutual" // the pairs that both of those keep
	Best   Find = "best"   // one to one: pairs by rising score, skipping rows that are used
	// Friends is no choice of pairs, but the groups that they connect within one catalogue.
	Friends Find = "friends"
)

// Finds lists the ways to choose pairs.
var Finds = []Find{All, Best1, Best2, Mutual, Best}

// Join says which rows are written: the pairs, and each catalogue's rows that are in none.
type Join struct{ Pairs, A, B bool }

// Joins has the joins by STILTS's names and by SQL's.
var Joins = map[string]Join{
	"1and2": {true, false, false}, "all1": {true, true, false}, "all2": {true, false, true}, "1or2": {true, true, true},
	"inner": {true, false, false}, "left": {true, true, false}, "right": {true, false, true}, "outer": {true, true, true},
	"1not2": {false, true, false}, "2not1": {false, false, true}, "1xor2": {false, true, true},
}

// keeps reports whether a catalogue's rows are written even if they are in no pair.
func (j Join) keeps(catalogue int) bool { return (catalogue == 0 && j.A) || (catalogue > 0 && j.B) }

// Keep says which rows of each group are written.
type Keep string

// The choices of rows from a group.
const (
	KeepAll     Keep = "all"
	KeepSingles Keep = "singles"
	KeepFirst   Keep = "first"
	KeepMin     Keep = "min" // by the rule's Rank
	KeepMax     Keep = "max"
)

// Mode is what a job does with the pairs that its rule finds.
type Mode struct {
	Find       Find
	Neighbours int // how many partners Best1 keeps
	Join       Join
	Self       bool // the two catalogues are one, and no row pairs with itself
	KeepOrder  bool
	Placed     bool     // every row must have a position in degrees, by which it can be indexed
	Suffixes   []string // for names that clash, one for each catalogue

	Counts      bool
	Probability bool
	// Completeness is the prior share of rows that have a counterpart, or 0 to estimate it.
	Completeness float64

	Keep         Keep
	SourceColumn string
}

// suffix returns what sets a catalogue's names apart where they must be, even if the user gave it none.
func (m *Mode) suffix(catalogue int) string {
	return cmp.Or(m.Suffixes[catalogue], fmt.Sprint("_", catalogue+1))
}

// byRow reports whether each row of the first catalogue can choose its partners alone.
func (m *Mode) byRow() bool { return m.Find == All || m.Find == Best1 }

// crossesBlocks reports whether the fate of a copied row depends on other blocks.
func (m *Mode) crossesBlocks() bool { return !m.byRow() || m.Join.B }

// selects reports whether blocks must compare notes before any row is written.
func (m *Mode) selects() bool { return m.crossesBlocks() || (m.Probability && m.Completeness == 0) }

// settles reports whether those notes can form chains across any number of blocks, and so go to one place first.
func (m *Mode) settles() bool { return m.Find == Best || m.Find == Friends }

// needsNumbers reports whether rows must be told apart, or ties broken.
func (m *Mode) needsNumbers() bool { return m.Find != All || m.Self || m.KeepOrder || m.selects() }
