package xmatch

import (
	"cmp"
	"errors"
	"slices"

	"github.com/skybeam-project/skybeam/internal/engine/layout"
	"github.com/skybeam-project/skybeam/internal/match/kernel"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/schema"
)

// Best: each block decides what it can, with its shared rows left open. Settle
// matches all the open rows in the same way, and tells the blocks its pairs.

// linkSize is what a listed pair takes, with room for the list to grow.
const linkSize = 40

// withLinks is withKeys for a function that calls decide. It calls it again, with more memory, if the pairs must be listed and are many.
func (b *block) withLinks(f func(keys []*rule.Rows) error) error {
	b.mostLinks = b.area.Spare() / 2 / linkSize
	err := b.withKeys(0, f)
	pairs, tooMany := errors.AsType[kernel.TooManyPairs](err)
	switch {
	case !tooMany:
		return err
	case pairs >= kernel.MostCounted:
		return errCrowded
	}
	b.mostLinks = int64(pairs)
	return b.withKeys(b.mostLinks*linkSize, f)
}

// decide runs the one-to-one match. setOpen marks the rows that it must leave open.
func (b *block) decide(keys []*rule.Rows, setOpen func(open [2][]bool) error) (*kernel.OneToOne, error) {
	s, o := b.search(keys[0], keys[1]), &kernel.OneToOne{}
	o.Reset(s)
	if err := setOpen(o.Open); err != nil {
		return nil, err
	}
	return o, b.kernel.OneToOne(s, o, b.mostLinks)
}

func (b *block) decideHere(keys []*rule.Rows) (*kernel.OneToOne, error) {
	return b.decide(keys, func(open [2][]bool) error {
		return b.eachShared(keys[1], func(row int32, _ []layout.Placement) error {
			open[1][row] = true
			return nil
		})
	})
}

func (s *selector) sendOpenRows(keys []*rule.Rows) error {
	o, err := s.decideHere(keys)
	if err != nil {
		return err
	}
	for catalogue, run := range s.left {
		for row, open := range o.Open[catalogue] {
			if !open {
				continue
			}
			run.Placements = append(run.Placements, layout.Placement{Row: int32(run.Rows.Len())})
			run.Rows.AppendRange(s.keys[catalogue], row, row+1)
			if err := s.post.addIfFull(run); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s settler) settleOpenRows(keys []*rule.Rows) error {
	// A shared row has come once from each block.
	order := make([]int32, keys[1].Len())
	for i := range order {
		order[i] = int32(i)
	}
	numbers := keys[1].Numbers
	slices.SortFunc(order, func(i, j int32) int { return cmp.Compare(numbers[i], numbers[j]) })
	distinct := schema.NewBatch(s.plan.keyFields(1))
	distinct.AppendRows(s.keys[1], slices.CompactFunc(order, func(i, j int32) bool { return numbers[i] == numbers[j] }))
	a, b := keys[0], s.plan.Rule.View(1, distinct)

	o, err := s.decide([]*rule.Rows{a, b}, func([2][]bool) error { return nil })
	if err != nil {
		return err
	}
	for _, link := range o.Links {
		reach := b.Reach
		if reach != nil {
			reach = reach[link.B:]
		}
		s.placements = s.blocks.Replicate(s.placements[:0], b.Slice(int(link.B), int(link.B)+1), reach, 0)
		if err := s.post.send(note{Row: b.Numbers[link.B], Partner: a.Numbers[link.A], Count: 1}, s.placements); err != nil {
			return err
		}
	}
	return nil
}

// chooseOneToOne sets partnerOf to the pairs decided here, and Settle's pairs whose first row is here.
func (m *matcher) chooseOneToOne(keys []*rule.Rows) error {
	o, err := m.decideHere(keys)
	if err != nil {
		return err
	}
	m.clearPartners()
	for _, link := range o.Links {
		m.partnerOf[link.B] = link.A
	}
	openA := map[schema.RowNumber]int32{}
	for row, open := range o.Open[0] {
		if open {
			openA[keys[0].Numbers[row]] = int32(row)
		}
	}
	verdicts, err := m.bestNotes(keys[1].Numbers)
	for row, open := range o.Open[1] {
		if !open {
			continue
		}
		verdict, paired := verdicts[keys[1].Numbers[row]]
		if a, here := openA[verdict.Partner]; paired && here {
			m.partnerOf[row] = a
		}
	}
	return err
}
