package catalog

import (
	"cmp"
	"context"
	"errors"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Selection is some of a catalogue's columns and rows. The zero value is all that it has.
type Selection struct {
	// Columns are the ones to carry to the results.
	Columns []string
	// Where keeps only the rows for which this expression is true, and Region only those that lie in it.
	Where  string
	Region healpix.Region
}

// Select returns a view of the catalogue, which has only those of its rows that the selection keeps too.
// The two have one cache, and are closed together.
func (c *Catalog) Select(ctx context.Context, s Selection) (_ *Catalog, err error) {
	defer inGoTerms(&err)
	if err := c.usable(); err != nil {
		return nil, err
	}
	spec, own, more := c.spec, c.spec.Region, s.Region
	if own.Cone != nil && more.Cone != nil || own.Box != nil && more.Box != nil || own.MOC != nil && more.MOC != nil {
		return nil, option.Usage(errors.New("the catalogue already has a Region of that shape; select from the one that it is a view of"))
	}
	spec.Region = healpix.Region{Cone: cmp.Or(own.Cone, more.Cone), Box: cmp.Or(own.Box, more.Box), MOC: cmp.Or(own.MOC, more.MOC)}
	if len(s.Columns) > 0 {
		spec.Columns = s.Columns
	}
	spec.Where = cmp.Or(s.Where, spec.Where)
	if err := check(&spec.Input, nil); err != nil {
		return nil, err
	}
	view, err := c.view(ctx, spec)
	if err != nil || s.Where == "" || c.spec.Where == "" {
		return view, err
	}
	// The new expression is now known to be whole, so it cannot reach out of its brackets.
	spec.Where = "(" + c.spec.Where + ") and (" + s.Where + ")"
	return c.view(ctx, spec)
}
