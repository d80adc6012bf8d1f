// Package index is the work of each stage of writing a HATS collection, in plain Go.
package index

import (
	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/engine/layout"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/source/partition"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Plan is what the launcher knows of a job before any row is read.
type Plan struct {
	Catalog *source.Catalog
	// Old is the index that the rows are added to, or nil.
	Old *source.Catalog
	// Rewrite says that Old has gained a column, so that none of its files can stay.
	Rewrite  bool
	Margin   healpix.Angle
	LeafRows int64
}

// The stages besides partition.Reading, as a job's progress names them. They count rows.
const (
	Sampling = "sampling"
	Sorting  = "sorting"
)

const (
	// A leaf of usualRows is sorted, and later matched, near the processor.
	usualRows  = 250_000
	usualBytes = 64 << 20
	// Past usualLeaves full ones, leaves grow with the catalogue.
	usualLeaves = 8 << 10
	maxLeaves   = 64 << 10
)

// ChooseLeafRows sets LeafRows if the user has not.
func (p *Plan) ChooseLeafRows() error {
	rows, usual := p.Catalog.Rows, min(usualRows, usualBytes/p.Catalog.RowSize())
	if p.Old != nil {
		rows, usual = rows+p.Old.Rows, p.Old.Index.Manifest.LeafRows
	}
	if p.LeafRows == 0 {
		p.LeafRows = max(usual, rows/usualLeaves, 1)
	}
	if rows/p.LeafRows > maxLeaves {
		return option.Errorf("%s would make more than %d leaves; pass at least %d", option.LeafRows.As(p.LeafRows), maxLeaves, rows/maxLeaves+1)
	}
	return nil
}

// Sample is the fine cells of a share of the rows.
type Sample struct {
	Rows      int64
	FineCells []healpix.FineCell
}

// Merge takes in a lane's sample.
func (s *Sample) Merge(lane *Sample) {
	s.Rows, s.FineCells = s.Rows+lane.Rows, append(s.FineCells, lane.FineCells...)
}

// Sampler reads the positions of splits.
type Sampler struct {
	work    *engine.Workspace
	scanner *source.Scanner
	share   float64
	sample  Sample
}

// NewSampler returns one lane's sampler.
func NewSampler(work *engine.Workspace, plan *Plan) *Sampler {
	// 256 points tell a leaf's rows to about 6%.
	share := min(max(256/float64(plan.LeafRows), 1e4/float64(plan.Catalog.Rows+1)), 4e6/float64(plan.Catalog.Rows+1), 1)
	return &Sampler{work: work, scanner: plan.Catalog.NewScanner(), share: share}
}

// Do samples a split.
func (s *Sampler) Do(split schema.Task) error {
	return s.scanner.Scan(s.work.Context, int(split.Number), func() error {
		s.sample.FineCells = s.scanner.Sample(s.sample.FineCells, s.scanner.Points, s.share)
		s.sample.Rows += int64(len(s.scanner.Rows) - s.scanner.Missing)
		s.work.Progress.Advance(Sampling, int64(s.scanner.Points.Len()))
		return nil
	})
}

// Finish returns the sample.
func (s *Sampler) Finish() (*Sample, error) { return &s.sample, nil }

// Close releases the sampler's file.
func (s *Sampler) Close() { s.scanner.Close() }

// Partitioner sends each row to its leaf, and to those that it is within the margin of.
type Partitioner struct {
	*partition.Partitioner
	leaves *Leaves
}

// NewPartitioner returns one lane's partitioner.
func NewPartitioner(work *engine.Workspace, plan *Plan, leaves *Leaves) Partitioner {
	place := func(dst []layout.Placement, _ int64, points healpix.Points, first int32) []layout.Placement {
		return leaves.Layout.Replicate(dst, points, nil, first)
	}
	return Partitioner{partition.NewForOne(work, plan.Catalog, leaves.Layout.Blocks(), place), leaves}
}

// Finish adds, in the lane that read the first split, packs of no rows that give work to the leaves that were cut.
func (p Partitioner) Finish() (partition.Result, error) {
	result, err := p.Partitioner.Finish()
	if result.Census.Splits[0] != nil {
		for _, block := range p.leaves.Cut {
			result.Packs = append(result.Packs, schema.Pack{Key: schema.BlockKey{Block: block, Catalogue: fromOld}})
		}
	}
	return result, err
}
