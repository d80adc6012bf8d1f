package text

import (
	"slices"
	"unicode/utf8"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
)

func (r *reader) value(row, column int) []byte { return r.values[row*r.width+column].text(r.data) }

func (r *reader) Append(dst *schema.Column, n int, as schema.Type, rows []int32) error {
	column := r.columns[n]
	rows = table.AllRows(rows, r.rows)
	if nulls := r.table.Nulls; nulls != nil {
		for _, null := range nulls[column] {
			r.blankOut(column, null, rows, as == schema.Text)
		}
	}
	switch as {
	case schema.Text:
		return r.appendText(dst, n, rows)
	case schema.Float64:
		return textvalue.AppendFloats(dst, r.data, r.spansOf(column, rows), r.trimmed, func(i int, cause error) error { return r.spoilt(rows[i], cause) })
	}
	parse := textvalue.ParserFor(&r.table.info.Fields[column], "")
	for _, row := range rows {
		if err := parse(dst, r.value(int(row), column)); err != nil {
			if err := r.spoilt(row, err); err != nil {
				return err
			}
			dst.AppendNull()
		}
	}
	return nil
}

// blankOut empties a column's values that are a word for null: those of some rows or, for Text, whose type they all decide, of all.
func (r *reader) blankOut(column int, null string, rows []int32, all bool) {
	if all {
		rows = table.AllRows(nil, r.rows)
	}
	for _, row := range rows {
		if s := &r.values[int(row)*r.width+column]; string(s.text(r.data)) == null {
			s.end = s.start
		}
	}
}

// spoilt returns the error for a value, or nil if it is excused.
func (r *reader) spoilt(row int32, cause error) error {
	if err := r.table.src.Spoilt(int(row), cause); err != nil {
		return &table.ValueError{Row: int(row), Err: err}
	}
	return nil
}

// spansOf returns where a column's values are, until it is called again.
func (r *reader) spansOf(column int, rows []int32) []textvalue.Span {
	r.spans = slices.Grow(r.spans[:0], len(rows))[:len(rows)]
	for i, row := range rows {
		s := r.values[int(row)*r.width+column]
		r.spans[i] = textvalue.Span{Start: s.start, End: s.end}
	}
	return r.spans
}

func (r *reader) trimmed(s textvalue.Span) []byte { return span{s.Start, s.End}.text(r.data) }

// appendText looks at every row, chosen or not, so that a column's type is that of the whole file.
func (r *reader) appendText(dst *schema.Column, n int, rows []int32) error {
	column := r.columns[n]
	if !r.kinds[n].IsText() {
		r.kinds[n] = textvalue.ClassifyAll(r.kinds[n], r.data, r.spansOf(column, table.AllRows(nil, r.rows)), r.table.Dialect.DecimalMark, r.trimmed)
	}
	for row := 0; row < r.rows && r.kinds[n].IsText(); row++ {
		if text := r.value(row, column); !utf8.Valid(text) {
			return &table.ValueError{Row: row, Err: textvalue.Mismatch(schema.Text, text)}
		}
	}
	for _, row := range rows {
		if text := r.value(int(row), column); len(text) > 0 {
			dst.AppendValue(text)
		} else {
			dst.AppendNull()
		}
	}
	return nil
}

// Kinds returns what was found in the nth column, if it was read as Text.
func (r *reader) Kinds(n int) textvalue.Kinds { return r.kinds[n] }
