package catalog

import (
	"context"
	"slices"

	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/source/partition"
)

// Rows returns all the catalogue's rows, in the order in which they are stored, with those that have no position.
// Like any table that the caller holds, they do not count against the budget.
func (c *Catalog) Rows(ctx context.Context) (_ *Table, err error) {
	defer inGoTerms(&err)
	if err := c.usable(); err != nil {
		return nil, err
	}
	needs, all := partition.Catalogs{c.planned}.Needs(), &Table{}
	needs.Pool = 1 // no rows wait
	return orNil(all, withEnoughMemory(ctx, orDefault(c.resources), needs, func(work *engine.Workspace) error {
		fields, splits, err := partition.ReadWhole(work, c.planned)
		all.Fields, all.Batches = fields, slices.Concat(splits...)
		return err
	}))
}
