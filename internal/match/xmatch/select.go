package xmatch

import (
	"github.com/skybeam-project/skybeam/internal/engine/layout"
	"github.com/skybeam-project/skybeam/internal/engine/shuffle"
	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/match/kernel"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/schema"
)

// selector chooses a block's pairs as Match will, but writes no rows. It only
// sends notes on the rows that other blocks have too. Choosing twice costs less
// than staging every pair in between.
type selector struct {
	*block
	post   *post
	left   []*shuffle.Run // for each catalogue, the rows that go to Settle
	taken  rowSet
	priors priorCounts
}

func newSelector(area *staging.Area) (*selector, error) {
	b, err := newBlock(area)
	if err != nil {
		return nil, err
	}
	s := &selector{block: b, post: newPost(b), priors: priorCounts{}}
	for catalogue := range b.sides {
		s.left = append(s.left, shuffle.NewRun(catalogue, b.plan.keyFields(catalogue), source.NumberColumn))
	}
	return s, nil
}

// NewSelector returns one lane of the stage that turns block groups into packs of notes.
func NewSelector(area *staging.Area) (Worker[schema.BlockGroup], error) { return newSelector(area) }

func (s *selector) Do(group schema.BlockGroup) error {
	if s.BlockGroup = group; !s.isSky() {
		return nil
	}
	s.beforeSettle = true
	if err := s.open(group); err != nil {
		return err
	}
	defer s.advance(Selecting)
	if s.plan.Probability && s.plan.Completeness == 0 {
		if err := s.countPrior(); err != nil {
			return err
		}
	}
	switch {
	case s.plan.Find == Friends:
		return s.withKeys(0, s.noteGroups)
	case s.plan.Find == Best:
		return s.withLinks(s.sendOpenRows)
	case !s.plan.byRow():
		return s.withMemory(s.claimsBytes(), s.noteClaims)
	case s.plan.Join.B:
		return s.noteTaken()
	}
	return nil
}

// noteTaken tells the home block of each copy that has found a partner here.
func (s *selector) noteTaken() error {
	s.taken.reset(s.sides[1].Rows())
	err := s.eachTile(0, func(_ shuffle.Range, a *rule.Rows) error {
		if s.plan.Find == All {
			return s.eachPair(a, func(tile shuffle.Range, _ *rule.Rows, p kernel.Pairs) error {
				for _, row := range p.B {
					s.taken.add(tile.Start + int64(row))
				}
				return nil
			})
		}
		err := s.findNearest(a, 1)
		for row := range a.Len() {
			for _, partner := range s.nearest[1].Of(row) {
				if partner.Row != kernel.None {
					s.taken.add(partner.Row)
				}
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	return s.eachTile(1, func(tile shuffle.Range, rows *rule.Rows) error {
		return s.eachShared(rows, func(row int32, holders []layout.Placement) error {
			if !s.taken.has(tile.Start + int64(row)) {
				return nil
			}
			return s.post.send(note{Row: rows.Numbers[row], Count: 1}, holders[:1])
		})
	})
}

func (s *selector) Finish() ([]schema.Pack, schema.Tally, error) {
	if len(s.priors) > 0 {
		if _, err := stageValue(s.area, priorPrefix, &s.priors); err != nil {
			return nil, schema.Tally{}, err
		}
	}
	return s.post.finish(schema.Tally{}, s.left...)
}

func (s *selector) Close() {
	s.post.writer.Release()
	s.closeFetchers()
}

// settler is the one lane that sees what every block left open.
type settler struct{ *selector }

// NewSettler returns the stage that turns Select's packs, as one group, into notes for the blocks.
func NewSettler(area *staging.Area) (Worker[schema.BlockGroup], error) {
	s, err := newSelector(area)
	if err != nil {
		return nil, err
	}
	for catalogue := range s.sides {
		s.sides[catalogue] = shuffle.NewSide(area, s.plan.keyFields(catalogue), s.plan.tileBytes(area.Budget))
	}
	s.fetchers = nil // its rows come in packs
	return settler{s}, nil
}

func (s settler) Do(group schema.BlockGroup) error {
	if err := s.open(group); err != nil {
		return err
	}
	if s.plan.Find == Friends {
		return s.withMemory(s.notes.Rows()*noteSize, s.settleGroups)
	}
	return s.withLinks(s.settleOpenRows)
}
