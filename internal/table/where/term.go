package where

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
)

// sort is the type of a term.
type sort string

const (
	number sort = "a number"
	truth  sort = "true or false"
	text   sort = "text"
	moment sort = "a date"
	// loose is that of two columns of a text file that are compared: numbers as numbers, and after them words as text.
	loose  sort = "a number or text"
	either sort = "" // as a wish, any; as a type, that of a text file's column before its use is known
)

// word is the value of a loose term that is not a number.
var word = math.Inf(1)

// term is a part of an expression, with its value for each row of a batch.
type term struct {
	// values is a number, or 1 and 0 for true and false. NaN is null, also for text.
	values []float64
	// rests is what rounding took from a 64-bit integer, so that ids compare exactly. It may be empty.
	rests []float64
	texts [][]byte

	operands []*term
	fill     func(b *batch)
}

type batch struct {
	rows   int
	column func(field int) *schema.Column
	// kept, if set, is the only rows whose values must be readable.
	kept []int32
	// operand gives the values of an expression of pairs.
	operand func(place int) (values schema.Batch, rows []int32)
	err     error
}

func (b *batch) keeps(row int) bool {
	_, found := slices.BinarySearch(b.kept, int32(row))
	return found || b.kept == nil
}

func (t *term) evaluate(b *batch) {
	for _, operand := range t.operands {
		operand.evaluate(b)
	}
	t.values = slices.Grow(t.values[:0], b.rows)[:b.rows]
	t.rests, t.texts = t.rests[:0], t.texts[:0]
	t.fill(b)
}

func (t *term) rest(row int) float64 {
	if len(t.rests) == 0 {
		return 0
	}
	return t.rests[row]
}

// integer returns a row's value as the bits of an integer.
func (t *term) integer(row int) int64 {
	high := math.Floor(t.values[row] / (1 << 32))
	return int64(high)<<32 + int64(t.values[row]-high*(1<<32)) + int64(t.rest(row))
}

func truthOf(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

func constant(value, rest float64, s []byte) *term {
	t := &term{}
	t.fill = func(*batch) {
		for row := range t.values {
			t.values[row] = value
			if rest != 0 {
				t.rests = append(t.rests, rest)
			}
			if s != nil {
				t.texts = append(t.texts, s)
			}
		}
	}
	return t
}

// rowwise is a term whose value depends only on the row.
func rowwise(value func(row int) float64, operands ...*term) *term {
	t := &term{operands: operands}
	t.fill = func(*batch) {
		for row := range t.values {
			t.values[row] = value(row)
		}
	}
	return t
}

// columnTerm reads a field as the given sort.
func columnTerm(field int, f *schema.Field, as sort) *term {
	t := &term{}
	format := textvalue.FormatterFor(f)
	t.fill = func(b *batch) {
		c := b.column(field)
		if as == number && f.Logical.Kind == "" && (f.Type.IsInteger() || f.Type.IsFloat()) {
			t.values, t.rests = c.AppendFloats(t.values[:0], f.Type), textvalue.AppendRests(t.rests, c, f.Type)
			return
		}
		for row := range t.values {
			s := c.Value(row)
			if f.Type != schema.Text && f.Type != schema.String && !c.IsNull(row) {
				s = format(nil, s)
			}
			if !t.setFromText(row, s, as, c.IsNull(row) || (f.IsNested() && len(s) == 0), f.Type == schema.Text) && b.err == nil && b.keeps(row) {
				want := map[sort]schema.Type{number: schema.Float64, truth: schema.Bool}[as]
				b.err = &ValueError{field, row, textvalue.Mismatch(cmp.Or(want, schema.Float64), s)}
			}
		}
	}
	return t
}

func (t *term) setFromText(row int, s []byte, as sort, null, untyped bool) (ok bool) {
	value, rest := math.NaN(), 0.0
	ok = true
	switch {
	case null || len(s) == 0 || (as != text && (untyped || as == number) && textvalue.IsNull(s)):
	case as == number || as == loose:
		value, ok = textvalue.ParseFloat(s)
		if !ok && as == loose {
			value, ok = word, true
		}
		rest = textvalue.RestOf(s, value)
	case as == moment:
		var at time.Time
		at, ok = textvalue.ParseTime(string(s))
		if ok {
			value, rest = float64(at.Unix()), float64(at.Nanosecond())
		}
	case as == truth:
		b, err := strconv.ParseBool(string(s))
		value, ok = truthOf(b), err == nil
	default:
		value = 0
	}
	if as == text && len(s) == 0 && !null {
		value = 0 // the empty string is a value, where a format can tell it from null
	}
	t.values[row], t.rests, t.texts = value, append(t.rests, rest), append(t.texts, s)
	return ok
}
