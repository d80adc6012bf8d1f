package index

import (
	"fmt"
	"slices"

	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/source/hats"
	"github.com/skybeam-project/skybeam/internal/source/scatter"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/schema"
)

// The two places that a tile's rows come from.
const (
	fromNew = iota
	fromOld
)

// columns is the leaves' columns: the HEALPix index, the input's, a position
// in degrees if the input has none, and the row number.
type columns struct {
	fields []schema.Field
	// from has, for new and old rows, the source of each field but the first.
	from     [2][]scatter.Source
	position [2]string
	added    []string
	// first is the number of the first row of each new split, and then the next that is free.
	first []int64
}

// carried returns the packed columns that the index keeps: not those that said where the rows were in an earlier one.
func carried(c *source.Catalog) []int {
	packed := c.Packed()
	stale, names := []string{hats.HealpixColumn, hats.NumberColumn}, schema.Names(packed.Fields)
	if path := []string{"Norder", "Dir", "Npix"}; slices.Contains(names, path[0]) && slices.Contains(names, path[2]) {
		stale = append(stale, path...)
	}
	return slices.DeleteFunc(slices.Clone(packed.Chosen), func(column int) bool {
		name := names[column]
		return slices.Contains(stale, name) || column > source.DecColumn && (name == hats.AddedPosition[0].Name || name == hats.AddedPosition[1].Name)
	})
}

// columnsOf may be called only once all splits are read, since until then the types of text columns are open.
func columnsOf(area *staging.Area, plan *Plan) (*columns, error) {
	return staging.Once(area, "index columns", func() (*columns, error) {
		fields, err := scatter.Fields(area, plan.Catalog)
		c := newColumns(plan.Catalog, fields, fromNew)
		if err == nil && plan.Old != nil {
			if c, err = plan.appendedColumns(); err == nil {
				err = c.checkText(area, plan.Catalog)
			}
		}
		if err == nil {
			c.first, err = plan.firstNumbers(area)
		}
		return c, err
	})
}

// checkText refuses new cells that the index's types would change, such as 007 in a column of integers.
func (c *columns) checkText(area *staging.Area, added *source.Catalog) error {
	found, err := scatter.Kinds(area, added)
	if err != nil {
		return err
	}
	name := added.Path
	if len(added.Files) == 1 {
		name = added.Files[0].Path
	}
	for i, from := range c.from[fromNew] {
		if field := &c.fields[1+i]; from.Text && !found[from.Column].Fit(field.Type) {
			return fmt.Errorf("%s: column %s has values that would not stay the same as %s, its type in the index; correct them, or index all the files afresh with --overwrite",
				storage.Redact(name), field.Name, field.TypeName())
		}
	}
	return nil
}

// firstNumbers numbers the rows from 0 in the order of the input, and after those of the old index.
func (p *Plan) firstNumbers(area *staging.Area) ([]int64, error) {
	first, err := scatter.RowsBefore(area, p.Catalog)
	if p.Catalog.Indexed.Numbered {
		first = []int64{0, p.Catalog.Index.Manifest.NextNumber} // its numbers are all those of a first split
	}
	for i := 0; i < len(first) && p.Old != nil; i++ {
		first[i] += p.Old.Index.Manifest.NextNumber
	}
	return first, err
}

func newColumns(c *source.Catalog, fields []schema.Field, side int) *columns {
	out := &columns{fields: []schema.Field{{Name: hats.HealpixColumn, Type: schema.Int64}}, added: []string{hats.HealpixColumn}}
	packed, kept := c.Packed().Fields, carried(c)
	add := func(field schema.Field, column int) {
		field.Nullable = field.Nullable || packed[column].Type == schema.Text // as a later night's cells may be
		out.fields = append(out.fields, field)
		out.from[side] = append(out.from[side], scatter.Source{Column: column, Text: packed[column].Type == schema.Text})
	}
	for _, column := range kept {
		add(fields[column], column)
	}
	for axis, field := range hats.AddedPosition {
		if out.position[axis] = fields[axis].Name; !slices.Contains(kept, axis) {
			field.Epoch = c.Fields[c.Position.RA.Field].Epoch
			add(field, axis)
			out.position[axis] = field.Name
		}
		if out.position[axis] == field.Name {
			out.added = append(out.added, field.Name)
		}
	}
	add(schema.Field{Name: hats.NumberColumn, Type: schema.Int64}, source.NumberColumn)
	out.added = append(out.added, hats.NumberColumn)
	return out
}

// CheckColumns reports new rows that do not have the columns of the index that they are added to.
func (p *Plan) CheckColumns() (err error) {
	if p.Old != nil {
		_, err = p.appendedColumns()
	}
	return err
}

func (p *Plan) appendedColumns() (*columns, error) {
	out := newColumns(p.Old, p.Old.Packed().Fields, fromOld)
	packed, kept := p.Catalog.Packed().Fields, carried(p.Catalog)
	for i, old := range out.from[fromOld] {
		field := &out.fields[1+i]
		if slices.Contains(out.added, field.Name) {
			out.from[fromNew] = append(out.from[fromNew], old)
			continue
		}
		at := slices.IndexFunc(kept, func(column int) bool { return packed[column].Name == field.Name })
		if at < 0 {
			return nil, fmt.Errorf("it has no column %s, which the index has", field.Name)
		}
		column, own := kept[at], &packed[kept[at]]
		parsed := own.Type == schema.Text && !field.IsNested() && field.Logical.Kind == "" && field.Type != schema.Bytes
		switch {
		case old.Column <= source.DecColumn && column != old.Column:
			return nil, fmt.Errorf("its position must be in %s and %s, in degrees as float64, as the index's is", out.position[0], out.position[1])
		case !parsed && !own.SameType(field):
			return nil, fmt.Errorf("column %s is %s, but in the index it is %s", field.Name, own.TypeName(), field.TypeName())
		case own.Unit != field.Unit && own.Unit != "" && field.Unit != "":
			return nil, fmt.Errorf("column %s is in %s, but in the index it is in %s", field.Name, own.Unit, field.Unit)
		}
		out.from[fromNew], kept = append(out.from[fromNew], scatter.Source{Column: column, Text: parsed}), slices.Delete(kept, at, at+1)
	}
	if len(kept) > 0 {
		return nil, fmt.Errorf("it has a column %s, which the index lacks; choose the index's with --columns1", packed[kept[0]].Name)
	}
	return out, nil
}

// gather adds some rows of a tile to all of dst's columns but the first.
func (c *columns) gather(dst schema.Batch, side int, tile schema.Batch, rows []int32) error {
	for i, from := range c.from[side] {
		column, field := &dst[1+i], &c.fields[1+i]
		if err := from.Gather(column, field, tile, rows); err != nil {
			return err
		}
		if !field.Nullable && from.Column <= source.DecColumn {
			column.Nulls = column.Nulls[:0] // a missing position is NaN too
		}
		if !field.Nullable && !field.IsNested() && slices.Contains(column.Nulls, true) {
			return fmt.Errorf("column %s has empty values, which the index's type does not allow; index all the files afresh", field.Name)
		}
	}
	numbers := schema.Values[uint64](&dst[len(dst)-1])
	for i := len(numbers) - len(rows); i < len(numbers) && side == fromNew; i++ {
		split, row := schema.SplitOf(numbers[i])
		numbers[i] = uint64(c.first[split] + row)
	}
	return nil
}
