package find

import (
	"github.com/skybeam-project/skybeam/internal/engine/pack"
	"github.com/skybeam-project/skybeam/internal/match/kernel"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/schema"
)

// nearest is the mode Best1, which takes any number of catalogues.
type nearest struct{}

// MatchedBy counts, in a job of three or more catalogues, the rows of the first that have a partner in another.
const MatchedBy schema.Counter = "matched_by"

func (nearest) Traits() Traits { return Traits{LimitsA: true} }

func (nearest) Propose(b *Block, out *Outbox) error {
	return b.proposeTaken(out, func(a *rule.Rows, taken RowSet) error {
		err := b.findNearest(a, 1)
		for row := range a.Len() {
			for _, partner := range b.nearest[1].Of(row) {
				if partner.Row != kernel.None {
					taken.Add(partner.Row)
				}
			}
		}
		return err
	})
}

func (nearest) Choose(b *Block, into Result) error {
	return into.Join(func(_ pack.Range, a *rule.Rows) error {
		for catalogue := 1; catalogue < len(b.Inputs); catalogue++ {
			if err := b.findNearest(a, catalogue); err != nil {
				return err
			}
			if len(b.Inputs) > 2 {
				b.Tally.Count(MatchedBy.Of(catalogue), matchedRows(&b.nearest[catalogue], a.Len()))
			}
		}
		return into.AddTuples(b.nearestTuples(a.Len()))
	})
}

func matchedRows(best *kernel.Nearest, rows int) (matched int64) {
	for row := range rows {
		if best.Of(row)[0].Row != kernel.None {
			matched++
		}
	}
	return matched
}

// nearestTuples puts each row with its best partner in every other catalogue, then with its second best, and so on.
func (b *Block) nearestTuples(rows int) *Tuples {
	others, t := b.nearest[1:], &b.tuples
	needed := len(others) // partners that a row must have
	if b.Join.A {
		needed = 1
	}
	t.reset(len(others))
	for row := range rows {
		for place := range b.Neighbours {
			found := 0
			for i := range others {
				if others[i].Of(row)[place].Row != kernel.None {
					found++
				}
			}
			if found < needed {
				break
			}
			t.A = append(t.A, int32(row))
			for i := range others {
				t.Others[i].add(&others[i].Of(row)[place])
			}
		}
	}
	return t
}
