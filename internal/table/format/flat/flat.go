// Package flat prepares rows for the formats that hold only numbers, strings and
// arrays of numbers, and whose headers depend on the values in all the pieces.
package flat

import (
	"encoding/binary"

	"github.com/x448/float16"

	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
)

// Fields returns fields as such a format holds them. What it has no type for
// becomes a string, as in CSV; what is left of nested fields is lists from schema.ListOf.
func Fields(fields []schema.Field) []schema.Field {
	simple := make([]schema.Field, len(fields))
	for i, f := range fields {
		s := schema.Field{Type: schema.String, Nullable: true}
		if element, ok := f.Element(); ok && isNumber(element) {
			s = schema.ListOf("", element.Type)
			s.Shape = f.Shape
		} else if isNumber(&f) {
			s.Type = f.Type
		} else if f.Logical.Kind == schema.Float16 && !f.Repeated {
			s.Type = schema.Float32
		}
		s.Name, s.Unit, s.UCD, s.Description, s.Epoch, s.Frame = f.Name, f.Unit, f.UCD, f.Description, f.Epoch, f.Frame
		simple[i] = s
	}
	return simple
}

func isNumber(f *schema.Field) bool {
	return f.Type < schema.String && f.Logical.Kind == "" && !f.Repeated
}

// Column is one of the simple fields, for some rows.
type Column struct {
	// Values is the rows, or if they are lists the elements of all of them.
	Values *schema.Column
	// Lists is nil for other fields. Its Offsets are places in Values, and it has no Data.
	Lists *schema.Column
}

// Type returns the type of a simple field's Values.
func Type(f *schema.Field) schema.Type {
	if element, ok := f.Element(); ok {
		return element.Type
	}
	return f.Type
}

// converter turns a column of a field into that of its simple field. The result is valid until the next call.
type converter func(*schema.Column) Column

func converterFor(f, simple *schema.Field) converter {
	values := schema.NewColumn(&schema.Field{Type: Type(simple)})
	if simple.IsNested() {
		return listConverter(f, &values)
	}
	if f.Type == simple.Type && !f.IsNested() && (f.Logical.Kind == "" || f.Type == schema.String) {
		return func(c *schema.Column) Column { return Column{Values: c} }
	}
	format := textvalue.FormatterFor(f)
	return func(c *schema.Column) Column {
		values.Reset()
		for row := range c.Len() {
			switch {
			case c.IsNull(row):
				values.AppendNull()
			case simple.Type == schema.Float32:
				schema.Append(&values, float16.Frombits(binary.LittleEndian.Uint16(c.Value(row))).Float32())
			default:
				values.Data = format(values.Data, c.Value(row))
				values.EndValue()
			}
		}
		return Column{Values: &values}
	}
}

func listConverter(f *schema.Field, values *schema.Column) converter {
	primitive, lists, empty := f.Primitives()[0], &schema.Column{}, byte(0)
	if f.Nullable {
		empty++
	}
	var entries []schema.Entry
	return func(c *schema.Column) Column {
		values.Reset()
		lists.Reset()
		for row := range c.Len() {
			entries = entries[:0]
			if !c.IsNull(row) {
				entries, _ = primitive.CutEntries(entries, c.Value(row))
			}
			for _, e := range entries {
				if e.Definition == primitive.MaxDefinition {
					values.AppendValue(e.Value)
				} else if e.Definition > empty {
					values.AppendNull()
				}
			}
			lists.Offsets = append(lists.Offsets, uint32(values.Len()))
			if len(entries) == 0 || entries[0].Definition < empty {
				lists.SetNull(row)
			}
		}
		return Column{values, lists}
	}
}

// Range returns the places in Values of a row's elements.
func (c Column) Range(row int) (lo, hi int) {
	return int(c.Lists.Offsets[row]), int(c.Lists.Offsets[row+1])
}
