package text

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"strings"
)

// plain reads a file that does not describe itself. Delimiters come first, since they leave the least to guess.
func (h *head) plain() (*header, error) {
	found, cause := h.delimited(h.wanted)
	delimits := cause == nil && found.Dialect.Delimiter != ' ' && len(found.fields) > 1
	if cause == nil && found.wanted && !delimits && h.hasShiftedRow(found) {
		cause = errors.New("a name of several words puts its number under the RA; put such names in quotes, or set the values apart with commas")
	}
	if cause == nil && found.wanted && (delimits || found.misfits() == 0) {
		h.giveFrame(found)
		return found, nil
	}
	if described, err := h.cds(); described != nil || err != nil {
		return described, err
	}
	// With no names to go by, a delimiter must be in every row, and not just in the remarks of some.
	guesses := []func() *header{h.ruled, h.list, h.aligned}
	if delimits && found.misfits() == 0 && len(found.below) > 0 {
		guesses = nil
	}
	failures := math.MaxInt
	if cause == nil && found.wanted {
		failures = found.misfits()
	}
	for i := 0; i < len(guesses) && failures > 0; i++ {
		if other := guesses[i](); other != nil && h.wanted(other.fields) && other.failures < failures {
			found, cause, failures = other, nil, other.failures
		}
	}
	if cause == nil {
		h.giveFrame(found)
	}
	return found, cause
}

// hasShiftedRow reports whether a row has as many words as the header only by chance, as "M 31 00:42:44 +41:16:09" has under "name ra dec note".
func (h *head) hasShiftedRow(found *header) bool {
	for _, row := range found.below {
		for i := 1; len(row) == len(found.fields) && i+2 < len(row); i++ {
			if row[i+2] != "" && isSign([]byte(row[i+2])) && strings.Trim(row[i], "0123456789") == "" && isSexagesimal(row[i+1]) && isSexagesimal(row[i+2]) {
				return h.wanted(found.fields[i : i+2])
			}
		}
	}
	return false
}

// misfits counts the rows of the sample that do not have a value for each name.
func (h *header) misfits() (n int) {
	for _, row := range h.below {
		if isComment := strings.HasPrefix(row[0], "#"); !isComment && (len(row) < len(h.fields) || strings.Join(row[len(h.fields):], "") != "") {
			n++
		}
	}
	return n
}

// headings returns the starts of the last comments and of the lines above the first row of numbers, and those of the whole lines from that row on.
func (h *head) headings() (above, rows []int) {
	const lastComments = 6
	lines := slices.DeleteFunc(slices.Clone(h.lines), func(at int) bool { return !h.whole() && indexOrEnd(h.text, at, h.newline) == len(h.text) })
	first := slices.IndexFunc(lines, func(at int) bool {
		line, _ := h.line(at)
		return !isComment([]byte(line)) && len(line) < maxLineToGuess && hasNumbers(strings.Fields(line))
	})
	if first < 0 {
		return nil, nil
	}
	rows = slices.DeleteFunc(slices.Clone(lines[first:]), func(at int) bool { return isComment(h.text[at:indexOrEnd(h.text, at, h.newline)]) })
	above = slices.Concat(h.comments[max(len(h.comments)-lastComments, 0):], lines[:first])
	isLong := func(at int) bool { return indexOrEnd(h.text, at, h.newline)-at > maxLineToGuess }
	if slices.ContainsFunc(rows, isLong) {
		return nil, nil
	}
	return slices.DeleteFunc(above, isLong), rows
}

// maxLineToGuess is longer than the lines that people type or align.
const maxLineToGuess = 4 << 10

func isComment(line []byte) bool { return bytes.HasPrefix(bytes.TrimLeft(line, " \t"), []byte("#")) }

// namesStart returns where the names start in a comment such as "# ra dec" or "#format: ra dec".
func namesStart(comment []byte) int {
	rest := bytes.TrimLeft(bytes.TrimLeft(comment, " \t"), "#")
	if label, after, ok := bytes.Cut(rest[:min(len(rest), 12)], []byte(":")); ok &&
		slices.Contains([]string{"format", "columns", "fields", "cols"}, strings.ToLower(strings.TrimSpace(string(label)))) {
		rest = rest[min(len(rest), 12)-len(after):]
	}
	return len(comment) - len(rest)
}

// heading returns a line that may have names, with blanks in place of the mark of a comment.
func (h *head) heading(at int) string {
	line, _ := h.line(at)
	if !isComment([]byte(line)) {
		return line
	}
	start := namesStart([]byte(line))
	return strings.Repeat(" ", start) + line[start:]
}

// isNote reports whether a name is that of a column of free text, which may be left empty.
func isNote(name string) bool {
	name = strings.TrimSuffix(strings.ToLower(name), "s")
	return slices.Contains([]string{"comment", "note", "remark", "description", "info"}, name)
}
