package cell

import (
	"bytes"
	"math"
	"strconv"

	"github.com/skybeam-project/skybeam/schema"
)

// Findings records the sorts of cell that a Text column has. Those of several
// splits merge with |, in any order and any number of times.
type Findings uint16

// The sorts of cell.
const (
	foundNull     Findings = 1 << iota
	foundNegative          // an integer below zero
	foundInteger
	foundLong     // an integer that a float64 cannot hold
	foundUnsigned // an integer that only a uint64 can hold
	FoundFloat
	foundPadded // a number with a fraction and leading zeros, such as 001234.50
	foundBool
	foundWord
)

// IsText reports whether the column can only be strings, whatever else is found.
func (f Findings) IsText() bool { return f&foundWord != 0 }

// Classify returns the sort of one cell, in a file with the given decimal mark.
func Classify(s []byte, decimalMark byte) Findings {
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
		return foundNull
	}
	if _, ok := parseBool(s); ok && len(s) > 1 { // a lone T or F may be a spectral type
		return foundBool
	}
	if _, ok := ParseFloat(s); ok && bytes.IndexByte(s, '.'+','-decimalMark) < 0 {
		return FoundFloat
	}
	return foundWord
}

// classifyDecimal is given the digits before the mark.
func classifyDecimal(whole []byte, signed bool) Findings {
	const alwaysExact = 15 // digits
	switch {
	case len(whole) > 1 && whole[0] == '0' && !signed: // no id looks like +01.5
		return foundPadded
	case len(whole) > alwaysExact && !survivesFloat(string(whole)):
		return foundWord // an id, as in 4295806720000000001.0
	}
	return FoundFloat
}

// survivesFloat reports whether a float64 gives back these digits, when it is written in full or at its shortest.
func survivesFloat(whole string) bool {
	f, _ := strconv.ParseFloat(whole, 64)
	return strconv.FormatFloat(f, 'f', 0, 64) == whole || strconv.FormatFloat(f, 'f', -1, 64) == whole
}

func classifyInteger(s []byte, n uint64, count int) Findings {
	ok := true
	if count > maxDigits {
		n, _, ok = parseInteger(s)
	}
	negative := s[0] == '-'
	if !ok || (negative && n > 1<<63) || (count > 1 && s[len(s)-count] == '0') {
		return foundWord // too long, or with leading zeros: an id
	}
	if negative && n == 0 {
		return FoundFloat // only a float keeps the sign of the degrees in -0 12 30
	}
	found := foundInteger
	if negative {
		found |= foundNegative
	} else if n > math.MaxInt64 {
		found |= foundUnsigned
	}
	if n > 1<<53 {
		found |= foundLong
	}
	return found
}

// Resolve gives a Text field the type that holds every cell found, unchanged.
func (f Findings) Resolve(field schema.Field) schema.Field {
	has := func(all Findings) bool { return f&all == all }
	isFloat, isID := has(FoundFloat) || has(foundPadded), has(foundPadded) && field.Unit == ""
	switch values := f &^ foundNull; {
	case values == foundBool:
		field.Type = schema.Bool
	case values == 0 || has(foundWord) || isID || has(foundBool) || isFloat && has(foundLong) || has(foundUnsigned|foundNegative):
		field.Type = schema.String
		return field
	case isFloat:
		field.Type = schema.Float64
	case has(foundUnsigned):
		field.Type = schema.Uint64
	default:
		field.Type = schema.Int64
	}
	field.Nullable = has(foundNull)
	return field
}

// Fit reports whether every cell found would keep its value as type t. Parsing checks an integer's range.
func (f Findings) Fit(t schema.Type) bool {
	allowed := foundNull
	switch {
	case t == schema.String:
		return true
	case t == schema.Bool:
		allowed |= foundBool
	case t == schema.Float64:
		allowed |= foundInteger | foundNegative | FoundFloat | foundPadded // older indexes hold these as numbers
	case t.IsInteger():
		allowed |= foundInteger | foundNegative | foundLong | foundUnsigned
	}
	return f&^allowed == 0
}
