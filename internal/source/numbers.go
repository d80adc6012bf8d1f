package source

import (
	"bytes"
	"iter"
	"math"
	"slices"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
)

// columnSource gives a field's values for some rows, with the field as it is read.
type columnSource interface {
	Column(field int) (*schema.Column, *schema.Field, error)
	// spoil returns nil if a fault in a value of the position is to cost only its row.
	spoil(field, row int, err error) error
}

// badValue returns the error for a value of the position, or nil if its row is skipped.
func badValue(from columnSource, field, row int, cause error) error {
	if err := from.spoil(field, row, cause); err != nil {
		return valueError(field, row, err)
	}
	return nil
}

// fieldError is a fault in a value of one of the columns that make up a position.
type fieldError struct {
	field int
	table.ValueError
}

func valueError(field, row int, err error) error {
	return &fieldError{field, table.ValueError{Row: row, Err: err}}
}

// textsOf yields each row's text, which is empty for a null and lasts only until the next.
func textsOf(column *schema.Column, f *schema.Field) iter.Seq2[int, []byte] {
	format := textvalue.FormatterFor(f)
	return func(yield func(int, []byte) bool) {
		var text []byte
		for row := range column.Len() {
			text = text[:0]
			if !column.IsNull(row) {
				text = format(text, column.Value(row))
			}
			if !yield(row, text) {
				return
			}
		}
	}
}

// readNumbers returns a field's values in the memory of dst, with NaN for null. Decimals go by way
// of their text, and text that is not null is passed to otherwise, unless it is a number and plain is set.
func readNumbers(from columnSource, field int, dst []float64, plain bool, otherwise func(text []byte) (float64, error)) ([]float64, error) {
	column, f, err := from.Column(field)
	if err != nil {
		return nil, err
	}
	if (f.Type.IsFloat() || f.Type.IsInteger()) && f.Logical.Kind == "" {
		return column.AppendFloats(dst[:0], f.Type), nil
	}
	dst = slices.Grow(dst[:0], column.Len())[:column.Len()]
	for row, text := range textsOf(column, f) {
		text = bytes.TrimSpace(text)
		value, ok := textvalue.ParseFloat(text)
		switch {
		case ok && plain:
		case textvalue.IsNull(text):
			value = math.NaN()
		default:
			if value, err = otherwise(text); err == nil {
				break
			} else if err := badValue(from, field, row, err); err != nil {
				return nil, err
			}
			value = math.NaN()
		}
		dst[row] = value
	}
	return dst, nil
}

// numbersOf is readNumbers for a field that may hold nothing else.
func numbersOf(from columnSource, field int, dst []float64) ([]float64, error) {
	return readNumbers(from, field, dst, true, func(text []byte) (float64, error) { return 0, textvalue.Mismatch(schema.Float64, text) })
}
