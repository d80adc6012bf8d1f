// Package text reads and writes tables with a row on each line: CSV, columns that are
// aligned or set apart by blanks, and the layouts of archives, journals and programs.
package text

import (
	"bytes"
	"errors"
	"fmt"
)

// maxQuotedSize bounds one quoted value. It is what lets a reader that starts in
// the middle of a file rule out that it is within quotes.
const maxQuotedSize = 1 << 20

// Dialect is the way a file's rows are written.
type Dialect struct {
	Delimiter   byte // a space stands for any run of blanks
	Newline     byte // '\n', with or without '\r' before it, or '\r' alone
	DecimalMark byte
	Unquoted    bool // a quote is a character like any other
	// cutter, if set, stands in for the delimiter.
	cutter cutter
}

// cutter appends the values of the line buf[at:end], or none if it is no row. If end is that of buf, so is the file's.
type cutter interface {
	cut(values []span, buf []byte, at, end int) ([]span, error)
}

// cutLine is splitRecord with a cutter. Even with a fault in the line, it returns where the next starts.
func (d *Dialect) cutLine(values []span, buf []byte, at int, final bool) ([]span, int, error) {
	end := indexOrEnd(buf, at, d.Newline)
	if end == len(buf) && !final {
		return values, 0, errIncomplete
	}
	values, err := d.cutter.cut(values, buf, at, end)
	return values, min(end+1, len(buf)), err
}

// span is a value's place in a buffer. For a quoted value it lies within the quotes.
type span struct{ start, end uint32 }

var (
	errIncomplete = errors.New("the record goes on past the buffer")
	errOpenQuote  = fmt.Errorf("a quote is opened and not closed within %d MiB or before the file ends", maxQuotedSize>>20)
	errStrayQuote = errors.New(`text follows a closing quote; write a quote within a quoted cell twice, as ""`)
)

// splitRecord appends the values of the record that starts at buf[at], and returns
// where the next starts. A quote has meaning only at the start of a value. If
// quoted is set, at lies within a quoted value. If final is set, buf ends the file.
func (d *Dialect) splitRecord(values []span, buf []byte, at int, quoted, final bool) ([]span, int, error) {
	if d.cutter != nil {
		return d.cutLine(values, buf, at, final)
	} else if d.Delimiter == ' ' {
		return d.splitWords(values, buf, at, quoted, final)
	}
	for lineEnd := -1; ; quoted = false {
		start := at
		if !quoted && !d.Unquoted {
			if first := d.skipBlanks(buf, at); first < len(buf) && buf[first] == '"' {
				start, quoted = first+1, true
			}
		}
		var end int
		if quoted {
			var err error
			if end, err = closingQuote(buf, start, final); err != nil {
				return values, 0, err
			}
			at = d.skipBlanks(buf, end+1)
		} else {
			if lineEnd < at {
				lineEnd = indexOrEnd(buf, at, d.Newline)
			}
			end = indexOrEnd(buf[:lineEnd], at, d.Delimiter)
			at = end
		}
		values = append(values, span{uint32(start), uint32(end)})
		switch {
		case at == len(buf) && final:
			return values, at, nil
		case at == len(buf):
			return values, 0, errIncomplete
		case buf[at] == d.Newline:
			return values, at + 1, nil
		case buf[at] != d.Delimiter:
			return values, 0, errStrayQuote
		}
		at++
	}
}

func indexOrEnd(buf []byte, from int, c byte) int {
	if i := bytes.IndexByte(buf[from:], c); i >= 0 {
		return from + i
	}
	return len(buf)
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' || c == '\r' }

func (d *Dialect) skipBlanks(buf []byte, at int) int {
	for at < len(buf) && isBlank(buf[at]) && buf[at] != d.Delimiter && buf[at] != d.Newline {
		at++
	}
	return at
}

// closingQuote finds the end of the quoted value whose text starts at buf[start].
func closingQuote(buf []byte, start int, final bool) (int, error) {
	for at := start; ; at += 2 {
		at = indexOrEnd(buf, at, '"')
		switch {
		case at-start > maxQuotedSize || (at == len(buf) && final):
			return 0, errOpenQuote
		case at+1 >= len(buf) && !final:
			return 0, errIncomplete
		case at+1 == len(buf) || buf[at+1] != '"':
			return at, nil
		}
	}
}

func (s span) quoted(buf []byte) bool { return s.start > 0 && buf[s.start-1] == '"' }

// text returns the value without the blanks around it, unless they are quoted.
func (s span) text(buf []byte) []byte {
	value := buf[s.start:s.end]
	if len(value) == 0 || (value[0] > ' ' && value[len(value)-1] > ' ') {
		return value
	}
	return s.trimmed(buf)
}

func (s span) trimmed(buf []byte) []byte {
	if !s.quoted(buf) {
		s = trimmedSpan(buf, int(s.start), int(s.end))
	}
	return buf[s.start:s.end]
}

func trimmedSpan(buf []byte, start, end int) span {
	for start < end && isBlank(buf[start]) {
		start++
	}
	for start < end && isBlank(buf[end-1]) {
		end--
	}
	return span{uint32(start), uint32(end)}
}

// unescape turns the doubled quotes of quoted values into single ones, in place.
func unescape(values []span, buf []byte) {
	for i, s := range values {
		if value := buf[s.start:s.end]; s.quoted(buf) && bytes.IndexByte(value, '"') >= 0 {
			values[i].end = s.start + uint32(copy(value, bytes.ReplaceAll(value, []byte(`""`), []byte(`"`))))
		}
	}
}

func allEmpty(values []span, buf []byte) bool {
	for _, s := range values {
		if len(s.text(buf)) > 0 {
			return false
		}
	}
	return true
}
