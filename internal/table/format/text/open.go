package text

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

const (
	// sampleLines is how many lines, comments aside, are searched for the header.
	sampleLines   = 128
	maxNameSize   = 4 << 10
	byteOrderMark = "\ufeff"
	// maxComments is enough to describe the widest table.
	maxComments = 16 * table.MaxColumns
)

// head is the start of a table's text.
type head struct {
	text    []byte
	offset  int64 // of text in the file
	size    int64 // an estimate of the bytes from there on
	newline byte
	// comments is the offsets of the lines before the first that is neither
	// empty nor a comment, and lines is those of some after them.
	comments, lines []int
}

// header is one reading of a head.
type header struct {
	Layout
	format, number string
	fields         []schema.Field
	below          [][]string // the sample's later rows
	wanted         bool
	names          int // where their line starts, in a file that does not describe itself
}

// Open implements table.Opener. It knows the format by the file's first lines.
func Open(src *table.Source, wanted func([]schema.Field) bool) (table.Table, error) {
	h, err := readHead(src, 0)
	if err != nil {
		return nil, err
	}
	if h.isVizier() {
		return openVizier(src, wanted)
	}
	if err := src.CheckStatus(h.status()); err != nil {
		return nil, err
	}
	var found *header
	switch {
	case !src.Chosen(0, ""):
		return nil, src.NoSuchTable([]string{"#0"})
	case len(h.comments) > 0 && strings.HasPrefix(h.comment(0), "%ECSV"):
		found, err = h.ecsv()
	case h.isIPAC():
		found, err = h.ipac()
	default:
		found = h.sextractor()
		if found == nil {
			found, err = h.delimited(wanted)
		}
	}
	if err != nil {
		return nil, err
	}
	h.giveFrame(found)
	return h.table(src, found)
}

// giveFrame gives the fields the frame that a remark above them names. In a header that
// describes each column, only a remark on the whole table counts, and its own reader finds that.
func (h *head) giveFrame(found *header) {
	if found.format != formatNames[found.Dialect.Delimiter] {
		return
	}
	end := int(found.Start)
	if found.names >= 0 && !slices.Contains(h.comments, found.names) {
		end = found.names
	}
	frame := h.frameAbove(end)
	if frame == table.FrameNamed("B1950") && slices.ContainsFunc(found.fields, isNamedAsOldRA) {
		return // the remark is about that column, whose name already gives its frame
	}
	for i := range found.fields {
		found.fields[i].Frame = table.FrameFor(found.fields[i].Name, frame)
	}
}

func isNamedAsOldRA(f schema.Field) bool {
	name := strings.ToLower(f.Name)
	return strings.HasPrefix(name, "ra") && strings.Contains(name, "1950")
}

func (h *head) table(src *table.Source, found *header) (table.Table, error) {
	if err := table.CheckColumns(len(found.fields)); err != nil {
		return nil, err
	}
	body := h.text[found.Start:]
	rows := float64(h.size-found.Start) / float64(max(len(body), 1)) * float64(bytes.Count(body, []byte{h.newline}))
	found.Start += h.offset
	info := table.Info{Format: found.format, Table: found.number, Fields: table.NameApart(found.fields), Rows: int64(rows), Estimated: true}
	return &Table{Layout: found.Layout, src: src, info: info}, nil
}

// readHead reads past the comments and some lines more.
func readHead(src *table.Source, offset int64) (*head, error) {
	for n := 64 << 10; ; n *= 4 {
		text, size, err := src.Head(offset, n)
		if err != nil {
			return nil, err
		}
		if at := bytes.IndexByte(text, 0); at >= 0 {
			if before := text[:at]; utf8.Valid(before) && bytes.Count(before, []byte{newlineOf(before)}) > 1 {
				return nil, fmt.Errorf("%s: %w", src.LineAt(offset+int64(at), newlineOf(before)), table.ErrZeros)
			}
			return nil, errors.New("it is not text, and not in a table format that Skybeam reads")
		}
		h := &head{text: text, offset: offset, size: size, newline: newlineOf(text)}
		h.findLines()
		switch {
		case len(h.comments) > maxComments:
			return nil, fmt.Errorf("it starts with more than %d lines of comments", maxComments)
		case len(h.lines) > 5 || h.whole():
			return h, nil
		case n >= table.MaxHeaderSize:
			return nil, fmt.Errorf("its header and first rows are longer than %d MiB", table.MaxHeaderSize>>20)
		}
	}
}

func (h *head) whole() bool { return int64(len(h.text)) == h.size }

func newlineOf(text []byte) byte {
	if first := bytes.IndexAny(text, "\r\n"); first >= 0 && text[first] == '\r' && !bytes.HasPrefix(bytes.TrimLeft(text[first:], "\r"), []byte("\n")) {
		return '\r'
	}
	return '\n'
}

func (h *head) findLines() {
	at := len(h.text) - len(bytes.TrimPrefix(h.text, []byte(byteOrderMark)))
	for end := 0; at < len(h.text) && len(h.lines) < sampleLines && len(h.comments) <= maxComments; at = end + 1 {
		end = indexOrEnd(h.text, at, h.newline)
		switch line := bytes.TrimSpace(h.text[at:end]); {
		case len(line) == 0:
		case (line[0] == '#' || line[0] == '\\' && !bytes.HasPrefix(line, []byte(`\N|`))) && len(h.lines) == 0:
			h.comments = append(h.comments, at)
		default:
			h.lines = append(h.lines, at)
		}
	}
}

// line returns the line that starts at an offset, and where the next starts.
func (h *head) line(at int) (text string, next int) {
	end := indexOrEnd(h.text, at, h.newline)
	return strings.TrimRight(string(h.text[at:end]), " \r"), min(end+1, len(h.text))
}

// comment returns the nth comment without its mark and the blanks around it.
func (h *head) comment(n int) string {
	text, _ := h.line(h.comments[n])
	return strings.TrimSpace(strings.ReplaceAll(strings.TrimSpace(text)[1:], "\u00a0", " "))
}

// row returns the values of the record that starts at an offset, and where the next starts.
// It applies the limit on columns first, so that a line of delimiters takes little memory.
func (h *head) row(d Dialect, at int) (values []string, next int, err error) {
	line := h.text[at:indexOrEnd(h.text, at, h.newline)]
	count := bytes.Count(line, []byte{d.Delimiter})
	if d.Delimiter == ' ' {
		count = 0
		for range bytes.FieldsSeq(line) {
			count++
		}
	}
	if err := table.CheckColumns(count); err != nil {
		return nil, 0, err
	}
	spans, next, err := d.splitRecord(nil, h.text, at, false, h.whole())
	if err != nil {
		return nil, 0, err
	}
	values = make([]string, len(spans))
	for i, s := range spans {
		text := s.text(h.text)
		values[i] = strings.TrimSpace(string(text[:min(len(text), maxNameSize)]))
		if s.quoted(h.text) {
			values[i] = strings.ReplaceAll(values[i], `""`, `"`)
		}
	}
	return values, next, nil
}

func (h *head) dialect(delimiter byte) Dialect {
	return Dialect{Delimiter: delimiter, Newline: h.newline, DecimalMark: '.'}
}

func fieldsNamed(names []string) []schema.Field {
	fields := make([]schema.Field, len(names))
	for i, name := range names {
		fields[i] = schema.Field{Name: name, Type: schema.Text, Nullable: true}
	}
	return table.NameApart(fields)
}
