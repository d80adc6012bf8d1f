package find

import (
	"github.com/skybeam-project/skybeam/internal/engine/pack"
	"github.com/skybeam-project/skybeam/internal/match/kernel"
	"github.com/skybeam-project/skybeam/internal/match/rule"
)

// every is the mode All. It gives pairs as they come, so that its memory does not depend on how many there are.
type every struct{}

func (every) Traits() Traits { return Traits{} }

func (every) Propose(b *Block, out *Outbox) error {
	return b.proposeTaken(out, func(a *rule.Rows, taken RowSet) error {
		return b.EachPair(a, func(window pack.Range, _ *rule.Rows, p kernel.Pairs) error {
			for _, row := range p.B {
				taken.Add(window.Start + int64(row))
			}
			return nil
		})
	})
}

func (every) Choose(b *Block, into Result) error {
	return into.Join(func(_ pack.Range, a *rule.Rows) error { return b.EachPair(a, into.AddPairs) })
}
