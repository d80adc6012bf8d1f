package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/format"
	"github.com/skybeam-project/skybeam/internal/table/output"
	"github.com/skybeam-project/skybeam/schema"
)

// Table is rows in memory, in batches that each have a column for every field. The Fields of a result are only to be read.
type Table struct {
	Fields  []schema.Field
	Batches []schema.Batch
}

// Value is a type that a column can be made of, and read as.
type Value interface {
	bool | int32 | int64 | uint32 | uint64 | float32 | float64 | string
}

// Column is a field with its values.
type Column struct {
	schema.Field
	Values schema.Column
}

// NewColumn returns a column with no nulls. It uses the memory of numbers as it is.
func NewColumn[T Value](name string, values []T) Column {
	c := Column{Field: schema.Field{Name: name, Type: schema.TypeNamed(reflect.TypeFor[T]().Name())}}
	c.Values = schema.NewColumn(&c.Field)
	if texts, ok := any(values).([]string); ok {
		for _, text := range texts {
			c.Values.AppendValue([]byte(text))
		}
	} else {
		c.Values.Data = unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*c.Width())
	}
	return c
}

// NewTable returns a table of some columns, which must be of one length.
func NewTable(columns ...Column) *Table {
	t := &Table{Batches: make([]schema.Batch, 1)}
	for _, c := range columns {
		t.Fields, t.Batches[0] = append(t.Fields, c.Field), append(t.Batches[0], c.Values)
	}
	return t
}

// Len returns the number of rows.
func (t *Table) Len() (rows int) {
	for i := 0; i < len(t.Batches) && len(t.Fields) > 0; i++ {
		rows += t.Batches[i].Len()
	}
	return rows
}

func (t *Table) bytes() (bytes int64) {
	for _, batch := range t.Batches {
		bytes += int64(batch.Size())
	}
	return bytes
}

// Values returns a copy of a column, which must be of type T. An integer of under 32 bits is read as an int32, or if
// unsigned as a uint32. nulls says which rows have no value; such a row has NaN if T is a float, and else the zero value.
func Values[T Value](t *Table, name string) (values []T, nulls []bool, err error) {
	at, found := schema.Places(t.Fields)[name]
	if !found {
		return nil, nil, fmt.Errorf("the table has no column %q; its columns are %s", name, strings.Join(schema.Names(t.Fields), ", "))
	}
	f, asked := &t.Fields[at], schema.TypeNamed(reflect.TypeFor[T]().Name())
	widened := f.Type.IsInteger() && asked.IsInteger() && f.Type.IsSigned() == asked.IsSigned() && f.Width()*8 == asked.Bits()
	if f.IsNested() || f.Type != asked && !widened {
		return nil, nil, fmt.Errorf("column %s is %s, not %s", name, f.TypeName(), asked)
	}
	values, nulls = make([]T, t.Len()), make([]bool, t.Len())
	first := 0
	for _, batch := range t.Batches {
		copyValues(values[first:first+batch.Len()], &batch[at])
		copy(nulls[first:first+batch.Len()], batch[at].Nulls)
		first += batch.Len()
	}
	null := nullOf[T]()
	for row, isNull := range nulls {
		if isNull {
			values[row] = null
		}
	}
	return values, nulls, nil
}

func copyValues[T Value](dst []T, c *schema.Column) {
	texts, isText := any(dst).([]string)
	if !isText {
		copy(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(dst))), len(dst)*c.Width), c.Data)
	}
	for row := range texts {
		texts[row] = string(c.Value(row))
	}
}

func nullOf[T Value]() (null T) {
	switch p := any(&null).(type) {
	case *float32:
		*p = float32(math.NaN())
	case *float64:
		*p = math.NaN()
	}
	return null
}

// Write writes the table as a file of the format that a name or an extension, such as ".csv" or "found.fits", asks for.
func (t *Table) Write(w io.Writer, name string) error {
	extension, err := format.ForOutput(name)
	if err = cmp.Or(err, t.check()); err != nil {
		return err
	}
	return output.Encode(w, extension.Writer(""), t.Fields, t.Batches)
}

// check finds what is wrong with a table that a caller has made.
func (t *Table) check() error {
	if t == nil || len(t.Fields) == 0 {
		return errors.New("it has no columns")
	}
	places := schema.Places(t.Fields)
	for i := range t.Fields {
		switch f := &t.Fields[i]; {
		case f.Name == "":
			return fmt.Errorf("column %d has no name", i+1)
		case places[f.Name] != i:
			return fmt.Errorf("it has two columns named %s", f.Name)
		case f.Type < schema.Bool || f.Type > schema.Group || f.Type == schema.Text:
			return fmt.Errorf("column %s has no type that a table in memory can have", f.Name)
		}
	}
	for _, batch := range t.Batches {
		if len(batch) != len(t.Fields) {
			return fmt.Errorf("it has %d fields, but a batch of %d columns", len(t.Fields), len(batch))
		}
		for i := range batch {
			if err := checkColumn(&t.Fields[i], &batch[i], batch); err != nil {
				return fmt.Errorf("column %s %w", t.Fields[i].Name, err)
			}
		}
	}
	return table.CheckColumns(len(t.Fields))
}

func checkColumn(f *schema.Field, c *schema.Column, batch schema.Batch) error {
	switch {
	case c.Width != f.Width():
		return fmt.Errorf("has values of %d bytes, and its type %s has %d", c.Width, f.TypeName(), f.Width())
	case c.Width == 0 && (len(c.Offsets) == 0 || !slices.IsSorted(c.Offsets) || int(c.Offsets[c.Len()]) > len(c.Data)):
		return errors.New("has offsets that do not fit its data")
	case c.Len() != batch.Len() || len(c.Nulls) > c.Len():
		return fmt.Errorf("has %d rows, and the first column has %d", max(c.Len(), len(c.Nulls)), batch.Len())
	case !f.Nullable && slices.Contains(c.Nulls, true):
		return errors.New("has nulls, but is not Nullable")
	}
	return nil
}
