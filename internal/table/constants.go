package table

import (
	"slices"

	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
)

// Constant is a column that a file does not store, since all its rows have one value.
type Constant struct {
	Field schema.Field
	Text  string // empty for null
}

type withConstants struct {
	overlay
	stored    int // fields before the constants
	constants []Constant
}

// AddConstants returns t with other descriptions of its fields, and more columns after them.
func AddConstants(t Table, fields []schema.Field, constants []Constant) Table {
	c := &withConstants{overlay{t, t.Info()}, len(fields), constants}
	c.info.Fields = slices.Clip(fields)
	for _, constant := range constants {
		c.info.Fields = append(c.info.Fields, constant.Field)
	}
	return c
}

// storedOf returns those of some columns that are stored, and the place among them of each column.
func (c *withConstants) storedOf(columns []int) (stored, places []int) {
	for _, column := range columns {
		places = append(places, len(stored))
		if column < c.stored {
			stored = append(stored, column)
		}
	}
	return stored, places
}

func (c *withConstants) ReaderMemory(columns []int) int64 {
	stored, _ := c.storedOf(columns)
	return c.Table.ReaderMemory(stored)
}

func (c *withConstants) Burden(columns []int) string {
	stored, _ := c.storedOf(columns)
	return BurdenOf(c.Table, stored)
}

func (c *withConstants) Read(part Part, columns []int) (Reader, error) {
	stored, places := c.storedOf(columns)
	r, err := c.Table.Read(part, stored)
	return &constantReader{Reader: r, table: c, columns: columns, places: places}, err
}

type constantReader struct {
	Reader
	table           *withConstants
	columns, places []int
	rows            int
	anyRows         bool
}

func (r *constantReader) Next() (_ int, err error) {
	r.rows, err = r.Reader.Next()
	r.anyRows = r.anyRows || r.rows > 0
	return r.rows, err
}

// constant returns the text of the nth column, unless that is stored.
func (r *constantReader) constant(n int) ([]byte, bool) {
	if r.columns[n] < r.table.stored {
		return nil, false
	}
	return []byte(r.table.constants[r.columns[n]-r.table.stored].Text), true
}

func (r *constantReader) Append(dst *schema.Column, n int, as schema.Type, rows []int32) error {
	text, ok := r.constant(n)
	if !ok {
		return r.Reader.Append(dst, r.places[n], as, rows)
	}
	one := schema.NewColumn(&schema.Field{Type: as})
	if err := textvalue.Append(&one, as, text); err != nil {
		return &ValueError{Err: err}
	}
	dst.AppendRows(&one, firstRow[:len(AllRows(rows, r.rows))])
	return nil
}

var firstRow [LongBatchRows]int32

func (r *constantReader) Kinds(n int) textvalue.Kinds {
	text, ok := r.constant(n)
	switch {
	case !ok:
		return KindsOf(r.Reader, r.places[n])
	case !r.anyRows:
		return 0
	}
	return textvalue.Classify(text, '.')
}
