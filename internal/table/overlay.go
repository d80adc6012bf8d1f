package table

import (
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
)

// TextReader is a Reader of Text columns, which notes what sorts of value they have.
type TextReader interface {
	// Kinds returns what has been found in the nth column, if it was read as Text.
	Kinds(n int) textvalue.Kinds
}

// KindsOf returns what a reader has found in its nth column.
func KindsOf(r Reader, n int) textvalue.Kinds {
	if text, ok := r.(TextReader); ok {
		return text.Kinds(n)
	}
	return 0
}

// overlay is the base of the tables that show another with other fields.
type overlay struct {
	Table
	info Info
}

func (o *overlay) Info() Info { return o.info }

type redescribed struct{ overlay }

// Redescribe returns t with other descriptions of the same fields.
func Redescribe(t Table, fields []schema.Field) Table {
	r := &redescribed{overlay{t, t.Info()}}
	r.info.Fields = fields
	return r
}

func (r *redescribed) Burden(columns []int) string { return BurdenOf(r.Table, columns) }
