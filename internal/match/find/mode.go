// Package find chooses, among the pairs of one block that meet the rule, those that a match keeps.
// Each way to choose is a Mode, in a file of its own, and modes lists them.
package find

import (
	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine/pack"
	"github.com/skybeam-project/skybeam/internal/match/kernel"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/schema"
)

// Name says which of the pairs that meet the rule are kept. "Best" is the lowest
// score; a tie goes to the lower row number.
type Name = schema.Find

// The names of the modes.
const (
	All    Name = "all"
	Best1  Name = "best1"  // for each row of the first catalogue, its best partners
	Best2  Name = "best2"  // for each row of the second, its best partner
	Mutual Name = "mutual" // the pairs that both of those keep
	Best   Name = "best"   // one to one: pairs by rising score, skipping rows that are used
	// Friends is no choice of pairs, but the groups that they connect within one catalogue.
	Friends Name = "friends"
	// Merge makes objects that have at most one row of each catalogue.
	Merge Name = "merge"
)

var modes = []struct {
	name Name
	Mode
}{{All, every{}}, {Best1, nearest{}}, {Best2, claims{}}, {Mutual, claims{mutual: true}}, {Best, oneToOne{}}, {Friends, friends{}}, {Merge, merging{}}}

// ModeOf returns the mode of a name, or nil.
func ModeOf(n Name) Mode {
	for _, m := range modes {
		if m.name == n {
			return m.Mode
		}
	}
	return nil
}

// OfPairs returns the names of the modes that give pairs.
func OfPairs() (names []Name) {
	for _, m := range modes {
		if !m.Traits().Groups {
			names = append(names, m.name)
		}
	}
	return names
}

// Mode is one way to choose.
type Mode interface {
	Traits() Traits
	// Propose tells other blocks what this one would do with the border rows, which they have too.
	// It is called only if the Choice CrossesBlocks, and only for a block of the sky.
	Propose(b *Block, out *Outbox) error
	// Choose makes the final choice, with the messages that the block was sent. Choosing twice
	// costs less than staging every pair in between.
	Choose(b *Block, into Result) error
}

// Resolver is a Mode whose choices can form chains across any number of blocks. It holds
// a block's positions whole, and sends all its proposals to one task.
type Resolver interface {
	Mode
	// Resolve is that task. It tells the blocks the outcome.
	Resolve(b *Block, out *Outbox) error
}

// Traits is what planning must know of a mode.
type Traits struct {
	// LimitsA says that a row of the first catalogue keeps only its best partners, and LimitsB the same of the second.
	LimitsA, LimitsB bool
	// Groups says that it puts rows in groups and gives no pairs, and Merges that they are rows of several catalogues.
	Groups, Merges bool
	// RowBytes is what it holds for every row of a block, beside the windows.
	RowBytes int64
}

// ByRow reports whether each row of the first catalogue can choose its partners alone.
func (t Traits) ByRow() bool { return !t.LimitsB && !t.Groups }

// NearestOfEach reports whether each row of the first catalogue takes its best partners, whatever other rows take.
func (t Traits) NearestOfEach() bool { return t.LimitsA && t.ByRow() }

// Result receives what a mode chooses.
type Result interface {
	// Join calls choose for each window of the first catalogue, unless the block's rows can
	// have no partner. It adds the rows that the join keeps although they are in no pair.
	Join(choose func(window pack.Range, a *rule.Rows) error) error
	// AddPairs and AddTuples are for choose to call.
	AddPairs(window pack.Range, b *rule.Rows, p kernel.Pairs) error
	AddTuples(t *Tuples) error
	AddMembers(m *Members) error
	AddObjects(o *Objects) error
}

// Tuples is results that have a row from each of any number of catalogues.
type Tuples struct {
	// A is rows of the first catalogue's loaded window. Others has their partners in each later catalogue.
	A      []int32
	Others []Partners
	// Chances is set where the choice Weighs.
	Chances []Chance
}

// Partners is rows of one catalogue, as the block counts them, or kernel.None.
type Partners struct {
	Rows  []int64
	Sep   []healpix.Angle
	Score []float64
}

func (t *Tuples) reset(others int) {
	t.A, t.Chances, t.Others = t.A[:0], t.Chances[:0], append(t.Others, make([]Partners, others-len(t.Others))...)
	for i := range t.Others {
		p := &t.Others[i]
		p.Rows, p.Sep, p.Score = p.Rows[:0], p.Sep[:0], p.Score[:0]
	}
}

func (p *Partners) add(partner *kernel.Partner) {
	p.Rows, p.Sep, p.Score = append(p.Rows, partner.Row), append(p.Sep, partner.Sep), append(p.Score, partner.Score)
}

// Members is some Rows of the loaded window. Groups has the group of every row of the window,
// and Places the row of that group among the Statistics, if the job has any.
type Members struct {
	Rows, Places []int32
	Groups       []Group
	Statistics   schema.Batch
}
