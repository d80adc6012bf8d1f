package source

import (
	"context"
	"errors"
	"fmt"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/source/hats"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/format/parquet"
	"github.com/skybeam-project/skybeam/schema"
)

// scanSplitLeaf is Scan for an indexed catalogue.
func (s *Scanner) scanSplitLeaf(ctx context.Context, split int, visit func() error) error {
	c, skips := s.catalog, s.looksUp || s.Wanted != nil
	switch {
	case split == c.UnplacedSplit():
		if skips || c.Splits[split].Bytes == 0 {
			return nil
		}
		return s.scanLeaf(ctx, *c.Index.NoPosition, split, healpix.Sky, s.within, func(healpix.Span) error { return visit() })
	case c.IsCached() && (skips || !c.Region.IsSky()): // to read it all would only empty the cache
		return s.scanCached(ctx, split, visit)
	}
	return s.scanLeaf(ctx, c.Index.Leaves[split], split, c.Index.Leaves[split].Cell.Span(), s.within, func(healpix.Span) error { return visit() })
}

// ScanNear visits batches of a Placed catalogue that hold, once each, all the rows stored within
// reach of a block, and others too. It tells visit the span that a batch's rows are stored in.
func (s *Scanner) ScanNear(ctx context.Context, block healpix.Span, reach healpix.Angle, visit func(stored healpix.Span) error) error {
	c, leaves := s.catalog, s.catalog.Index.Leaves
	wanted := healpix.Coverage{block}
	if reach > 0 {
		wanted = wanted.Widen(reach+c.Slack(), RimOrders)
	}
	wanted = wanted.Intersect(c.Indexed.Cover)
	inLeaves := wanted
	if cell, ok := c.LeafAround(block); ok && reach > 0 && c.HasMargin(reach) {
		inLeaves = healpix.Coverage{cell.Span()}.Intersect(wanted)
		if lo, hi := Overlapping(c.Index.Margins, block); lo < hi {
			if err := s.scanLeaf(ctx, c.Index.Margins[lo], 0, healpix.Sky, wanted, visit); err != nil {
				return err
			}
		}
	}
	next := 0
	for _, span := range inLeaves {
		lo, hi := Overlapping(leaves, span)
		for next = max(next, lo); next < hi; next++ {
			if err := s.scanLeaf(ctx, leaves[next], next, leaves[next].Cell.Span(), wanted, visit); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Scanner) wants(within healpix.Coverage, span healpix.Span) bool {
	return within.Overlaps(span) && (s.Wanted == nil || s.Wanted(span))
}

// scanLeaf reads the row groups that may have a wanted fine cell, of a file whose rows are all in a span.
func (s *Scanner) scanLeaf(ctx context.Context, leaf hats.Leaf, split int, all healpix.Span, within healpix.Coverage, visit func(healpix.Span) error) error {
	if !s.wants(within, all) {
		return nil
	}
	return s.eachFileOf(ctx, leaf, all, func(groups []rowGroup) (err error) {
		for i := 0; i < len(groups) && err == nil; i++ {
			if s.wants(within, groups[i].span) {
				s.First = schema.FirstRowNumber(split) + schema.RowNumber(groups[i].before+groups[i].Start)
				err = s.scanGroup(ctx, groups[i], visit)
			}
		}
		return err
	})
}

// rowGroup is some rows of a leaf, with the span that they are stored in.
type rowGroup struct {
	table.Part
	span   healpix.Span
	file   *File
	before int64 // the rows of the leaf's earlier files
}

// groupsOf returns the row groups that have any rows, of a file whose rows are all in a span.
func (s *Scanner) groupsOf(ctx context.Context, leaf hats.Leaf, all healpix.Span) (file File, groups []rowGroup, err error) {
	file = File{Path: leaf.Path, Size: leaf.Bytes}
	if s.file != nil && s.file.Path == leaf.Path {
		file = s.file.File
	} else if file.Size == 0 {
		entry, err := storage.Stat(ctx, leaf.Path)
		if err != nil {
			return file, nil, err
		}
		file.Size = entry.Size
	}
	if err := s.turnTo(ctx, file); err != nil {
		return file, nil, err
	}
	index := s.catalog.Index
	stored, ok := parquet.Groups(s.file.plain, index.Healpix)
	if !ok {
		return file, nil, fmt.Errorf("%s: it is not Parquet, as a HATS leaf must be", storage.Redact(leaf.Path))
	}
	for _, group := range stored {
		span := all
		if order := index.HealpixOrder; group.Bounded && order >= 0 && order <= healpix.MaxOrder {
			first, last := healpix.Cell{Order: order, Index: group.Least}, healpix.Cell{Order: order, Index: group.Greatest}
			// Statistics that disagree with the leaf are not believed.
			if own := (healpix.Span{First: first.Span().First, End: last.Span().End}); all.Holds(own.First) && all.Holds(own.End-1) {
				span = own
			}
		}
		if group.Start < group.End {
			groups = append(groups, rowGroup{Part: group.Part, span: span})
		}
	}
	return file, groups, nil
}

func (s *Scanner) scanGroup(ctx context.Context, group rowGroup, visit func(healpix.Span) error) error {
	return s.scanPart(ctx, Part{File: *group.file, Part: group.Part}, func() error {
		if err := s.checkStored(group.span); err != nil {
			return err
		}
		return visit(group.span)
	})
}

// checkStored refuses another program's catalogue whose rows are not where it says, since pairs would be lost.
func (s *Scanner) checkStored(stored healpix.Span) error {
	c := s.catalog
	if c.Slack() == 0 || !c.Indexed.Placed {
		return nil
	}
	for _, row := range s.Rows {
		p := s.Points.At(int(row))
		if p.IsNaN() || stored.Holds(healpix.FineCellAt(p)) {
			continue
		}
		// This cover is at most 7% wider than its cone, and so within the slack.
		if near := (healpix.Region{Cone: &healpix.Cone{Centre: p, Radius: c.Slack() * 0.9}}); !near.Cover().Overlaps(stored) {
			return s.Explain(&table.ValueError{Row: int(row), Err: errOutside}, c.Position.RA.Field)
		}
	}
	return nil
}

var errOutside = errors.New("puts the row outside its leaf; to read the catalogue as plain files, name its dataset folder")
