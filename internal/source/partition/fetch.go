package partition

import (
	"context"
	"errors"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine/layout"
	"github.com/skybeam-project/skybeam/internal/engine/pack"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

// Fetcher reads a block's rows straight from an indexed catalogue.
type Fetcher struct {
	Catalog *source.Catalog
	Scanner *source.Scanner
	Layout  *layout.Layout
	// Copied makes a block take the rows within the layout's reach of it too. The
	// reach must then be at least the catalogue's slack.
	Copied bool
	// KeepsAll makes it an error to leave out a row of a leaf because it has no position.
	KeepsAll bool
	// Take is the scanner's, or does more for the same rows.
	Take func(dst schema.Batch, rows []int32) error

	Counts
	placements []layout.Placement
	rows       []int32
}

// Counts is the rows that the last Fetch read, those of them that were left out, and those that it took from outside the block.
type Counts struct{ Read, LeftOut, Copies int64 }

// Fetch fills a reader with a block's rows. The block after the layout's last is the rows without a position.
func (f *Fetcher) Fetch(ctx context.Context, into *pack.Reader, block int) error {
	s := f.Scanner
	f.Counts = Counts{}
	return into.Fill(func(added func() error) error {
		take := func(rows []int32) error {
			f.Read += int64(s.Points.Len())
			if err := f.Take(into.Window, rows); err != nil {
				return err
			}
			return added()
		}
		if block == f.Layout.Blocks() {
			return s.Scan(ctx, f.Catalog.UnplacedSplit(), func() error {
				f.LeftOut += int64(s.Points.Len() - len(s.Rows))
				return take(s.Rows)
			})
		}
		span, reach := f.Layout.Span(block), healpix.Angle(0)
		if f.Copied {
			reach = f.Layout.Reach
		}
		return s.ScanNear(ctx, span, reach, func(stored healpix.Span) error {
			// A row group that several blocks read is counted by the first.
			if span.Holds(stored.First) {
				f.LeftOut += int64(s.Points.Len() - len(s.Rows))
			}
			if span.First <= stored.First && stored.End <= span.End && s.Missing == 0 {
				return take(s.Rows)
			}
			if err := f.choose(block, stored); err != nil {
				return err
			}
			return take(f.rows)
		})
	})
}

var errUnplaced = errors.New("is missing in a leaf; to keep such rows, name the catalogue's dataset folder")

// choose sets rows to those of the scanner's batch that belong in a block.
func (f *Fetcher) choose(block int, stored healpix.Span) error {
	span, points, margin := f.Layout.Span(block), f.Scanner.Points, healpix.NewMargin(f.Layout.Reach)
	f.rows = f.rows[:0]
	rows := f.Scanner.Rows
	for i, fineCell := range points.FineCells() {
		row := int32(i)
		if len(rows) == 0 || rows[0] != row {
			continue
		}
		rows = rows[1:]
		if fineCell == healpix.FineCells && f.KeepsAll {
			return f.Scanner.Explain(&table.ValueError{Row: int(row), Err: errUnplaced}, f.Catalog.Position.RA.Field)
		} else if fineCell == healpix.FineCells {
			continue
		}
		if !f.Copied {
			// A row that strays over the edge of its row group is owned by a block that reads that group.
			fineCell = min(max(fineCell, stored.First), stored.End-1)
		}
		if span.Holds(fineCell) {
			f.rows = append(f.rows, row)
		} else if first, end := margin.Bounds(fineCell); f.Copied && span.Overlaps(healpix.Span{First: first, End: end}) {
			f.placements = f.Layout.Replicate(f.placements[:0], points.Slice(int(row), int(row)+1), nil, row)
			for _, placement := range f.placements {
				if int(placement.Block) == block {
					f.rows, f.Copies = append(f.rows, row), f.Copies+1
				}
			}
		}
	}
	return nil
}
