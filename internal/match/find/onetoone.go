package find

import (
	"cmp"
	"errors"
	"slices"

	"github.com/skybeam-project/skybeam/internal/engine/layout"
	"github.com/skybeam-project/skybeam/internal/match/kernel"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/schema"
)

// oneToOne is the mode Best. Each block decides what it can, with its border rows left
// open. Resolve matches all the open rows in the same way, and tells the blocks its pairs.
type oneToOne struct{}

func (oneToOne) Traits() Traits { return Traits{LimitsA: true, LimitsB: true} }

func (oneToOne) Propose(b *Block, out *Outbox) error {
	return b.withLinks(b.withKeysToPropose, func(keys []*rule.Rows, mostLinks int64) error {
		o, err := b.decideWithin(keys, mostLinks)
		if err != nil {
			return err
		}
		for catalogue, rows := range o.Open {
			for row, open := range rows {
				if open && err == nil {
					err = out.sendKeys(b, catalogue, row)
				}
			}
		}
		return err
	})
}

func (oneToOne) Resolve(b *Block, out *Outbox) error {
	return b.withLinks(b.withKeys, func(keys []*rule.Rows, mostLinks int64) error {
		first, second := keys[0], b.distinct(1)
		s, o := b.search(first, second), &kernel.OneToOne{}
		o.Reset(s)
		if err := b.kernel.OneToOne(s, o, mostLinks); err != nil {
			return err
		}
		for _, link := range o.Links {
			b.placeRows(second, int(link.B), int(link.B)+1)
			if err := send(out, claim{Row: second.Numbers[link.B], Partner: first.Numbers[link.A], Kept: true}, b.placements); err != nil {
				return err
			}
		}
		return nil
	})
}

// distinct returns the keys of a catalogue whose border rows have come once from each block.
func (b *Block) distinct(catalogue int) *rule.Rows {
	numbers := b.Rule.View(catalogue, b.keys[catalogue]).Numbers
	rows := make([]int32, len(numbers))
	for i := range rows {
		rows[i] = int32(i)
	}
	slices.SortFunc(rows, func(i, j int32) int { return cmp.Compare(numbers[i], numbers[j]) })
	keys := schema.NewBatch(b.keyFields(catalogue))
	keys.AppendRows(b.keys[catalogue], slices.CompactFunc(rows, func(i, j int32) bool { return numbers[i] == numbers[j] }))
	return b.Rule.View(catalogue, keys)
}

// Choose keeps the pairs decided here, and those of Resolve whose first row is here.
func (oneToOne) Choose(b *Block, into Result) error {
	if !b.IsSky() {
		return into.Join(nil)
	}
	var partners partnerOf
	err := b.withLinks(b.withKeys, func(keys []*rule.Rows, mostLinks int64) error {
		o, err := b.decideWithin(keys, mostLinks)
		if err != nil {
			return err
		}
		partners = b.noPartners()
		for _, link := range o.Links {
			partners[link.B] = link.A
		}
		return partners.addResolved(b, keys, o.Open)
	})
	if err != nil {
		return err
	}
	return partners.join(b, into)
}

func (partners partnerOf) addResolved(b *Block, keys []*rule.Rows, open [2][]bool) error {
	openA := map[schema.RowNumber]int32{}
	for row, isOpen := range open[0] {
		if isOpen {
			openA[keys[0].Numbers[row]] = int32(row)
		}
	}
	resolved, err := b.bestClaims(keys[1].Numbers)
	for row, isOpen := range open[1] {
		if !isOpen {
			continue
		}
		pair, paired := resolved[keys[1].Numbers[row]]
		if a, here := openA[pair.Partner]; paired && here {
			partners[row] = a
		}
	}
	return err
}

// decideWithin runs the one-to-one match with the border rows left open.
func (b *Block) decideWithin(keys []*rule.Rows, mostLinks int64) (*kernel.OneToOne, error) {
	s, o := b.search(keys[0], keys[1]), &kernel.OneToOne{}
	o.Reset(s)
	err := b.EachBorderRow(keys[1], func(row int32, _ []layout.Placement) error {
		o.Open[1][row] = true
		return nil
	})
	if err != nil {
		return nil, err
	}
	return o, b.kernel.OneToOne(s, o, mostLinks)
}

// withLinks calls decide through withKeys, and tells it how many pairs it may list. It calls it again, with more memory, if they are more.
func (b *Block) withLinks(withKeys func(int64, func([]*rule.Rows) error) error, decide func(keys []*rule.Rows, mostLinks int64) error) error {
	const linkBytes = 40 // with room for the list to grow
	err := withKeys(0, func(keys []*rule.Rows) error { return decide(keys, b.work.Spare()/2/linkBytes) })
	pairs, tooMany := errors.AsType[kernel.TooManyPairs](err)
	switch {
	case !tooMany:
		return err
	case pairs >= kernel.MostCounted:
		return errCrowded
	}
	return withKeys(int64(pairs)*linkBytes, func(keys []*rule.Rows) error { return decide(keys, int64(pairs)) })
}
