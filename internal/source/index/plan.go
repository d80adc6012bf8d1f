// Package index is the work of each stage of writing a HATS collection, in plain Go.
package index

import (
	"fmt"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine/layout"
	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/source/scatter"
	"github.com/skybeam-project/skybeam/schema"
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

// The stages besides scatter.Reading, as a job's progress names them. They count rows.
const (
	Sampling = "sampling"
	Sorting  = "sorting"
)

// Names of the values that stages pass through staging.
const (
	planName     = "index"
	tilesName    = "tiles"
	samplePrefix = "sample"
)

// Share makes the plan known to the workers.
func (p *Plan) Share(area *staging.Area) error { return area.Put(planName, p) }

func planOf(area *staging.Area) (*Plan, error) { return staging.Get[Plan](area, planName) }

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
		return fmt.Errorf("--leaf-rows %d would make more than %d leaves; pass at least %d", p.LeafRows, maxLeaves, rows/maxLeaves+1)
	}
	return nil
}

// sample is the leaves of a share of the rows.
type sample struct {
	Rows   int64
	Leaves []healpix.FineCell
}

// Sampler reads the positions of splits.
type Sampler struct {
	area    *staging.Area
	scanner *source.Scanner
	share   float64
	sample  sample
}

// NewSampler returns one lane's sampler.
func NewSampler(area *staging.Area) (*Sampler, error) {
	plan, err := planOf(area)
	if err != nil {
		return nil, err
	}
	// 256 points tell a leaf's rows to about 6%.
	share := min(max(256/float64(plan.LeafRows), 1e4/float64(plan.Catalog.Rows+1)), 4e6/float64(plan.Catalog.Rows+1), 1)
	return &Sampler{area: area, scanner: plan.Catalog.NewScanner(), share: share}, nil
}

// Do samples a split.
func (s *Sampler) Do(split int64) error {
	return s.scanner.Scan(s.area.Context(), int(split), func() error {
		s.sample.Leaves = s.scanner.Sample(s.sample.Leaves, s.scanner.Points, s.share)
		s.sample.Rows += int64(len(s.scanner.Rows) - s.scanner.Missing)
		s.area.Advance(Sampling, int64(s.scanner.Points.Len()))
		return nil
	})
}

// Finish stages the sample, and returns a report that names it.
func (s *Sampler) Finish() ([]schema.Pack, schema.Tally, error) {
	name := s.area.NewName(samplePrefix)
	return nil, schema.Tally{Values: []string{name}}, s.area.Put(name, &s.sample)
}

// Close releases the sampler's file.
func (s *Sampler) Close() { s.scanner.Close() }

// NewReader returns one lane's reader, which sends each row to its tile and to those that it is within the margin of.
func NewReader(area *staging.Area) (*scatter.Reader, error) {
	plan, err := planOf(area)
	if err != nil {
		return nil, err
	}
	t, err := tilesOf(area)
	if err != nil {
		return nil, err
	}
	r := scatter.NewReader(area, plan.Catalog, t.Layout.Blocks(),
		func(dst []layout.Placement, _ int64, points healpix.Points, first int32) []layout.Placement {
			return t.Layout.Replicate(dst, points, nil, first)
		})
	for _, block := range t.Cut {
		r.Extra = append(r.Extra, schema.Pack{Key: schema.BlockKey{Block: block, Catalogue: fromOld}}) // it names no rows
	}
	return r, nil
}
