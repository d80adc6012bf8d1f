package table

import (
	"slices"

	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
)

// IsUntyped reports whether a field has no type, as when pandas writes a column that is all None.
func IsUntyped(f *schema.Field) bool { return f.Logical.Kind == "null" && !f.IsNested() }

type withTypes struct {
	redescribed
	given []bool
}

// GiveTypes returns t with the given fields in place of any untyped ones of the same names.
func GiveTypes(t Table, typed []schema.Field) Table {
	if len(typed) == 0 {
		return t
	}
	w := &withTypes{redescribed{overlay{t, t.Info()}}, make([]bool, len(t.Info().Fields))}
	w.info.Fields = slices.Clone(w.info.Fields)
	places := schema.Places(typed)
	for i := range w.info.Fields {
		f := &w.info.Fields[i]
		if at, found := places[f.Name]; found && IsUntyped(f) {
			*f, w.given[i] = typed[at], true
			f.Nullable = true
		}
	}
	return w
}

func (w *withTypes) Read(part Part, columns []int) (Reader, error) {
	r, err := w.Table.Read(part, columns)
	return &typedReader{Reader: r, table: w, columns: columns}, err
}

type typedReader struct {
	Reader
	table   *withTypes
	columns []int
	rows    int
}

func (r *typedReader) Next() (_ int, err error) {
	r.rows, err = r.Reader.Next()
	return r.rows, err
}

func (r *typedReader) Append(dst *schema.Column, n int, as schema.Type, rows []int32) error {
	if !r.table.given[r.columns[n]] {
		return r.Reader.Append(dst, n, as, rows)
	}
	dst.AppendNulls(len(AllRows(rows, r.rows)))
	return nil
}

func (r *typedReader) Kinds(n int) textvalue.Kinds { return KindsOf(r.Reader, n) }
