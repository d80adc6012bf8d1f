package xmatch

import (
	"github.com/skybeam-project/skybeam/internal/kernel"
	"github.com/skybeam-project/skybeam/internal/layout"
	"github.com/skybeam-project/skybeam/internal/rule"
)

// Best2 and Mutual: a row of the second catalogue goes to the best row of the
// first in any block. Each block that has it tells the others of its own claim.

// findClaims returns what gives the block's best claim on a row of the second catalogue, and whether the mode would keep that pair.
func (b *block) findClaims(keys []*rule.Rows) func(row int32) (claim kernel.Partner, kept bool) {
	s, ofA, ofB := b.search(keys[0], keys[1]), &b.nearest[1], &b.nearest[0]
	ofB.Reset(s.B.Len(), 1)
	b.kernel.Nearest(s.Swapped(), 0, ofB)
	if b.plan.Find == Mutual {
		ofA.Reset(s.A.Len(), 1)
		b.kernel.Nearest(s, 0, ofA)
	}
	return func(row int32) (kernel.Partner, bool) {
		claim := ofB.Of(int(row))[0]
		return claim, claim.Row != kernel.None && (b.plan.Find == Best2 || ofA.Of(int(claim.Row))[0].Row == int64(row))
	}
}

func (s *selector) noteClaims(keys []*rule.Rows) error {
	claimOn := s.findClaims(keys)
	return s.eachShared(keys[1], func(row int32, holders []layout.Placement) error {
		claim, kept := claimOn(row)
		if claim.Row == kernel.None {
			return nil
		}
		n := note{Row: keys[1].Numbers[row], Partner: claim.Number, Score: claim.Score}
		if kept {
			n.Count = 1
		}
		return s.post.send(n, holders)
	})
}

// chooseClaims sets links to the block's claims that no other block has beaten.
func (m *matcher) chooseClaims(keys []*rule.Rows) error {
	claimOn := m.findClaims(keys)
	for row, number := range keys[1].Numbers {
		if claim, kept := claimOn(int32(row)); kept {
			if best, shared := m.verdicts[number]; !shared || best.Partner == claim.Number {
				m.links = append(m.links, kernel.Link{A: int32(claim.Row), B: int32(row), Sep: claim.Sep, Score: claim.Score})
			}
		}
	}
	return nil
}
