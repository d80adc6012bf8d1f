package catalog

import (
	"context"

	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/source/partition"
	"github.com/skybeam-project/skybeam/schema"
)

// Rows returns all the catalogue's rows, in the order in which they are stored, with those that have no position,
// and the faults that were passed over. Like any table that the caller holds, the rows do not count against the budget.
func (c *Catalog) Rows(ctx context.Context) (_ *Table, faults schema.Faults, err error) {
	defer inGoTerms(&err)
	if err := c.readable(); err != nil {
		return nil, faults, err
	}
	needs := partition.Catalogs{c.planned}.Needs()
	needs.Pool = 1 // no rows wait
	var whole partition.Whole
	err = withEnoughMemory(ctx, orDefault(c.resources), needs, func(work *engine.Workspace) (err error) {
		whole, err = partition.ReadWhole(work, c.planned)
		return err
	})
	if err != nil {
		return nil, faults, err
	}
	return &Table{Fields: whole.Fields, Batches: whole.Batches}, whole.Faults, nil
}
