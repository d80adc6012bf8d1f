// Package textvalue converts between values and the text that stands for them in a table.
package textvalue

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strconv"
)

// maxDigits is the most decimal digits that always fit in a uint64.
const maxDigits = 19

// digits reads the digits at s[i:] onto the end of n, which wraps if they are too many.
func digits(s []byte, i int, n uint64) (uint64, int) {
	for ; i+8 <= len(s); i += 8 {
		v := binary.LittleEndian.Uint64(s[i:])
		d := v - 0x3030303030303030
		if (d|(v+0x4646464646464646))&0x8080808080808080 != 0 {
			break
		}
		d = (d*10 + d>>8) & 0x00ff00ff00ff00ff
		d = (d*100 + d>>16) & 0x0000ffff0000ffff
		n = n*1e8 + (d*10000+d>>32)&0xffffffff
	}
	for ; i < len(s) && s[i]-'0' < 10; i++ {
		n = n*10 + uint64(s[i]-'0')
	}
	return n, i
}

func signLength(s []byte) int {
	if len(s) > 0 && (s[0] == '-' || s[0] == '+') {
		return 1
	}
	return 0
}

// ParseFloat reads a decimal number, correctly rounded, whose decimal mark is a
// point or a comma. Plain decimals, which are nearly all of a catalogue, take
// one integer division; strconv reads the rest.
func ParseFloat(s []byte) (float64, bool) {
	start := signLength(s)
	n, i := digits(s, start, 0)
	count, places := i-start, 0
	if i < len(s) && (s[i] == '.' || s[i] == ',') {
		point := i + 1
		n, i = digits(s, point, n)
		places = i - point
		count += places
	}
	if len(s)-i == len("e-05") && s[i]|' ' == 'e' && signLength(s[i+1:]) > 0 {
		exponent, end := digits(s, i+2, 0)
		i = end
		if s[len(s)-3] == '-' {
			places += int(exponent)
		} else {
			places -= int(exponent)
		}
	}
	if i < len(s) || count == 0 || count > maxDigits || uint(places) > maxDigits {
		return parseRareFloat(s)
	}
	f := divide(n, places)
	if s[0] == '-' {
		f = -f
	}
	return f, true
}

func parseRareFloat(s []byte) (float64, bool) {
	if len(s) == 0 || bytes.ContainsAny(s, "_xX") { // these make Go's own literals, which in a table are names
		return 0, false
	}
	if rest, ok := bytes.CutPrefix(s, []byte("−")); ok { // as copied from a paper
		s = append([]byte("-"), rest...)
	}
	if bytes.IndexByte(s, ',') >= 0 {
		s = bytes.Replace(s, []byte(","), []byte("."), 1)
	}
	if i := bytes.IndexAny(s, "dD"); i > 0 && bytes.IndexByte(s[:i], '.') >= 0 && signLength(s[i+1:]) > 0 {
		s = slices.Concat(s[:i], []byte("e"), s[i+1:]) // Fortran's 1.5D+03
	}
	f, err := strconv.ParseFloat(string(s), 64)
	return f, err == nil
}

var powersOfTen = func() (p [maxDigits + 1]uint64) {
	p[0] = 1
	for i := 1; i < len(p); i++ {
		p[i] = 10 * p[i-1]
	}
	return p
}()

// reciprocals has, for each power of ten shifted up to 64 bits, 2^127 divided by it, rounded down.
var reciprocals = func() (r [maxDigits + 1]uint64) {
	for i, d := range powersOfTen {
		r[i], _ = bits.Div64(1<<63-1, math.MaxUint64, d<<bits.LeadingZeros64(d))
	}
	return r
}()

// divide returns n / 10^places, correctly rounded. It finds at least 62 bits of
// the quotient and sets the last if there is a remainder, so that the one
// rounding, to 53 bits, goes the same way as the exact quotient's would.
func divide(n uint64, places int) float64 {
	d := powersOfTen[places]
	nShift, dShift := bits.LeadingZeros64(n)&63, bits.LeadingZeros64(d)&63
	n, d = n<<nShift, d<<dShift
	// Twice the quotient is above twice by less than 2. That decides the rounding, unless a multiple of 256 is near.
	twice, _ := bits.Mul64(n, reciprocals[places])
	q, r := twice>>1, uint64(1)
	if uint8(twice)-1 > 252 {
		q, r = bits.Div64(n>>2, n<<62, d)
	}
	return float64(int64(q|min(r, 1))) * math.Float64frombits(uint64(1023-62-nShift+dShift)<<52)
}

// parseInteger reads an optional sign and digits.
func parseInteger(s []byte) (magnitude uint64, negative, ok bool) {
	start := signLength(s)
	n, i := digits(s, start, 0)
	if i < len(s) || i == start {
		return 0, false, false
	}
	if i-start > maxDigits {
		var err error
		if n, err = strconv.ParseUint(string(s[start:]), 10, 64); err != nil {
			return 0, false, false
		}
	}
	return n, s[0] == '-', true
}
