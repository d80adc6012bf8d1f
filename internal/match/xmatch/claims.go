package xmatch

import (
	"github.com/skybeam-project/skybeam/internal/engine/layout"
	"github.com/skybeam-project/skybeam/internal/engine/shuffle"
	"github.com/skybeam-project/skybeam/internal/match/kernel"
	"github.com/skybeam-project/skybeam/internal/match/rule"
)

// Best2 and Mutual: a row of the second catalogue goes to the best row of the
// first in any block. Each block that has it tells the others of its own claim.

// claimSize is what these modes hold for each row of a block, beside its tiles: the row of its partner.
const claimSize = 4

// claims gives the block's best claim on a row of a tile of the second catalogue, and whether the mode would keep that pair.
type claims func(row int32) (claim kernel.Partner, kept bool)

// eachClaims visits the tiles of the second catalogue, with the claims on their rows.
func (b *block) eachClaims(visit func(tile shuffle.Range, rows *rule.Rows, claimOn claims) error) error {
	bestOfA, err := b.bestOfEachA()
	if err != nil {
		return err
	}
	ofB := &b.nearest[0]
	return b.eachTile(1, func(tile shuffle.Range, rows *rule.Rows) error {
		ofB.Reset(rows.Len(), 1)
		err := b.eachTile(0, func(tileA shuffle.Range, a *rule.Rows) error {
			return b.kernel.Nearest(b.search(a, rows).Swapped(), tileA.Start, ofB)
		})
		if err != nil {
			return err
		}
		return visit(tile, rows, func(row int32) (kernel.Partner, bool) {
			claim := ofB.Of(int(row))[0]
			return claim, claim.Row != kernel.None && (b.plan.Find == Best2 || bestOfA[claim.Row] == int32(tile.Start)+row)
		})
	})
}

// bestOfEachA returns the best partner of each row of the first catalogue, if the mode needs it.
func (b *block) bestOfEachA() ([]int32, error) {
	if b.plan.Find != Mutual {
		return nil, nil
	}
	best := make([]int32, 0, b.sides[0].Rows())
	err := b.eachTile(0, func(_ shuffle.Range, a *rule.Rows) error {
		err := b.findNearest(a, 1)
		for row := range a.Len() {
			best = append(best, int32(b.nearest[1].Of(row)[0].Row))
		}
		return err
	})
	return best, err
}

func (b *block) claimsBytes() int64 { return claimSize * (b.sides[0].Rows() + b.sides[1].Rows()) }

func (s *selector) noteClaims() error {
	return s.eachClaims(func(_ shuffle.Range, rows *rule.Rows, claimOn claims) error {
		return s.eachShared(rows, func(row int32, holders []layout.Placement) error {
			claim, kept := claimOn(row)
			if claim.Row == kernel.None {
				return nil
			}
			n := note{Row: rows.Numbers[row], Partner: claim.Number, Score: claim.Score}
			if kept {
				n.Count = 1
			}
			return s.post.send(n, holders)
		})
	})
}

// chooseClaims sets partnerOf to the block's claims that no other block has beaten.
func (m *matcher) chooseClaims() error {
	m.clearPartners()
	return m.eachClaims(func(tile shuffle.Range, rows *rule.Rows, claimOn claims) error {
		verdicts, err := m.bestNotes(rows.Numbers)
		for row, number := range rows.Numbers {
			if claim, kept := claimOn(int32(row)); kept {
				if best, shared := verdicts[number]; !shared || best.Partner == claim.Number {
					m.partnerOf[tile.Start+int64(row)] = int32(claim.Row)
				}
			}
		}
		return err
	})
}
