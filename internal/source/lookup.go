package source

import (
	"context"
	"math"
	"slices"
	"sort"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine/budget"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

// LookUp makes the scanner of an index skip rows that are stored outside a coverage. If the
// catalogue IsCached it skips single rows, and otherwise only whole row groups.
func (s *Scanner) LookUp(within healpix.Coverage) {
	s.within, s.looksUp = within, true
	if !s.catalog.Region.IsSky() {
		s.within = within.Intersect(s.catalog.Indexed.Cover)
	}
}

// ScanCone is Scan for all the splits, and leaves out the rows that are not in a cone.
func (s *Scanner) ScanCone(ctx context.Context, cone *healpix.Cone, visit func() error) error {
	c := s.catalog
	s.cone = cone
	if !c.Indexed.Placed {
		for split := range c.Splits {
			if err := s.Scan(ctx, split, visit); err != nil {
				return err
			}
		}
		return nil
	}
	s.LookUp(s.cover(cone))
	next := 0
	for _, span := range s.within {
		lo, hi := Overlapping(c.Index.Leaves, span)
		for next = max(next, lo); next < hi; next++ {
			if err := s.Scan(ctx, next, visit); err != nil {
				return err
			}
		}
	}
	return nil
}

// cover returns a coverage that holds the stored place of every row in a cone. A loose one lets through
// some ten times as many rows, but a tight one takes as long to make as some thousand rows do to test.
func (s *Scanner) cover(cone *healpix.Cone) healpix.Coverage {
	const fewRows = 400
	c := s.catalog
	if c.IsCached() && c.RowsAround(*cone) <= fewRows {
		s.spans = healpix.NewMargin(cone.Radius+c.Slack()).Spans(s.spans[:0], healpix.FineCellAt(cone.Centre), c.LookUpOrder())
		return healpix.NewCoverage(s.spans)
	}
	return c.Stored(healpix.Region{Cone: cone}.Cover())
}

// RowsAround estimates an index's rows in a cone, were they everywhere as dense as at its centre or on average, whichever is more.
func (c *Catalog) RowsAround(cone healpix.Cone) int64 {
	density, centre := float64(c.Index.Rows), healpix.FineCellAt(cone.Centre)
	lo, hi := Overlapping(c.Index.Leaves, healpix.Span{First: centre, End: centre + 1})
	for _, leaf := range c.Index.Leaves[lo:hi] {
		density = max(density, float64(leaf.Rows)/healpix.Coverage{leaf.Cell.Span()}.Share())
	}
	sin := math.Sin(cone.Radius.Radians() / 2)
	return int64(min(density*sin*sin, float64(c.Index.Rows)))
}

// scanCached is Scan for a leaf of which only some rows are wanted.
func (s *Scanner) scanCached(ctx context.Context, split int, visit func() error) error {
	if !s.wants(s.within, s.catalog.Index.Leaves[split].Cell.Span()) {
		return nil
	}
	leaf, err := s.cachedLeaf(ctx, split)
	if err != nil {
		return err
	}
	groups := leaf.groups
	if leaf.inOrder {
		first, end := s.within[0].First, s.within[len(s.within)-1].End
		groups = groups[sort.Search(len(groups), func(i int) bool { return groups[i].span.End > first }):]
		groups = groups[:sort.Search(len(groups), func(i int) bool { return groups[i].span.First >= end })]
	}
	defer func() { s.gathered.places = s.gathered.places[:0] }() // a fault may leave some
	for i := range groups {
		if s.wants(s.within, groups[i].span) {
			if err := s.gatherGroup(ctx, split, &groups[i], visit); err != nil {
				return err
			}
		}
	}
	return s.visitGathered(ctx, split, visit)
}

// gathered is rows from a leaf's cached row groups, which make up a batch.
type gathered struct {
	file   File
	before int64   // the rows of the leaf's earlier files
	places []int64 // in the file; empty unless the batch is of this kind
	rows   []int32
}

func (s *Scanner) gatherGroup(ctx context.Context, split int, group *cachedGroup, visit func() error) error {
	g := &s.gathered
	if g.file != *group.file {
		if err := s.visitGathered(ctx, split, visit); err != nil {
			return err
		}
		g.file, g.before = *group.file, group.before
	}
	if (group.End-group.Start)*s.rowSize > s.catalog.cache.memory.Largest() {
		if s.OnlyCached {
			return budget.ErrShort
		}
		if err := s.visitGathered(ctx, split, visit); err != nil {
			return err
		}
		s.First = schema.FirstRowNumber(split) + schema.RowNumber(group.before+group.Start)
		return s.scanGroup(ctx, group.rowGroup, func(healpix.Span) error { return visit() })
	}
	from, err := s.cachedRows(ctx, group)
	if err != nil {
		return err
	}
	g.rows = from.appendWithin(g.rows[:0], s.within)
	for rest, most := g.rows, table.RowsPerBatch(s.rowSize); len(rest) > 0; {
		if len(g.places) == 0 {
			s.whole.Reset()
		}
		rows := rest[:min(len(rest), most-len(g.places))]
		rest = rest[len(rows):]
		for field, column := range s.inModel {
			s.whole[field].AppendRows(from.columns[column], rows)
		}
		for _, row := range rows {
			g.places = append(g.places, group.Start+int64(row))
		}
		if len(g.places) == most {
			if err := s.visitGathered(ctx, split, visit); err != nil {
				return err
			}
		}
	}
	return nil
}

// appendWithin appends, in ascending order, the rows whose positions are in a coverage.
func (g *groupRows) appendWithin(rows []int32, within healpix.Coverage) []int32 {
	all := g.fineCells
	if len(all) == 0 {
		return rows
	}
	first, last := g.guide[0], all[len(all)-1]
	for _, span := range within[sort.Search(len(within), func(i int) bool { return within[i].End > first }):] {
		if span.First > last {
			break
		}
		for at := g.firstFrom(span.First); at < len(all) && all[at] < span.End; at++ {
			rows = append(rows, int32(at))
		}
	}
	if g.rowOf != nil {
		for i, place := range rows {
			rows[i] = g.rowOf[place]
		}
		slices.Sort(rows)
	}
	return rows
}

// visitGathered makes a batch of the gathered rows, if there are any.
func (s *Scanner) visitGathered(ctx context.Context, split int, visit func() error) error {
	g := &s.gathered
	if len(g.places) == 0 {
		return context.Cause(ctx)
	}
	defer func() { g.places = g.places[:0] }()
	s.First = schema.FirstRowNumber(split) + schema.RowNumber(g.before)
	for field := range s.isWhole {
		s.isWhole[field] = true
	}
	return s.visitBatch(len(g.places), visit)
}

// placeOf returns how far a row of the batch is from First.
func (s *Scanner) placeOf(row int) int64 {
	if places := s.gathered.places; len(places) > 0 {
		return places[row]
	}
	return int64(row)
}
