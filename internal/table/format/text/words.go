package text

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/bits"
	"unicode/utf8"

	"github.com/skybeam-project/skybeam/internal/table"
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

var errUnderBar = errors.New("a value lies under one of the header's bars or past the last, so its column is not known")

// splitFixed is splitRecord for values that lie between Bars. A line may end early.
func (d *Dialect) splitFixed(values []span, buf []byte, at int, final bool) ([]span, int, error) {
	end := indexOrEnd(buf, at, d.Newline)
	if end == len(buf) && !final {
		return values, 0, errIncomplete
	}
	next := min(end+1, len(buf))
	if buf[at] == '\\' {
		return values, next, nil
	}
	bars := d.Bars
	if line := buf[at:end]; len(line) > bars[len(bars)-1]+1 || len(line) > 0 && line[len(line)-1] > ' ' {
		bars = barsByCharacter(bars, line)
	}
	for i, bar := range bars {
		bar += at
		if bar < end && buf[bar] > ' ' {
			return values, 0, errUnderBar
		}
		if i > 0 {
			values = append(values, span{uint32(min(at+bars[i-1]+1, end)), uint32(min(bar, end))})
		}
	}
	if last := at + bars[len(bars)-1]; last < end && len(bytes.TrimSpace(buf[last:end])) > 0 {
		return values, 0, errUnderBar
	}
	if end == len(buf) && end-at < bars[len(bars)-2] && len(bytes.TrimSpace(buf[at:end])) > 1 {
		return values, 0, table.ErrTruncated
	}
	return values, next, nil
}

// barsByCharacter moves the bars of a line that has characters of several bytes, since writers count characters.
func barsByCharacter(bars []int, line []byte) []int {
	if utf8.RuneCount(line) == len(line) {
		return bars
	}
	moved, at, characters := make([]int, len(bars)), 0, 0
	for i, bar := range bars {
		for ; characters < bar; characters++ {
			_, size := utf8.DecodeRune(line[min(at, len(line)):])
			at += max(size, 1)
		}
		moved[i] = at
	}
	return moved
}
