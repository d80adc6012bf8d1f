package xmatch

import (
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine/shuffle"
	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/match/kernel"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/schema"
)

// matcher chooses a block's pairs, and writes the rows that the join keeps.
type matcher struct {
	*block
	rows   *rowWriter
	report schema.Tally
	sample *laneSample

	// partnerOf has, in the modes that choose all a block's pairs before they write any, the row
	// of the first catalogue that each row of the second is paired with, or kernel.None.
	partnerOf []int32
	pairs     kernel.Pairs
	// These are the second catalogue's rows that are in a pair here, and in several.
	taken, takenAgain rowSet
	takenRows         rule.Rows
	partners          []uint8 // of each row of the first catalogue's tile, up to 2

	picked []int32  // rows of the loaded tile
	chosen []chosen // for each later catalogue, their partners
}

// chosen is rows of a later catalogue, as a block counts them, or kernel.None.
type chosen struct {
	rows  []int64
	sep   []healpix.Angle
	score []float64
}

func (c *chosen) add(row int64, sep healpix.Angle, score float64) {
	c.rows, c.sep, c.score = append(c.rows, row), append(c.sep, sep), append(c.score, score)
}

// NewMatcher returns one lane of the stage that turns block groups into pieces
// of the output or, if the order is kept, into packs of its rows.
func NewMatcher(area *staging.Area) (Worker[schema.BlockGroup], error) {
	b, err := newBlock(area)
	if err != nil {
		return nil, err
	}
	m := &matcher{block: b, chosen: make([]chosen, len(b.sides)), sample: newLaneSample(b.plan)}
	m.rows, err = newRowWriter(b)
	return m, err
}

func (m *matcher) Do(work schema.BlockGroup) (err error) {
	if err := m.open(work); err != nil {
		return err
	}
	if err := m.sampleFetched(); err != nil {
		return err
	}
	switch {
	case m.plan.Find == Friends && m.isSky():
		err = m.withKeys(0, m.writeGroups)
	case m.plan.Find == Friends:
		err = m.eachTile(0, func(_ shuffle.Range, rows *rule.Rows) error {
			return m.writeMembers(rows, func(row int) (g group, own bool) { return m.plan.groupOfOne(rows, row), true })
		})
	default:
		err = m.chooseAndWrite()
	}
	if err != nil {
		return err
	}
	m.advance(Matching)
	m.countFetched(&m.report)
	return m.rows.endPiece(m.Block<<32|m.Share, &m.report)
}

func (m *matcher) chooseAndWrite() error {
	if m.plan.byRow() || !m.isSky() {
		return m.writeJoin()
	}
	if m.plan.Find == Best {
		if err := m.withLinks(m.chooseOneToOne); err != nil {
			return err
		}
		return m.writeJoin()
	}
	return m.withMemory(m.claimsBytes(), func() error {
		if err := m.chooseClaims(); err != nil {
			return err
		}
		return m.writeJoin()
	})
}

func (m *matcher) clearPartners() {
	m.partnerOf = slices.Repeat([]int32{kernel.None}, int(m.sides[1].Rows()))
}

func (m *matcher) writeJoin() error {
	defer func() { m.partnerOf = nil }()
	m.taken.reset(m.sides[1].Rows())
	m.takenAgain.reset(m.sides[1].Rows())
	err := m.eachTile(0, m.writeTile)
	if err == nil && m.plan.countsReuse() && m.isSky() {
		err = m.countReuse()
	}
	if err != nil || !m.plan.Join.B {
		return err
	}
	return m.eachTile(1, m.writeUntaken)
}

// writeUntaken writes those rows of the second catalogue's loaded tile that no block has paired.
func (m *matcher) writeUntaken(tile shuffle.Range, rows *rule.Rows) error {
	verdicts, err := m.bestNotes(rows.Numbers)
	if err != nil {
		return err
	}
	m.picked = m.picked[:0]
	for row, number := range rows.Numbers {
		if !m.taken.has(tile.Start+int64(row)) && verdicts[number].Count == 0 && m.isHome(rows, row) {
			m.picked = append(m.picked, int32(row))
		}
	}
	return m.rows.writeAlone(1, m.sides[1].Tile, m.picked)
}

// writeTile writes the pairs of the first catalogue's loaded tile, and then its rows that are in none.
func (m *matcher) writeTile(tile shuffle.Range, a *rule.Rows) (err error) {
	m.partners = append(m.partners[:0], make([]uint8, a.Len())...)
	if m.plan.Counts || m.plan.Probability {
		if err := m.findCandidates(a, &m.rows.candidates); err != nil {
			return err
		}
	}
	switch {
	case !m.isSky():
	case m.plan.Find == All:
		err = m.eachPair(a, m.pairsWriter(a))
	case m.plan.Find == Best1:
		err = m.writeNearest(a)
	default:
		err = m.eachChosenPair(tile, a, m.pairsWriter(a))
	}
	if err != nil {
		return err
	}
	var with [3]int64
	m.picked = m.picked[:0]
	for row, n := range m.partners {
		if with[n]++; m.plan.Join.A && n == 0 {
			m.picked = append(m.picked, int32(row))
		}
	}
	m.report.Count(MatchedRows, with[1]+with[2])
	m.report.Count(SeveralRows, with[2])
	return m.rows.writeAlone(0, m.sides[0].Tile, m.picked)
}

func (m *matcher) countPairs(rows []int32) {
	for _, row := range rows {
		m.partners[row] = min(m.partners[row]+1, 2)
	}
	m.report.Count(Pairs, int64(len(rows)))
}

// pairsWriter returns what writes pairs of the first catalogue's loaded tile as they come,
// so that its memory does not depend on how many there are.
func (m *matcher) pairsWriter(a *rule.Rows) pairsVisitor {
	sides, loaded := []picks{picksOf(m.sides[0].Tile), {}}, shuffle.Range{}
	return func(tile shuffle.Range, b *rule.Rows, p kernel.Pairs) error {
		m.countPairs(p.A)
		m.sample.addPairs(a, b, p.A, p.B, p.Sep)
		for i := 0; i < len(p.B) && m.plan.Join.B; i++ {
			m.taken.add(tile.Start + int64(p.B[i]))
		}
		if !m.plan.Join.Pairs {
			return nil
		}
		if tile != loaded {
			sides[1], loaded = picksOf(m.sides[1].Tile), tile
		}
		sides[0].rows, sides[1].rows, sides[1].sep, sides[1].score = p.A, p.B, p.Sep, p.Score
		return m.rows.write(sides)
	}
}

func (m *matcher) resetChosen() {
	m.picked = m.picked[:0]
	for i := range m.chosen {
		c := &m.chosen[i]
		c.rows, c.sep, c.score = c.rows[:0], c.sep[:0], c.score[:0]
	}
}

func (m *matcher) writeNearest(a *rule.Rows) error {
	others := m.nearest[1:]
	for i := range others {
		if err := m.findNearest(a, i+1); err != nil {
			return err
		}
		m.countMatchedBy(i+1, a.Len())
	}
	needed := len(others) // partners that a row must have
	if m.plan.Join.A {
		needed = 1
	}
	m.resetChosen()
	for row := range a.Len() {
		for place := range m.plan.Neighbours {
			found := 0
			for i := range others {
				if others[i].Of(row)[place].Row != kernel.None {
					found++
				}
			}
			if found < needed {
				break
			}
			m.picked = append(m.picked, int32(row))
			for i := range others {
				p := &others[i].Of(row)[place]
				m.chosen[i+1].add(p.Row, p.Sep, p.Score)
			}
		}
	}
	return m.writeChosen()
}

// countMatchedBy counts, in a job of three or more catalogues, the rows of the tile that have a partner in one of them.
func (m *matcher) countMatchedBy(catalogue, rows int) {
	if len(m.sides) == 2 {
		return
	}
	var matched int64
	for row := range rows {
		if m.nearest[catalogue].Of(row)[0].Row != kernel.None {
			matched++
		}
	}
	m.report.Count(MatchedBy.Of(catalogue), matched)
}

// eachChosenPair visits the pairs in partnerOf that have a row of the first catalogue's loaded tile.
func (m *matcher) eachChosenPair(tileA shuffle.Range, a *rule.Rows, visit pairsVisitor) error {
	return m.eachTile(1, func(tile shuffle.Range, rows *rule.Rows) error {
		s, p := m.search(a, rows), &m.pairs
		p.A, p.B, p.Sep, p.Score = p.A[:0], p.B[:0], p.Sep[:0], p.Score[:0]
		for row, partner := range m.partnerOf[tile.Start:tile.End] {
			if int64(partner) >= tileA.Start && int64(partner) < tileA.End {
				p.A, p.B = append(p.A, partner-int32(tileA.Start)), append(p.B, int32(row))
			}
		}
		for i := range p.A {
			sep, score, _ := s.Test(p.A[i], p.B[i])
			p.Sep, p.Score = append(p.Sep, sep), append(p.Score, score)
		}
		return visit(tile, rows, *p)
	})
}

// writeChosen goes back for the columns of the partners of the picked rows.
func (m *matcher) writeChosen() error {
	m.countPairs(m.picked)
	for i := 0; i < len(m.picked) && m.plan.countsReuse(); i++ {
		row := m.chosen[1].rows[i]
		if m.taken.has(row) {
			m.takenAgain.add(row)
		}
		m.taken.add(row)
	}
	step := len(m.picked)
	for _, side := range m.sides[1:] {
		step = min(step, side.FetchRows())
	}
	sides := slices.Repeat([]picks{picksOf(m.sides[0].Tile)}, len(m.sides))
	for lo := 0; lo < len(m.picked); lo += step {
		hi := min(lo+step, len(m.picked))
		sides[0].rows = m.picked[lo:hi]
		for i, c := range m.chosen[1:] {
			tile, places, err := m.sides[i+1].Fetch(c.rows[lo:hi])
			if err != nil {
				return err
			}
			sides[i+1] = picks{tile: tile, rowSize: tile.MaxRowSize(), rows: places, sep: c.sep[lo:hi], score: c.score[lo:hi]}
		}
		m.sample.addPairs(m.plan.Rule.View(0, sides[0].tile), m.plan.Rule.View(1, sides[1].tile), sides[0].rows, sides[1].rows, sides[1].sep)
		if !m.plan.Join.Pairs {
			continue
		}
		if err := m.rows.write(sides); err != nil {
			return err
		}
	}
	return nil
}

func (m *matcher) Finish() ([]schema.Pack, schema.Tally, error) {
	if m.fixed != nil {
		m.report.Count(CellCopies, m.fixed.Copies)
		m.report.Count(Comparisons, m.fixed.Comparisons)
	}
	if err := m.sample.stage(m.area, &m.report); err != nil {
		return nil, m.report, err
	}
	return m.rows.finish(m.report)
}

func (m *matcher) Close() {
	m.rows.close()
	m.closeFetchers()
}
