package text

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/internal/cell"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

const (
	delimiters = ",\t;|"
	// sampleLines is how many lines, comments aside, are searched for the header.
	sampleLines   = 64
	byteOrderMark = "\ufeff"
)

// Open finds a text file's dialect and header. The header may follow comments,
// titles and empty lines, and may itself be the last of the comments.
func Open(src *table.Source, wanted func([]schema.Field) bool) (table.Table, error) {
	head, size, lines, err := readHead(src)
	if err != nil {
		return nil, err
	}
	var best *header
	for _, delimiter := range []byte(delimiters) {
		dialect := Dialect{Delimiter: delimiter, Newline: newlineOf(head), DecimalMark: '.'}
		if h := findHeader(head, lines, int64(len(head)) == size, dialect, wanted); h != nil && (best == nil || h.betterThan(best)) {
			best = h
		}
	}
	if best == nil {
		return nil, errors.New("it has no line of column names")
	}
	if len(best.fields) > table.MaxColumns {
		return nil, fmt.Errorf("it has %d columns, and the limit is %d", len(best.fields), table.MaxColumns)
	}
	best.Dialect.DecimalMark = decimalMarkOf(best.below)
	body := head[best.Start:]
	rows := float64(size-best.Start) / float64(max(len(body), 1)) * float64(bytes.Count(body, []byte{best.Dialect.Newline}))
	return &Table{best.Layout, src, table.Info{Format: "CSV", Fields: best.fields, Rows: int64(rows), Estimated: true}}, nil
}

func newlineOf(head []byte) byte {
	if first := bytes.IndexAny(head, "\r\n"); first >= 0 && head[first] == '\r' && !bytes.HasPrefix(bytes.TrimLeft(head[first:], "\r"), []byte("\n")) {
		return '\r'
	}
	return '\n'
}

// readHead reads past the comments and some lines more. It returns the offsets of those
// lines, the first of which may be the last comment.
func readHead(src *table.Source) (head []byte, size int64, lines []int, err error) {
	for n := 64 << 10; ; n *= 4 {
		if head, size, err = src.Head(n); err != nil {
			return nil, 0, nil, err
		}
		if bytes.IndexByte(head, 0) >= 0 {
			return nil, 0, nil, errors.New("it is not text, and not in a table format that Skybeam reads")
		}
		lines = sampleOf(head)
		if len(lines) > 4 || int64(len(head)) == size {
			return head, size, lines, nil
		}
		if n >= table.MaxHeaderSize {
			return nil, 0, nil, fmt.Errorf("its header and first rows are longer than %d MiB", table.MaxHeaderSize>>20)
		}
	}
}

func sampleOf(head []byte) (lines []int) {
	newline, comment := newlineOf(head), -1
	at := len(head) - len(bytes.TrimPrefix(head, []byte(byteOrderMark)))
	for end := 0; at < len(head) && len(lines) < sampleLines; at = end + 1 {
		end = indexOrEnd(head, at, newline)
		switch line := bytes.TrimSpace(head[at:end]); {
		case len(line) == 0:
		case line[0] == '#' && len(lines) == 0:
			comment = at
		default:
			lines = append(lines, at)
		}
	}
	if comment >= 0 {
		return slices.Insert(lines, 0, comment)
	}
	return lines
}

// header is one reading of the start of a file.
type header struct {
	Layout
	fields []schema.Field
	below  [][]string // the sample's later rows
	wanted bool
}

func (h *header) betterThan(other *header) bool {
	if h.wanted != other.wanted {
		return h.wanted
	}
	return len(h.fields) > len(other.fields)
}

// findHeader takes the first line that has wanted names and no numbers above it.
// Failing that, it takes the first that is as wide as the rows.
func findHeader(head []byte, lines []int, whole bool, d Dialect, wanted func([]schema.Field) bool) *header {
	var headers []*header
	var rows [][]string
	next := 0
	for _, at := range lines {
		if at < next {
			continue // within a quoted cell
		}
		spans, end, err := d.splitRecord(nil, head, at, false, whole)
		if err != nil {
			continue
		}
		next = end
		rows = append(rows, cellsOf(spans, head))
		headers = append(headers, &header{Layout: Layout{d, int64(end)}})
	}
	// A comment is the header only if a row of numbers follows it.
	if len(rows) > 1 && strings.HasPrefix(rows[0][0], "#") && (len(rows[0]) != len(rows[1]) || !hasNumbers(rows[1])) {
		rows, headers = rows[1:], headers[1:]
	}
	var fallback *header
	for i, h := range headers {
		if i > 0 && hasNumbers(rows[i-1]) && len(rows[i-1]) == len(rows[i]) {
			break
		}
		h.fields, h.below = fieldsNamed(rows[i]), rows[i+1:]
		if h.wanted = wanted(h.fields); h.wanted {
			return h
		}
		if fallback == nil || (len(fallback.fields) != len(h.fields) && len(h.fields) == len(rows[len(rows)-1])) {
			fallback = h
		}
	}
	return fallback
}

func cellsOf(spans []span, buf []byte) []string {
	cells := make([]string, len(spans))
	for i, s := range spans {
		cells[i] = strings.TrimSpace(string(s.text(buf)))
		if s.quoted(buf) {
			cells[i] = strings.ReplaceAll(cells[i], `""`, `"`)
		}
	}
	return cells
}

// hasNumbers reports whether a row could hold a position.
func hasNumbers(row []string) bool {
	numbers := 0
	for _, text := range row {
		if _, ok := cell.ParseFloat([]byte(text)); ok {
			numbers++
		}
	}
	return numbers >= 2
}

func fieldsNamed(names []string) []schema.Field {
	fields := make([]schema.Field, len(names))
	for i, name := range names {
		if i == 0 {
			name = strings.TrimSpace(strings.TrimPrefix(name, "#"))
		}
		fields[i] = schema.Field{Name: name, Type: schema.Text, Nullable: true}
	}
	return table.NameApart(fields)
}

var decimal = regexp.MustCompile(`^[-+]?\d+([.,])\d+([eE][-+]?\d+)?$`)

// decimalMarkOf returns a comma if the rows have numbers with that mark and none with a point.
func decimalMarkOf(rows [][]string) byte {
	mark := byte('.')
	for _, row := range rows {
		for _, text := range row {
			if m := decimal.FindStringSubmatch(text); m != nil {
				if mark = m[1][0]; mark == '.' {
					return mark
				}
			}
		}
	}
	return mark
}
