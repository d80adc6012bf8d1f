package stage

import (
	"fmt"
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/source/hats"
	"github.com/skybeam-project/skybeam/internal/source/partition"
	"github.com/skybeam-project/skybeam/schema"
)

// newFetchers returns what reads each catalogue of a Stored job.
func newFetchers(k *plan.Known) (fetchers []*partition.Fetcher) {
	for i, c := range k.Catalogs {
		s, measurer := c.NewScanner(), k.Rule.NewMeasurer(i, rule.Span{})
		s.Unnumbered = !k.NeedsNumbers()
		fetchers = append(fetchers, &partition.Fetcher{
			Catalog: c, Scanner: s, Layout: &k.Blocks.Layout, Copied: k.IsCopied(i), KeepsAll: k.Join.Keeps(i),
			Take: func(dst schema.Batch, rows []int32) error {
				if err := measurer.Measure(s); err != nil {
					return err
				}
				measurer.AppendTraits(dst, rows)
				return s.Take(dst, rows)
			},
		})
	}
	return fetchers
}

// fetch fills the inputs from the indexes: the smallest first, since it tells what the others can skip.
func (b *blockLane) fetch() error {
	first := b.known.Surveyed()
	var near *healpix.Coverage
	for n := range b.Inputs {
		catalogue := (first + n) % len(b.Inputs)
		f, in := b.fetchers[catalogue], b.Inputs[catalogue]
		at := slices.IndexFunc(b.Packs, func(p schema.Pack) bool { return p.Key.Catalogue == int64(catalogue) })
		f.Counts, f.Scanner.Wanted = partition.Counts{}, nil
		if at < 0 {
			if err := in.Open(nil, catalogue); err != nil {
				return err
			}
			continue
		}
		if b.IsSky() && b.known.CanSkip(catalogue) && b.mayBeSparse(first, b.Packs[at].Rows) {
			if near == nil {
				near = new(b.around(source.PointsOf(b.Inputs[first].Window)))
			}
			f.Scanner.Wanted = near.Overlaps
		}
		if err := f.Fetch(b.work.Context, in, min(int(b.Number), b.Layout.Blocks())); err != nil {
			return err
		}
	}
	return nil
}

// mayBeSparse reports whether an input that was just filled may leave untouched some row groups of another, of so many rows.
func (b *blockLane) mayBeSparse(catalogue int, others int64) bool {
	in := b.Inputs[catalogue]
	const rowsPerGroup = 256 // so many, unless they cluster, touch them all
	few := in.Rows() <= others/hats.GroupRows*rowsPerGroup || !b.known.Catalogs[catalogue].Region.IsSky()
	return few && int64(in.Window.Len()) == in.Rows() || in.Rows() == 0
}

// around returns a coverage that holds the stored place of every partner of some of the block's points.
func (b *blockLane) around(points healpix.Points) healpix.Coverage {
	cell := b.Layout.Span(int(b.Number)).Cells(nil)[0]
	order := min(cell.Order+source.RimOrders, healpix.MaxOrder)
	var spans []healpix.Span
	for i := range points.Len() {
		if span := healpix.CellAt(points.At(i), order).Span(); i == 0 || span != spans[len(spans)-1] {
			spans = append(spans, span)
		}
	}
	return healpix.NewCoverage(spans).Widen(b.known.PartnerReach(), 2)
}

const blocksFetched = "blocks_fetched"

// countFetched adds to the tally what the block has read, once for all its portions.
func (b *blockLane) countFetched() {
	if b.fetchers == nil || b.Portion > 0 {
		return
	}
	b.Tally.Count(blocksFetched, 1)
	for i, f := range b.fetchers {
		b.Tally.Count(partition.Read.Of(i), f.Read)
		b.Tally.Count(partition.LeftOut.Of(i), f.LeftOut)
		b.Tally.Count(partition.CopiedRows, f.Copies)
		b.Tally.Count(partition.Kept.Of(i), b.Inputs[i].Rows()-f.Copies)
	}
}

// CheckDone guards against a runner that ends a Stored job early and calls it done.
func CheckDone(p *plan.Plan, tally *schema.Tally) error {
	if done, all := tally.Counts[blocksFetched], tally.Counts[plan.BlockCount]; p.Stored() && done != all {
		return fmt.Errorf("the runner says that the job has finished, but %d of its %d blocks were matched", done, all)
	}
	return nil
}
