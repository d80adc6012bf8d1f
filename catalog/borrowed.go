package catalog

import (
	"cmp"
	"context"

	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/table"
)

// Borrowed is a table that another program holds: its Fields, its number of Rows, and a function to Fetch some of them.
// A request fetches only the columns that it needs. A field that StandsFor others counts the rows from 0, so
// a caller that carries only that one gets row numbers back, and can gather the other columns itself.
type Borrowed = table.Borrowed

// FromBorrowed is FromTable for a table that is fetched as it is read.
func FromBorrowed(ctx context.Context, t *Borrowed, in Input, resources *Resources) (_ *Catalog, err error) {
	defer inGoTerms(&err)
	c, err := ForMatching(t, in, resources)
	if err != nil {
		return nil, err
	}
	return c.view(ctx, c.spec)
}

// ForMatching is FromBorrowed for a catalogue that is only given to Match, Group or Merge, and is neither searched,
// read nor described. Those find its position for themselves, and finding it twice would be much of a small match.
func ForMatching(t *Borrowed, in Input, resources *Resources) (_ *Catalog, err error) {
	defer inGoTerms(&err)
	in.Path = cmp.Or(in.Path, "the table")
	if err := cmp.Or(check(&in, resources), table.CheckColumns(len(t.Fields))); err != nil {
		return nil, err
	}
	spec := source.InMemory(in, t.Open(), t.Bytes())
	spec.Number = 1
	return &Catalog{handle: &handle{forget: func() {}}, resources: resources, spec: spec}, nil
}
