package catalog

import (
	"context"
	"errors"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/engine/budget"
	"github.com/skybeam-project/skybeam/internal/source/cone"
	"github.com/skybeam-project/skybeam/schema/option"
)

// smallCone is the most bytes that a search of an index holds without claiming them.
const smallCone = 1 << 20

// Cone returns the rows within a radius of a centre, in the order in which they are stored,
// with their distance from it as the last column, sep_arcsec.
func (c *Catalog) Cone(ctx context.Context, centre healpix.Point, radius healpix.Angle) (_ *Table, err error) {
	defer inGoTerms(&err)
	around := healpix.Cone{Centre: centre, Radius: radius}
	if err := (healpix.Region{Cone: &around}).Validate(); err != nil {
		return nil, option.Usage(err)
	}
	if c.closed.Load() {
		return nil, ErrClosed
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	searcher, found := c.searchers.Get().(*cone.Searcher), &Table{}
	defer c.searchers.Put(searcher)
	if c.planned.IsCached() {
		found.Fields, found.Batches, err = searcher.Search(ctx, around, smallCone)
		if !errors.Is(err, budget.ErrShort) {
			return orNil(found, err)
		}
	}
	needs := budget.Needs{Lanes: 1, Reader: c.planned.ReaderMemory, Burden: c.planned.Burden, Pool: 16 * smallCone}
	return orNil(found, withEnoughMemory(ctx, c.resourcesOrDefault(), needs, func(work *engine.Workspace) error {
		return work.Do(func() (err error) {
			found.Fields, found.Batches, err = searcher.Search(ctx, around, work.Pool)
			return err
		})
	}))
}

func orNil(t *Table, err error) (*Table, error) {
	if err != nil {
		return nil, err
	}
	return t, nil
}
