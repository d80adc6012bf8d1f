package xmatch

import (
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/source/hats"
	"github.com/skybeam-project/skybeam/internal/source/scatter"
	"github.com/skybeam-project/skybeam/schema"
)

// newFetchers prepares a block of a Stored job to read each catalogue.
func (b *block) newFetchers() {
	for i, c := range b.plan.Catalogs {
		s, measurer := c.NewScanner(), b.plan.Rule.NewMeasurer(i, rule.Span{})
		s.Unnumbered = !b.plan.needsNumbers()
		b.fetchers = append(b.fetchers, &scatter.Fetcher{
			Catalog: c, Scanner: s, Layout: &b.blocks.Layout, Copied: b.plan.isCopied(i), KeepsAll: b.plan.Join.keeps(i),
			Take: func(dst schema.Batch, rows []int32) error {
				if err := measurer.Measure(s); err != nil {
					return err
				}
				measurer.AppendTraits(dst, rows)
				return s.Take(dst, rows)
			},
		})
	}
}

// fetch fills the sides from the indexes: the smallest first, since it tells what the others can skip.
func (b *block) fetch() error {
	first := b.plan.Surveyed()
	var near *healpix.Coverage
	for n := range b.sides {
		catalogue := (first + n) % len(b.sides)
		f, side := b.fetchers[catalogue], b.sides[catalogue]
		at := slices.IndexFunc(b.Packs, func(p schema.Pack) bool { return p.Key.Catalogue == int64(catalogue) })
		if f.Counts, f.Scanner.Wanted = (scatter.Counts{}), nil; at < 0 {
			if err := side.Open(nil, catalogue); err != nil {
				return err
			}
			continue
		}
		if b.isSky() && b.plan.canPass(catalogue) && b.mayBeSparse(first, b.Packs[at].Rows) {
			if near == nil {
				near = new(b.around(source.PointsOf(b.sides[first].Tile)))
			}
			f.Scanner.Wanted = near.Overlaps
		}
		if err := f.Fetch(b.area.Context(), side, min(int(b.Block), b.blocks.Blocks())); err != nil {
			return err
		}
	}
	return nil
}

// mayBeSparse reports whether a side that was just filled may leave untouched some row groups of another, of so many rows.
func (b *block) mayBeSparse(catalogue int, others int64) bool {
	side := b.sides[catalogue]
	const rowsPerGroup = 256 // so many, unless they cluster, touch them all
	few := side.Rows() <= others/hats.GroupRows*rowsPerGroup || !b.plan.Catalogs[catalogue].Region.IsSky()
	return few && int64(side.Tile.Len()) == side.Rows() || side.Rows() == 0
}

// around returns a coverage that holds the stored place of every partner of some of the block's points.
func (b *block) around(points healpix.Points) healpix.Coverage {
	cell := b.blocks.Span(int(b.Block)).Cells(nil)[0]
	order := min(cell.Order+source.RimOrders, healpix.MaxOrder)
	var spans []healpix.Span
	for i := range points.Len() {
		if span := healpix.CellAt(points.At(i), order).Span(); i == 0 || span != spans[len(spans)-1] {
			spans = append(spans, span)
		}
	}
	return healpix.NewCoverage(spans).Widen(b.plan.footprintReach(), 2)
}

const blocksFetched = "blocks_fetched"

// countFetched adds to a report what the block has read, once for all its shares.
func (b *block) countFetched(report *schema.Tally) {
	if b.fetchers == nil || b.Share > 0 {
		return
	}
	report.Count(blocksFetched, 1)
	for i, f := range b.fetchers {
		report.Count(Read.Of(i), f.Read)
		report.Count(LeftOut.Of(i), f.LeftOut)
		report.Count(CopiedRows, f.Copies)
		report.Count(Kept.Of(i), b.sides[i].Rows()-f.Copies)
	}
}

func (b *block) closeFetchers() {
	for _, f := range b.fetchers {
		f.Scanner.Close()
	}
}
