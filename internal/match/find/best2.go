package find

import (
	"github.com/skybeam-project/skybeam/internal/engine/layout"
	"github.com/skybeam-project/skybeam/internal/engine/pack"
	"github.com/skybeam-project/skybeam/internal/match/kernel"
	"github.com/skybeam-project/skybeam/internal/match/rule"
)

// claims is the modes Best2 and Mutual: a row of the second catalogue goes to the best row of
// the first in any block. Each block that has it tells the others of its own claim.
type claims struct{ mutual bool }

func (c claims) Traits() Traits {
	const partnerBytes = 4
	return Traits{LimitsA: c.mutual, LimitsB: true, RowBytes: partnerBytes}
}

func (c claims) Propose(b *Block, out *Outbox) error {
	return c.withMemory(b, func() error {
		return c.eachWindow(b, func(_ pack.Range, rows *rule.Rows, bestFor bestPartner) error {
			return b.EachBorderRow(rows, func(row int32, holders []layout.Placement) error {
				partner, kept := bestFor(row)
				if partner.Row == kernel.None {
					return nil
				}
				return send(out, claim{Row: rows.Numbers[row], Partner: partner.Number, Score: partner.Score, Kept: kept}, holders)
			})
		})
	})
}

// Choose keeps the block's claims that no other block has beaten.
func (c claims) Choose(b *Block, into Result) error {
	if !b.IsSky() {
		return into.Join(nil)
	}
	return c.withMemory(b, func() error {
		partners := b.noPartners()
		err := c.eachWindow(b, func(window pack.Range, rows *rule.Rows, bestFor bestPartner) error {
			winners, err := b.bestClaims(rows.Numbers)
			for row, number := range rows.Numbers {
				if partner, kept := bestFor(int32(row)); kept {
					if winner, onBorder := winners[number]; !onBorder || winner.Partner == partner.Number {
						partners[window.Start+int64(row)] = int32(partner.Row)
					}
				}
			}
			return err
		})
		if err != nil {
			return err
		}
		return partners.join(b, into)
	})
}

func (c claims) withMemory(b *Block, f func() error) error {
	return b.withMemory(c.Traits().RowBytes*(b.Inputs[0].Rows()+b.Inputs[1].Rows()), f)
}

// bestPartner gives the block's best partner for a row of a window of the second catalogue, and whether the mode would keep that pair.
type bestPartner func(row int32) (partner kernel.Partner, kept bool)

// eachWindow visits the windows of the second catalogue, with the best partners of their rows.
func (c claims) eachWindow(b *Block, visit func(window pack.Range, rows *rule.Rows, bestFor bestPartner) error) error {
	bestOfA, err := c.bestOfEachA(b)
	if err != nil {
		return err
	}
	ofB := &b.nearest[0]
	return b.EachWindow(1, func(window pack.Range, rows *rule.Rows) error {
		ofB.Reset(rows.Len(), 1)
		err := b.EachWindow(0, func(windowA pack.Range, a *rule.Rows) error {
			return b.kernel.Nearest(b.search(a, rows).Swapped(), windowA.Start, ofB)
		})
		if err != nil {
			return err
		}
		return visit(window, rows, func(row int32) (kernel.Partner, bool) {
			partner := ofB.Of(int(row))[0]
			return partner, partner.Row != kernel.None && (!c.mutual || bestOfA[partner.Row] == int32(window.Start)+row)
		})
	})
}

// bestOfEachA returns the best partner of each row of the first catalogue, if the mode needs it.
func (c claims) bestOfEachA(b *Block) ([]int32, error) {
	if !c.mutual {
		return nil, nil
	}
	best := make([]int32, 0, b.Inputs[0].Rows())
	err := b.EachWindow(0, func(_ pack.Range, a *rule.Rows) error {
		err := b.findNearest(a, 1)
		for row := range a.Len() {
			best = append(best, int32(b.nearest[1].Of(row)[0].Row))
		}
		return err
	})
	return best, err
}
