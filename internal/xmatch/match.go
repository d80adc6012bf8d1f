package xmatch

import (
	"slices"

	"github.com/skybeam-project/skybeam/internal/catalog"
	"github.com/skybeam-project/skybeam/internal/kernel"
	"github.com/skybeam-project/skybeam/internal/output"
	"github.com/skybeam-project/skybeam/internal/shuffle"
	"github.com/skybeam-project/skybeam/internal/staging"
	"github.com/skybeam-project/skybeam/schema"
)

// Matcher matches blocks and encodes their rows. A block that does not fit in
// memory is taken in tiles: each of the first catalogue's with each of the second's.
type Matcher struct {
	area    *staging.Area
	plan    *Plan
	blocks  *blocks
	columns *Columns
	a, b    *shuffle.Side
	kernel  kernel.Matcher
	sink    *output.Sink
	report  schema.Report

	partners []uint8 // of each row of a's tile, up to 2
	nearest  kernel.Nearest
	chosen   kernel.Pairs
	room     int // pairs that the sink takes at once from these tiles
}

// NewMatcher returns one lane's matcher.
func NewMatcher(area *staging.Area) (*Matcher, error) {
	plan, err := planOf(area)
	if err != nil {
		return nil, err
	}
	m := &Matcher{
		area: area, plan: plan,
		a: shuffle.NewSide(area, plan.Catalogs[0].Packed().Fields, tileBytes(area.Budget)),
		b: shuffle.NewSide(area, plan.Catalogs[1].Packed().Fields, tileBytes(area.Budget)),
	}
	if m.blocks, err = staging.Get[blocks](area, blocksName); err != nil {
		return nil, err
	}
	if m.columns, err = ColumnsOf(area, plan); err != nil {
		return nil, err
	}
	m.sink = output.NewSink(area, plan.Format, m.columns.Fields, sinkBytes(area.Budget))
	return m, nil
}

// Do matches a block, or a share of one, into a piece.
func (m *Matcher) Do(group schema.BlockGroup) error {
	for catalogue, side := range []*shuffle.Side{m.a, m.b} {
		others := func(p schema.Pack) bool { return p.Key.Catalogue != int64(catalogue) }
		if err := side.Open(slices.DeleteFunc(slices.Clone(group.Packs), others)); err != nil {
			return err
		}
	}
	share := shuffle.Range{Start: m.a.Rows() * group.Share / group.Shares, End: m.a.Rows() * (group.Share + 1) / group.Shares}
	tilesA, tilesB := m.a.Tiles(share), m.b.Tiles(shuffle.Range{End: m.b.Rows()})
	for _, tile := range tilesA {
		if err := m.a.Load(tile); err != nil {
			return err
		}
		if err := m.matchTile(tilesB); err != nil {
			return err
		}
		m.area.Advance(Matching, MatchingTotal/int64(m.blocks.Blocks())/group.Shares/int64(len(tilesA)))
	}
	return m.sink.EndPiece(group.Block<<32|group.Share, &m.report)
}

func (m *Matcher) matchTile(tilesB []shuffle.Range) (err error) {
	m.partners = append(m.partners[:0], make([]uint8, m.a.Tile.Len())...)
	if m.plan.Find == Best1 {
		err = m.writeNearest(tilesB)
	} else {
		err = m.writeAll(tilesB)
	}
	var rows [3]int64
	for _, n := range m.partners {
		rows[n]++
	}
	m.report.Count(MatchedRows, rows[1]+rows[2])
	m.report.Count(SeveralRows, rows[2])
	return err
}

func (m *Matcher) loadB(tile shuffle.Range) error {
	if err := m.b.Load(tile); err != nil {
		return err
	}
	m.room = m.sink.Room(m.a.Tile.MaxRowSize() + m.b.Tile.MaxRowSize())
	return m.area.Err()
}

func (m *Matcher) writeAll(tilesB []shuffle.Range) error {
	for _, tile := range tilesB {
		if err := m.loadB(tile); err != nil {
			return err
		}
		if err := m.kernel.All(catalog.PointsOf(m.a.Tile), catalog.PointsOf(m.b.Tile), m.plan.Radius, m.write); err != nil {
			return err
		}
	}
	return nil
}

// writeNearest chooses among all the tiles first, and then goes back for the chosen rows' columns.
func (m *Matcher) writeNearest(tilesB []shuffle.Range) error {
	m.nearest.Reset(m.a.Tile.Len())
	for _, tile := range tilesB {
		if err := m.loadB(tile); err != nil {
			return err
		}
		m.kernel.Nearest(catalog.PointsOf(m.a.Tile), catalog.PointsOf(m.b.Tile), tile.Start, m.plan.Radius, &m.nearest)
	}
	for _, tile := range slices.Backward(tilesB) { // the last is still loaded
		p := kernel.Pairs{A: m.chosen.A[:0], B: m.chosen.B[:0], Sep: m.chosen.Sep[:0]}
		for a, b := range m.nearest.Row {
			if b >= tile.Start && b < tile.End {
				p.A, p.B, p.Sep = append(p.A, int32(a)), append(p.B, int32(b-tile.Start)), append(p.Sep, m.nearest.Sep[a])
			}
		}
		if m.chosen = p; len(p.A) == 0 {
			continue
		}
		if err := m.loadB(tile); err != nil {
			return err
		}
		if err := m.write(p); err != nil {
			return err
		}
	}
	return nil
}

// write adds pairs of the loaded tiles to the output.
func (m *Matcher) write(p kernel.Pairs) error {
	for _, row := range p.A {
		m.partners[row] = min(m.partners[row]+1, 2)
	}
	out := m.sink.Rows
	for lo := 0; lo < len(p.A); lo += m.room {
		hi := min(lo+m.room, len(p.A))
		if err := m.columns.gather(out, [2]schema.Batch{m.a.Tile, m.b.Tile}, [2][]int32{p.A[lo:hi], p.B[lo:hi]}); err != nil {
			return err
		}
		for i, seps := 0, schema.Extend[float64](&out[len(out)-1], hi-lo); i < len(seps); i++ {
			seps[i] = p.Sep[lo+i].Arcsec()
		}
		if err := m.sink.Added(); err != nil {
			return err
		}
	}
	return m.area.Err()
}

// Report returns the lane's pieces and counts.
func (m *Matcher) Report() schema.Report { return m.report }

// Close discards an unfinished piece.
func (m *Matcher) Close() { m.sink.Close() }
