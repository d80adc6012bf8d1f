package source

import (
	"slices"

	"github.com/skybeam-project/skybeam/internal/table/where"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Needs lets a job read columns for its own use, whether or not they are carried.
// It is given all of the table's fields and the place of RA, and passes the place of each that it
// wants to include, which returns the field's place in Catalog.Fields.
type Needs func(all []schema.Field, ra int, include func(column int) int) error

// compileWhere returns nil if the catalogue has no expression.
func (c *Catalog) compileWhere(fields []schema.Field) (*where.Filter, error) {
	if c.Where == "" {
		return nil, nil
	}
	by := option.Where.Of(c.Number)
	filter, err := where.Compile(c.Where, fields, func(name string) (int, error) { return Find(fields, name, by) })
	if err != nil {
		return nil, option.Errorf("cannot use %s %.80q: %w", by, c.Where, err)
	}
	return filter, nil
}

// includeNeeds reads the columns of the expression, and those that the job needs.
func (c *Catalog) includeNeeds(all []schema.Field, include func(column int) int, needs []Needs) error {
	filter, err := c.compileWhere(all)
	if err != nil {
		return err
	}
	if filter != nil {
		for _, column := range filter.Columns {
			include(column)
		}
	}
	for _, need := range needs {
		if err := need(all, slices.Index(schema.Names(all), c.Fields[c.Position.RA.Field].Name), include); err != nil {
			return err
		}
	}
	return nil
}
