package textvalue

import (
	"bytes"
	"math"
	"unicode"
)

// Sexagesimal is an angle that was written in parts.
type Sexagesimal struct {
	Value float64 // in the unit of the first part
	Step  float64 // what 1 in the last part is worth
	Mark  byte    // 'h' or 'd' if the text says which that is
}

// ParseSexagesimal reads forms such as 12:30:45.6, -00 30.5, 12h30m45.6s and +12°30′45″.
// Minutes and seconds may be 60, which rounding gives, but no more.
func ParseSexagesimal(s []byte) (angle Sexagesimal, ok bool) {
	s = bytes.TrimSpace(s)
	negative := false
	for _, sign := range []string{"+", "-", "−", "–"} {
		if rest, found := bytes.CutPrefix(s, []byte(sign)); found {
			s, negative = bytes.TrimLeft(rest, " "), sign != "+"
			break
		}
	}
	parts, whole := 0, true
	for unit := 1.0; len(s) > 0; unit *= 60 {
		end := 0
		for end < len(s) && (s[end]-'0' < 10 || s[end] == '.' || s[end] == ',') {
			end++
		}
		value, ok := ParseFloat(s[:end])
		if !ok || !whole || parts == len(partMarks) || (parts > 0 && value > 60) {
			return Sexagesimal{}, false
		}
		angle.Value, angle.Step, whole = angle.Value+value/unit, 1/unit, !bytes.ContainsAny(s[:end], ".,")
		s = s[end:]
		if len(s) > 1 && (s[0] == ':' || s[0] == ' ') && s[1]-'0' < 10 {
			s = s[1:]
		} else if len(s) > 0 {
			rest := bytes.TrimLeft(s, partMarks[parts])
			if mark := s[:len(s)-len(rest)]; parts == 0 && bytes.ContainsAny(mark, "hHʰ") {
				angle.Mark = 'h'
			} else if parts == 0 && bytes.ContainsAny(mark, "dD°º") {
				angle.Mark = 'd'
			}
			s = bytes.TrimLeftFunc(rest, unicode.IsSpace)
		}
		parts++
	}
	if negative {
		angle.Value = -angle.Value
	}
	return angle, parts > 1 || angle.Mark != 0
}

// partMarks is what may follow each part.
var partMarks = [...]string{" :hHʰdD°º", " :mMᵐ'′’", " sSˢ\"″”'′’"}

// IsPacked reports whether text has the six digits of hhmmss.s or ddmmss.s.
func IsPacked(s []byte) bool {
	start := signLength(s)
	_, end := digits(s, start, 0)
	value, ok := ParseFloat(s)
	_, possible := Unpack(value)
	return ok && possible && end-start == len("hhmmss") && !bytes.ContainsAny(s, "eE")
}

// Unpack reads a number as hhmmss.s or ddmmss.s, and returns the hours or degrees.
func Unpack(packed float64) (float64, bool) {
	size := math.Abs(packed)
	whole, minutes, seconds := math.Floor(size/1e4), math.Mod(math.Floor(size/100), 100), math.Mod(size, 100)
	return math.Copysign(whole+minutes/60+seconds/3600, packed), whole <= 90 && minutes <= 60 && seconds <= 60
}

// CutPosition cuts in two a value such as "12 30 45.6 -01 30 45", "(187.69, -1.51)" or "J123045.6-013045".
func CutPosition(s []byte) (ra, dec []byte, ok bool) {
	s = bytes.TrimLeft(bytes.Trim(s, " \t()[]"), "J")
	at := bytes.LastIndexAny(s, "+-−–")
	switch words := bytes.Fields(s); {
	case at > 0 && s[at-1]|' ' != 'e':
	case bytes.Contains(s, []byte(", ")):
		at = bytes.Index(s, []byte(", "))
	case len(words) > 0 && len(words)%2 == 0:
		at = 0
		for _, word := range words[:len(words)/2] {
			at += bytes.Index(s[at:], word) + len(word)
		}
	case bytes.Count(s, []byte(",")) == 1 && bytes.ContainsAny(s, ".:"):
		at = bytes.IndexByte(s, ',')
	default:
		return nil, nil, false
	}
	ra, dec = bytes.Trim(s[:at], " \t,;/"), bytes.Trim(s[at:], " \t,;")
	return ra, dec, len(ra) > 0 && len(dec) > 0
}
