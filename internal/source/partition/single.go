package partition

import (
	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/engine/layout"
	"github.com/skybeam-project/skybeam/internal/engine/pack"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/schema"
)

// Reading is the usual name of the stage in a job's progress.
const Reading = "reading"

// Placer is a Router that takes every row. It appends the blocks of some points of a split, whose rows are numbered from first.
type Placer func(dst []layout.Placement, split int64, points healpix.Points, first int32) []layout.Placement

// Route implements Router.
func (place Placer) Route(s *source.Scanner, split *Split, run *pack.Run) error {
	first := run.Rows.Len()
	if err := s.Take(run.Rows, s.Rows); err != nil {
		return err
	}
	run.Placements = place(run.Placements, split.Number, source.PointsOf(run.Rows).Slice(first, run.Rows.Len()), int32(first))
	return nil
}

// NewForOne is New for a job that takes all the rows of one catalogue as they are.
func NewForOne(work *engine.Workspace, c *source.Catalog, blocks int, place Placer) *Partitioner {
	return New(work, Catalogs{c}, func(int) []schema.Field { return c.Packed().Fields }, blocks, place)
}
