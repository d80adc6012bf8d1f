package scatter

import (
	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/catalog"
	"github.com/skybeam-project/skybeam/internal/layout"
	"github.com/skybeam-project/skybeam/internal/shuffle"
	"github.com/skybeam-project/skybeam/internal/staging"
)

// Fetcher reads a block's rows straight from an indexed catalogue.
type Fetcher struct {
	// Copies counts the rows that were taken from outside their blocks.
	Copies int64

	area       *staging.Area
	catalog    *catalog.Catalog
	scanner    *catalog.Scanner
	placements []layout.Placement
	rows       []int32
}

// NewFetcher returns one lane's fetcher, which the caller must Close.
func NewFetcher(area *staging.Area, c *catalog.Catalog) *Fetcher {
	return &Fetcher{area: area, catalog: c, scanner: c.NewScanner()}
}

// Fetch fills a side with the rows stored in a block and, if copies is set, those within the layout's reach of it.
func (f *Fetcher) Fetch(side *shuffle.Side, l layout.Layout, block int, copies bool) error {
	span, reach := healpix.Span{First: l.Bounds[block], End: l.Bounds[block+1]}, healpix.Angle(0)
	if copies {
		reach = l.Reach
	}
	s := f.scanner
	return side.Fill(func(added func() error) error {
		return s.ScanNear(f.area.Context(), span, reach, func(stored healpix.Span) error {
			rows := s.Rows
			if stored.First < span.First || stored.End > span.End || s.Missing > 0 {
				rows = f.choose(l, block, copies, stored)
			}
			if err := s.Take(side.Tile, rows); err != nil {
				return err
			}
			return added()
		})
	})
}

// choose returns the rows of the scanner's batch that belong in a block.
func (f *Fetcher) choose(l layout.Layout, block int, copies bool, stored healpix.Span) []int32 {
	span, points := healpix.Span{First: l.Bounds[block], End: l.Bounds[block+1]}, f.scanner.Points
	margin := healpix.NewMargin(l.Reach)
	f.rows = f.rows[:0]
	for _, row := range f.scanner.Rows {
		p := points.At(int(row))
		if p.IsNaN() {
			continue
		}
		leaf, first, end := margin.Locate(p)
		// A row that strays over the edge of its leaf stays with it.
		if span.Holds(min(max(leaf, stored.First), stored.End-1)) {
			f.rows = append(f.rows, row)
			continue
		}
		if !copies || !span.Overlaps(healpix.Span{First: first, End: end}) {
			continue
		}
		f.placements = l.Replicate(f.placements[:0], points.Slice(int(row), int(row)+1), row)
		for _, placement := range f.placements {
			if int(placement.Block) == block {
				f.rows, f.Copies = append(f.rows, row), f.Copies+1
			}
		}
	}
	return f.rows
}

// Close releases the fetcher's file.
func (f *Fetcher) Close() { f.scanner.Close() }

// FetchUnplaced fills a side with the rows that an index keeps beside its leaves, because they have no position.
func (f *Fetcher) FetchUnplaced(side *shuffle.Side) error {
	return side.Fill(func(added func() error) error {
		split := f.catalog.UnplacedSplit()
		if split == len(f.catalog.Splits) {
			return nil
		}
		return f.scanner.Scan(f.area.Context(), split, func() error {
			if err := f.scanner.Take(side.Tile, f.scanner.Rows); err != nil {
				return err
			}
			return added()
		})
	})
}
