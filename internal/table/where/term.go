package where

import (
	"fmt"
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
	// days is a wish for a number, in whose place a date counts as its MJD.
	days sort = "a number or a date"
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
	// isString says that a loose term's column is known to be strings.
	isString bool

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

// exact is a term whose value and rest depend only on the row.
func exact(value func(row int) (value, rest float64), operands ...*term) *term {
	t := &term{operands: operands}
	t.fill = func(*batch) {
		t.rests = slices.Grow(t.rests, len(t.values))[:len(t.values)]
		for row := range t.values {
			t.values[row], t.rests[row] = value(row)
		}
	}
	return t
}

// rounded reports whether the values alone, without their rests, have lost digits of a column's 64-bit integer.
func (t *term) rounded(b *batch, columns []*term) bool {
	for row, rest := range t.rests {
		if rest != 0 && math.Abs(t.values[row]) >= 1<<53 && b.keeps(row) && slices.ContainsFunc(columns, func(c *term) bool { return c.rest(row) != 0 }) {
			return true
		}
	}
	return false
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
				b.err = &ValueError{field, row, mismatch(s, as, f.Type == schema.Text)}
			}
		}
	}
	return t
}

func mismatch(s []byte, as sort, untyped bool) error {
	switch {
	case as == truth:
		return fmt.Errorf("is %.40q, but the expression uses it as true or false; add a test to the expression, such as > 0 or is not null", s)
	case as == moment || as == days && !untyped:
		return fmt.Errorf("is %.40q, where the expression needs a date such as 2020-01-31", s)
	}
	return textvalue.Mismatch(schema.Float64, s)
}

// parseMJD reads an ISO date.
func parseMJD(s string) (mjd float64, ok bool) {
	const secondsPerDay, mjdOf1970 = 86400, 40587
	at, ok := textvalue.ParseTime(s)
	return mjdOf1970 + (float64(at.Unix())+float64(at.Nanosecond())/1e9)/secondsPerDay, ok
}

func (t *term) setFromText(row int, s []byte, as sort, null, untyped bool) (ok bool) {
	value, rest := math.NaN(), 0.0
	ok = true
	switch {
	case null || len(s) == 0 || (as != text && (untyped || as == number) && textvalue.IsNull(s)):
	case as == days && !untyped:
		value, ok = parseMJD(string(s))
	case as == number || as == loose || as == days:
		value, ok = textvalue.ParseFloat(s)
		if !ok && as == loose {
			value, ok = word, true
		} else if !ok && as == days {
			value, ok = parseMJD(string(s))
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
