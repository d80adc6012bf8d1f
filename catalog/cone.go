package catalog

import (
	"cmp"
	"context"
	"errors"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/engine/budget"
	"github.com/skybeam-project/skybeam/internal/source/cone"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Cone returns the rows within a radius of a centre, in the order in which they are stored,
// with their distance from it as the last column, sep_arcsec.
func (c *Catalog) Cone(ctx context.Context, centre healpix.Point, radius healpix.Angle) (_ *Table, err error) {
	defer inGoTerms(&err)
	around := healpix.Cone{Centre: centre, Radius: radius}
	if err := cmp.Or(c.readable(), option.Usage(healpix.Region{Cone: &around}.Validate())); err != nil {
		return nil, err
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	found := &Table{}
	if err := c.smallCone(ctx, around, found); !errors.Is(err, budget.ErrShort) {
		return orNil(found, err)
	}
	needs := budget.Needs{Lanes: 1, Reader: c.planned.ReaderMemory, Burden: c.planned.Burden, Pool: 16 << 20}
	return orNil(found, withEnoughMemory(ctx, orDefault(c.resources), needs, func(work *engine.Workspace) error {
		return work.Do(func() (err error) {
			searcher := c.searchers.Get().(*cone.Searcher)
			defer c.searchers.Put(searcher)
			found.Fields, found.Batches, err = searcher.Search(ctx, around, work.Pool+work.Spare())
			return err
		})
	}))
}

// WithPlaces returns a view of the catalogue whose cones have three more columns before sep_arcsec: the position in
// ICRS degrees, as ra_icrs and dec_icrs, and row_number. That is the row's place, from 1, in the catalogue that Skybeam
// indexed; in any other catalogue it only tells the rows apart.
func (c *Catalog) WithPlaces() *Catalog {
	view := *c
	view.placed = true
	return view.withSearchers()
}

// ConeFields returns the columns of the cones of an index. Those of a text file have their types only once it has been read.
func (c *Catalog) ConeFields() []schema.Field {
	if c.planned == nil {
		return nil
	}
	return cone.Fields(c.planned, c.placed)
}

// smallCone waits neither for memory nor for a worker, so that no job can hold it up. It returns budget.ErrShort if it cannot do without them.
func (c *Catalog) smallCone(ctx context.Context, around healpix.Cone, found *Table) (err error) {
	resources := orDefault(c.resources)
	admitted := resources.BeginSmall()
	defer resources.EndSmall()
	if !admitted {
		return budget.ErrShort
	}
	searcher := c.searchers.Get().(*cone.Searcher)
	defer c.searchers.Put(searcher)
	found.Fields, found.Batches, err = searcher.SearchSmall(ctx, around)
	return err
}

func orNil(t *Table, err error) (*Table, error) {
	if err != nil {
		return nil, err
	}
	return t, nil
}
