package textvalue

import (
	"bytes"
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
