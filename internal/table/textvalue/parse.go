package textvalue

import (
	"fmt"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/skybeam-project/skybeam/schema"
)

// IsNull reports whether s is one of the ways that tools write a missing number.
func IsNull(s []byte) bool {
	switch string(s) {
	case "", "null", "NULL", "Null", "nan", "NaN", "NAN", "NA", "N/A", "n/a", "#N/A", "None", "-", "--", "---", `\N`:
		return true
	}
	return false
}

func parseBool(s []byte) (value, ok bool) {
	switch string(s) {
	case "true", "True", "TRUE", "T", "t", "1":
		return true, true
	case "false", "False", "FALSE", "F", "f", "0":
		return false, true
	}
	return false, false
}

// Append parses s as a value of type t, and adds it to dst. Empty text is
// null; in a column that is not text, so are the other forms that IsNull knows.
func Append(dst *schema.Column, t schema.Type, s []byte) error {
	if appendValue(dst, t, s) {
		return nil
	}
	if IsNull(s) {
		dst.AppendNull()
		return nil
	}
	return Mismatch(t, s)
}

// Mismatch is the error for text that is not a value of type t.
func Mismatch(t schema.Type, s []byte) error {
	switch {
	case t == schema.String || t == schema.Text:
		return fmt.Errorf("is %.40q, which is not UTF-8 text; save the file as UTF-8", s)
	case t.IsFloat():
		return fmt.Errorf("is %.40q, which is not a number", s)
	}
	return fmt.Errorf("is %.40q, which is not a value of its type, %s", s, t)
}

func appendValue(dst *schema.Column, t schema.Type, s []byte) bool {
	switch {
	case t == schema.Float64:
		f, ok := ParseFloat(s)
		ok = ok && f == f
		if ok {
			schema.Append(dst, f)
		}
		return ok
	case t.IsInteger():
		return appendInteger(dst, t, s)
	case t == schema.Float32:
		f, err := strconv.ParseFloat(string(s), 32)
		ok := err == nil && f == f
		if ok {
			schema.Append(dst, float32(f))
		}
		return ok
	case t == schema.Bool:
		value, ok := parseBool(s)
		if ok {
			dst.AppendValue(schema.Cast[byte]([]bool{value}))
		}
		return ok
	case len(s) > 0 && utf8.Valid(s):
		dst.AppendValue(s)
		return true
	}
	return false
}

func appendInteger(dst *schema.Column, t schema.Type, s []byte) bool {
	n, negative, ok := parseInteger(s)
	most := ^uint64(0) >> (64 - t.Bits())
	switch {
	case t.IsSigned() && negative:
		most = most/2 + 1
	case t.IsSigned():
		most /= 2
	case negative:
		most = 0
	}
	if !ok || n > most {
		return false
	}
	if negative {
		n = -n
	}
	if dst.Width == 8 {
		schema.Append(dst, n)
	} else {
		schema.Append(dst, uint32(n))
	}
	return true
}

// AppendRows parses the given rows of a Text column as the type that was inferred from its Kinds.
func AppendRows(dst *schema.Column, t schema.Type, src *schema.Column, rows []int32) error {
	if t == schema.String {
		dst.AppendRows(src, rows)
		return nil
	}
	var room [spansAtOnce]Span
	value := func(s Span) []byte { return src.Data[s.Start:s.End] }
	for rows := range slices.Chunk(rows, len(room)) {
		spans := room[:len(rows)]
		for i, row := range rows {
			spans[i] = Span{src.Offsets[row], src.Offsets[row+1]}
			if src.IsNull(int(row)) {
				spans[i] = Span{}
			}
		}
		switch t {
		case schema.Float64:
			if err := AppendFloats(dst, src.Data, spans, value, func(_ int, cause error) error { return cause }); err != nil {
				return err
			}
			continue
		case schema.Int64:
			spans = spans[appendInt64s(dst, src.Data, spans):]
		}
		for _, s := range spans {
			if err := Append(dst, t, value(s)); err != nil {
				return err
			}
		}
	}
	return nil
}
