package text

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// splitWords is splitRecord for values that are set apart by runs of blanks.
func (d *Dialect) splitWords(values []span, buf []byte, at int, quoted, final bool) ([]span, int, error) {
	for ; ; quoted = false {
		if !quoted {
			for at < len(buf) && buf[at] <= ' ' && buf[at] != d.Newline {
				at++
			}
			switch {
			case at == len(buf) && final:
				return values, at, nil
			case at == len(buf):
				return values, 0, errIncomplete
			case buf[at] == d.Newline:
				return values, at + 1, nil
			case buf[at] == '"' && !d.Unquoted:
				at, quoted = at+1, true
			}
		}
		start := at
		if !quoted {
			at = wordEnd(buf, at)
			values = append(values, span{uint32(start), uint32(at)})
			continue
		}
		end, err := closingQuote(buf, start, final)
		if err != nil {
			return values, 0, err
		}
		at = end + 1
		if at < len(buf) && buf[at] > ' ' {
			return values, 0, errStrayQuote
		}
		values = append(values, span{uint32(start), uint32(end)})
	}
}

// wordEnd finds the next blank or control character, eight bytes at a time.
func wordEnd(buf []byte, at int) int {
	const ones = 0x0101010101010101
	for ; at+8 <= len(buf); at += 8 {
		v := binary.LittleEndian.Uint64(buf[at:])
		if low := (v - ones*(' '+1)) &^ v & (ones << 7); low != 0 {
			return at + bits.TrailingZeros64(low)/8
		}
	}
	for at < len(buf) && buf[at] > ' ' {
		at++
	}
	return at
}

// barsByCharacter moves the bars of a line that has characters of several bytes, since writers count characters.
func barsByCharacter(bars []int, line []byte) []int {
	if isASCII(line) {
		return bars
	}
	moved, starts := make([]int, len(bars)), make([]int, 0, min(len(line), slices.Max(bars)+1))
	for at := range string(line) {
		if len(starts) == cap(starts) {
			break
		}
		starts = append(starts, at)
	}
	for i, bar := range bars {
		moved[i] = len(line) + bar - len(starts)
		if bar < len(starts) {
			moved[i] = starts[bar]
		}
	}
	return moved
}

func isASCII(text []byte) bool {
	var all uint64
	for ; len(text) >= 8; text = text[8:] {
		all |= binary.LittleEndian.Uint64(text)
	}
	for _, c := range text {
		all |= uint64(c)
	}
	return all&0x8080808080808080 == 0
}
