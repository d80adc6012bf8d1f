package textvalue

import (
	"math"

	"github.com/skybeam-project/skybeam/schema"
)

// Span is where a value is in some text.
type Span struct{ Start, End uint32 }

// decimal is a number as its digits, without the point. Places is negative if it could not be read.
type decimal struct {
	digits       uint64
	places       int32
	sign, points uint16 // each is 0 or 1
}

const spansAtOnce = 256

// ParseDecimals is the quick part of ParseFloat, for many values. It gives NaN
// for those that it leaves to ParseFloat, which without vector code is all of them.
func ParseDecimals(dst []float64, text []byte, spans []Span) {
	var found [spansAtOnce]decimal
	for len(spans) > 0 {
		n := min(len(spans), len(found))
		scanDecimals(found[:n], text, spans[:n])
		for i := divideVector(dst, found[:n]); i < n; i++ {
			dst[i] = math.NaN()
			if d := found[i]; uint32(d.places) <= maxDigits {
				dst[i] = math.Float64frombits(math.Float64bits(divide(d.digits, int(d.places))) | uint64(d.sign)<<63)
			}
		}
		dst, spans = dst[n:], spans[n:]
	}
}

// AppendFloats parses values into a column of float64. trimmed takes off any blanks. A value that
// is neither a number nor a null is given to excuse, with its place, and is null unless that returns an error.
func AppendFloats(dst *schema.Column, text []byte, spans []Span, trimmed func(Span) []byte, excuse func(i int, cause error) error) error {
	first := dst.Len()
	floats := schema.Extend[float64](dst, len(spans))
	ParseDecimals(floats, text, spans)
	for i, f := range floats {
		if f == f {
			continue
		}
		value := trimmed(spans[i])
		if f, ok := ParseFloat(value); ok && f == f {
			floats[i] = f
			continue
		}
		if !IsNull(value) {
			if err := excuse(i, Mismatch(schema.Float64, value)); err != nil {
				return err
			}
		}
		floats[i] = 0
		dst.SetNull(first + i)
	}
	return nil
}

// appendInt64s adds the first values that are plain integers, and returns how many those are.
func appendInt64s(dst *schema.Column, text []byte, spans []Span) int {
	var found [spansAtOnce]decimal
	scanDecimals(found[:len(spans)], text, spans)
	n := 0
	for n < len(spans) && found[n].places == 0 && found[n].points == 0 && found[n].digits <= math.MaxInt64 {
		n++
	}
	for i, integers := 0, schema.Extend[uint64](dst, n); i < n; i++ {
		negative := uint64(found[i].sign)
		integers[i] = (found[i].digits ^ -negative) + negative
	}
	return n
}

// ClassifyAll adds the sorts of many values to those found, until they can only be text. trimmed takes off any blanks.
func ClassifyAll(found Kinds, text []byte, spans []Span, decimalMark byte, trimmed func(Span) []byte) Kinds {
	var scanned [spansAtOnce]decimal
	for len(spans) > 0 && !found.IsText() {
		n := min(len(spans), len(scanned))
		scanDecimals(scanned[:n], text, spans[:n])
		for i, s := range spans[:n] {
			d := &scanned[i]
			whole := int32(s.End-s.Start) - int32(d.sign+d.points) - d.places
			// Only the digits before any point can make a number anything but a float or a positive integer.
			isPlain := d.places >= 0 && (whole == 1 || whole > 1 && whole <= alwaysExact && text[s.Start] != '0')
			switch {
			case isPlain && d.points+d.sign == 0:
				found |= kindInteger
			case isPlain && d.points == 1 && decimalMark == '.':
				found |= KindFloat
			case d.places == 0 && d.points == 0:
				found |= classifyInteger(text[s.Start:s.End], d.digits, int(whole))
			case s.Start == s.End:
				found |= kindNull
			default:
				found |= Classify(trimmed(s), decimalMark)
			}
		}
		spans = spans[n:]
	}
	return found
}

func leaveAll(dst []decimal) {
	for i := range dst {
		dst[i].places = -1
	}
}
