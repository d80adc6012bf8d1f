package index

import (
	"fmt"
	"slices"

	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/source/hats"
	"github.com/skybeam-project/skybeam/internal/source/partition"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// The two places that a leaf's rows come from.
const (
	fromNew = iota
	fromOld
)

// columns is the leaves' columns: the HEALPix index, the input's, a position
// in degrees if the input has none, and the row number.
type columns struct {
	fields []schema.Field
	// from has, for new and old rows, the source of each field but the first.
	from     [2][]partition.Carried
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

// columns needs the census, since until all splits are read the types of text columns are open.
func (p *Plan) columns(census *partition.Census) (c *columns, err error) {
	c = newColumns(p.Catalog, census.Kinds[0], fromNew)
	if p.Old != nil {
		if c, err = p.appendedColumns(); err != nil {
			return nil, err
		}
		err = c.checkText(census.Kinds[0], p.Catalog)
	}
	c.first = p.firstNumbers(census)
	return c, err
}

// checkText refuses new values that the index's types would change, such as 007 in a column of integers.
func (c *columns) checkText(kinds []textvalue.Kinds, added *source.Catalog) error {
	name := added.Path
	if len(added.Files) == 1 {
		name = added.Files[0].Path
	}
	for i, from := range c.from[fromNew] {
		if field := &c.fields[1+i]; from.Text && !kinds[from.Column].Fit(field.Type) {
			return option.Errorf("%s: column %s has values that would not stay the same as %s, its type in the index; correct them, or index all the files afresh with %s",
				storage.Redact(name), field.Name, field.TypeName(), option.Overwrite)
		}
	}
	return nil
}

// firstNumbers numbers the rows from 0 in the order of the input, and after those of the old index.
func (p *Plan) firstNumbers(census *partition.Census) []int64 {
	first := []int64{0}
	for split := range p.Catalog.Splits {
		first = append(first, first[split]+census.Splits[int64(split)].Rows)
	}
	if p.Catalog.Indexed.Numbered {
		first = []int64{0, p.Catalog.Index.Manifest.NextNumber} // its numbers are all those of a first split
	}
	for i := 0; i < len(first) && p.Old != nil; i++ {
		first[i] += p.Old.Index.Manifest.NextNumber
	}
	return first
}

func newColumns(c *source.Catalog, kinds []textvalue.Kinds, origin int) *columns {
	out := &columns{fields: []schema.Field{{Name: hats.HealpixColumn, Type: schema.Int64}}, added: []string{hats.HealpixColumn}}
	packed, kept := c.Packed().Fields, carried(c)
	add := func(field schema.Field, column int) {
		field.Nullable = field.Nullable || packed[column].Type == schema.Text // as a later night's values may be
		out.fields = append(out.fields, field)
		out.from[origin] = append(out.from[origin], partition.Carried{Column: column, Text: packed[column].Type == schema.Text})
	}
	for _, column := range kept {
		field, _ := partition.Carry(packed, kinds, column)
		add(field, column)
	}
	for axis, field := range hats.AddedPosition {
		out.position[axis] = packed[axis].Name
		if !slices.Contains(kept, axis) {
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
	out := newColumns(p.Old, nil, fromOld)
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
		out.from[fromNew], kept = append(out.from[fromNew], partition.Carried{Column: column, Text: parsed}), slices.Delete(kept, at, at+1)
	}
	if len(kept) > 0 {
		return nil, option.Errorf("it has a column %s, which the index lacks; choose the index's with %s", packed[kept[0]].Name, option.Columns.Of(1))
	}
	return out, nil
}

// gather adds some rows of a window to all of dst's columns but the first.
func (c *columns) gather(dst schema.Batch, origin int, window schema.Batch, rows []int32) error {
	for i, from := range c.from[origin] {
		column, field := &dst[1+i], &c.fields[1+i]
		if err := from.Gather(column, field, window, rows); err != nil {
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
	for i := len(numbers) - len(rows); i < len(numbers) && origin == fromNew; i++ {
		split, row := schema.SplitOf(numbers[i])
		numbers[i] = uint64(c.first[split] + row)
	}
	return nil
}
