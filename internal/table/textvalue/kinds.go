package textvalue

import (
	"bytes"
	"math"
	"strconv"

	"github.com/skybeam-project/skybeam/schema"
)

// Kinds records the sorts of value that a Text column has. Those of several
// splits merge with |, in any order and any number of times.
type Kinds uint16

// The sorts of value.
const (
	kindNull     Kinds = 1 << iota
	kindNegative       // an integer below zero
	kindInteger
	kindLong     // an integer that a float64 cannot hold
	kindUnsigned // an integer that only a uint64 can hold
	KindFloat
	kindPadded // a number with a fraction and leading zeros, such as 001234.50
	kindBool
	kindWord
)

// IsText reports whether the column can only be strings, whatever else is found.
func (f Kinds) IsText() bool { return f&kindWord != 0 }

// Classify returns the sort of one value, in a file with the given decimal mark.
func Classify(s []byte, decimalMark byte) Kinds {
	start := signLength(s)
	n, i := digits(s, start, 0)
	switch {
	case i == start:
	case i == len(s):
		return classifyInteger(s, n, i-start)
	case s[i] == decimalMark && i < 300:
		if _, end := digits(s, i+1, 0); end == len(s) {
			return classifyDecimal(s[start:i], start > 0)
		}
	}
	if IsNull(s) {
		return kindNull
	}
	if _, ok := parseBool(s); ok && len(s) > 1 { // a lone T or F may be a spectral type
		return kindBool
	}
	if _, ok := ParseFloat(s); ok && bytes.IndexByte(s, '.'+','-decimalMark) < 0 {
		return KindFloat
	}
	return kindWord
}

// A float64 holds any integer of alwaysExact digits.
const alwaysExact = 15

// classifyDecimal is given the digits before the mark.
func classifyDecimal(whole []byte, signed bool) Kinds {
	switch {
	case len(whole) > 1 && whole[0] == '0' && !signed: // no id looks like +01.5
		return kindPadded
	case len(whole) > alwaysExact && !survivesFloat(string(whole)):
		return kindWord // an id, as in 4295806720000000001.0
	}
	return KindFloat
}

// survivesFloat reports whether a float64 gives back these digits, when it is written in full or at its shortest.
func survivesFloat(whole string) bool {
	f, _ := strconv.ParseFloat(whole, 64)
	return strconv.FormatFloat(f, 'f', 0, 64) == whole || strconv.FormatFloat(f, 'f', -1, 64) == whole
}

func classifyInteger(s []byte, n uint64, count int) Kinds {
	ok := true
	if count > maxDigits {
		n, _, ok = parseInteger(s)
	}
	negative := s[0] == '-'
	if !ok || (negative && n > 1<<63) || (count > 1 && s[len(s)-count] == '0') {
		return kindWord // too long, or with leading zeros: an id
	}
	if negative && n == 0 {
		return KindFloat // only a float keeps the sign of the degrees in -0 12 30
	}
	found := kindInteger
	if negative {
		found |= kindNegative
	} else if n > math.MaxInt64 {
		found |= kindUnsigned
	}
	if n > 1<<53 {
		found |= kindLong
	}
	return found
}

// Infer gives a Text field the type that holds every value found, unchanged.
func (f Kinds) Infer(field schema.Field) schema.Field {
	has := func(all Kinds) bool { return f&all == all }
	isFloat, isID := has(KindFloat) || has(kindPadded), has(kindPadded) && field.Unit == ""
	switch values := f &^ kindNull; {
	case values == kindBool:
		field.Type = schema.Bool
	case values == 0 || has(kindWord) || isID || has(kindBool) || isFloat && has(kindLong) || has(kindUnsigned|kindNegative):
		field.Type = schema.String
		return field
	case isFloat:
		field.Type = schema.Float64
	case has(kindUnsigned):
		field.Type = schema.Uint64
	default:
		field.Type = schema.Int64
	}
	field.Nullable = has(kindNull)
	return field
}

// Fit reports whether every value found would stay the same as type t. Parsing checks an integer's range.
func (f Kinds) Fit(t schema.Type) bool {
	allowed := kindNull
	switch {
	case t == schema.String:
		return true
	case t == schema.Bool:
		allowed |= kindBool
	case t == schema.Float64:
		allowed |= kindInteger | kindNegative | KindFloat | kindPadded // older indexes hold these as numbers
	case t.IsInteger():
		allowed |= kindInteger | kindNegative | kindLong | kindUnsigned
	}
	return f&^allowed == 0
}
