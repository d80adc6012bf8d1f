package textvalue

import "math"

// Span is where a value is in some text.
type Span struct{ Start, End uint32 }

// decimal is a number as its digits, without the point. Places is negative if it could not be read.
type decimal struct {
	digits       uint64
	places, sign int32
}

// ParseDecimals is the quick part of ParseFloat, for many values. It gives NaN
// for those that it leaves to ParseFloat, which without vector code is all of them.
func ParseDecimals(dst []float64, text []byte, spans []Span) {
	var found [256]decimal
	for len(spans) > 0 {
		n := min(len(spans), len(found))
		scanDecimals(found[:n], text, spans[:n])
		for i, d := range found[:n] {
			dst[i] = math.NaN()
			if uint32(d.places) <= maxDigits {
				dst[i] = math.Float64frombits(math.Float64bits(divide(d.digits, int(d.places))) | uint64(d.sign)<<63)
			}
		}
		dst, spans = dst[n:], spans[n:]
	}
}

// ClassifyAll adds the sorts of many values to those found, until they can only be text. trimmed takes off any blanks.
func ClassifyAll(found Kinds, text []byte, spans []Span, decimalMark byte, trimmed func(Span) []byte) Kinds {
	var scanned [256]decimal
	for len(spans) > 0 && !found.IsText() {
		n := min(len(spans), len(scanned))
		if found&KindFloat != 0 && decimalMark == '.' {
			scanDecimals(scanned[:n], text, spans[:n])
		} else {
			leaveAll(scanned[:n])
		}
		for i, s := range spans[:n] {
			d := &scanned[i]
			whole := int32(s.End-s.Start) - d.sign - d.places - 1
			// Only the digits before the point can make a decimal anything but a float.
			if d.places >= 0 && (whole == 1 || whole > 1 && whole <= alwaysExact && text[s.Start] != '0') {
				continue
			}
			if s.Start == s.End {
				found |= kindNull
			} else {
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
