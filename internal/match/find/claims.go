package find

import (
	"cmp"
	"slices"

	"github.com/skybeam-project/skybeam/internal/engine/layout"
	"github.com/skybeam-project/skybeam/internal/engine/pack"
	"github.com/skybeam-project/skybeam/internal/match/kernel"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/schema"
)

// claim is a message on a row of the second catalogue: the best pair that one block has for it.
type claim struct {
	Row, Partner schema.RowNumber
	Score        float64
	// Kept says that the mode keeps that pair, unless another block has a better one.
	Kept bool
}

func (claim) channel() channel { return claimChannel }

func (c *claim) beats(other *claim) bool {
	return cmp.Or(cmp.Compare(c.Score, other.Score), cmp.Compare(c.Partner, other.Partner)) < 0
}

// bestClaims returns the best claim on each of some rows, and perhaps on others whose numbers lie among theirs.
func (b *Block) bestClaims(numbers []schema.RowNumber) (map[schema.RowNumber]claim, error) {
	if len(numbers) == 0 || b.messages() == 0 {
		return nil, nil
	}
	best, least, most := map[schema.RowNumber]claim{}, slices.Min(numbers), slices.Max(numbers)
	return best, receive(b, func(c *claim) {
		if old, ok := best[c.Row]; c.Row >= least && c.Row <= most && (!ok || c.beats(&old)) {
			best[c.Row] = *c
		}
	})
}

// PairedAnywhere returns what tells, of the numbers of some rows of the second catalogue, the border rows that a block has paired.
func (b *Block) PairedAnywhere(numbers []schema.RowNumber) (func(schema.RowNumber) bool, error) {
	best, err := b.bestClaims(numbers)
	return func(number schema.RowNumber) bool { return best[number].Kept }, err
}

// proposeTaken tells the home block of each copy that has a partner here. take marks those of some rows of the first catalogue.
func (b *Block) proposeTaken(out *Outbox, take func(a *rule.Rows, taken RowSet) error) error {
	var taken RowSet
	taken.Reset(b.Inputs[1].Rows())
	if err := b.EachWindow(0, func(_ pack.Range, a *rule.Rows) error { return take(a, taken) }); err != nil {
		return err
	}
	return b.EachWindow(1, func(window pack.Range, rows *rule.Rows) error {
		return b.EachBorderRow(rows, func(row int32, holders []layout.Placement) error {
			if !taken.Has(window.Start + int64(row)) {
				return nil
			}
			return send(out, claim{Row: rows.Numbers[row], Kept: true}, holders[:1])
		})
	})
}

// partnerOf has, for each row of the second catalogue, the row of the first that it is paired with, or kernel.None.
// It serves the modes that choose all a block's pairs before they give any.
type partnerOf []int32

func (b *Block) noPartners() partnerOf {
	return slices.Repeat(partnerOf{kernel.None}, int(b.Inputs[1].Rows()))
}

func (partners partnerOf) join(b *Block, into Result) error {
	return into.Join(func(windowA pack.Range, a *rule.Rows) error {
		return b.EachWindow(1, func(window pack.Range, rows *rule.Rows) error {
			s, p := b.search(a, rows), &b.pairs
			p.A, p.B, p.Sep, p.Score = p.A[:0], p.B[:0], p.Sep[:0], p.Score[:0]
			for row, partner := range partners[window.Start:window.End] {
				if int64(partner) >= windowA.Start && int64(partner) < windowA.End {
					p.A, p.B = append(p.A, partner-int32(windowA.Start)), append(p.B, int32(row))
				}
			}
			for i := range p.A {
				sep, score, _ := s.Measure(p.A[i], p.B[i])
				p.Sep, p.Score = append(p.Sep, sep), append(p.Score, score)
			}
			if s.Rank != nil {
				s.Rank(*p)
			}
			return into.AddPairs(window, rows, *p)
		})
	})
}
