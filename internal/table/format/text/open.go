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
	src     *table.Source
	wanted  func([]schema.Field) bool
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
	failures       int // rows of the sample that its cutter cannot cut
	names          int // where their line starts, in a file that does not describe itself
}

// layouts read the files that describe themselves. Each returns neither a header nor an error for a file that is not its own.
var layouts = []func(*head) (*header, error){(*head).ecsv, (*head).tdat, (*head).mrt, (*head).ipac, (*head).simbad, (*head).sextractor}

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
	if !src.Chosen(0, "") {
		return nil, src.NoSuchTable([]string{"#0"})
	}
	h.wanted = wanted
	var found *header
	for i := 0; i < len(layouts) && found == nil && err == nil; i++ {
		found, err = layouts[i](h)
	}
	if found == nil && err == nil {
		found, err = h.plain()
	}
	if err != nil {
		return nil, err
	}
	return h.table(found)
}

// giveFrame gives the fields the frame that a remark above them names.
func (h *head) giveFrame(found *header) {
	end := int(found.Start)
	if found.names >= 0 && !slices.Contains(h.comments, found.names) {
		end = found.names
	}
	frame := frameAmong(h.text[:end], h.newline)
	if _, below := h.line(end); frame == "" && below < int(found.Start) {
		frame = frameAmong(h.text[below:found.Start], h.newline) // with the units
	}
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

func (h *head) table(found *header) (table.Table, error) {
	if err := table.CheckColumns(len(found.fields)); err != nil {
		return nil, err
	}
	body := h.text[found.Start:]
	rows := float64(h.size-found.Start) / float64(max(len(body), 1)) * float64(bytes.Count(body, []byte{h.newline}))
	found.Start += h.offset
	info := table.Info{Format: found.format, Table: found.number, Fields: table.NameApart(found.fields), Rows: int64(rows), Estimated: true}
	return &Table{Layout: found.Layout, src: h.src, info: info}, nil
}

// readHead reads past the comments and some lines more.
func readHead(src *table.Source, offset int64) (*head, error) {
	h := &head{src: src, offset: offset}
	if err := h.read(firstHeadSize); err != nil {
		return nil, err
	}
	return h, h.readLines()
}

const firstHeadSize = 64 << 10

// read sets the text to so many bytes, or to all.
func (h *head) read(n int) (err error) {
	if h.text, h.size, err = h.src.Head(h.offset, n); err != nil {
		return err
	}
	if h.newline != rowEnd {
		h.newline = newlineOf(h.text)
	}
	at := bytes.IndexByte(h.text, 0)
	if at < 0 {
		return nil
	} else if before := h.text[:at]; utf8.Valid(before) && bytes.Count(before, []byte{h.newline}) > 1 {
		return fmt.Errorf("%s: %w", h.src.LineAt(h.offset+int64(at), h.newline), table.ErrZeros)
	}
	return errors.New("it is not text, and not in a table format that Skybeam reads")
}

func (h *head) grow() error {
	if len(h.text) >= table.MaxHeaderSize {
		return fmt.Errorf("its header and first rows are longer than %d MiB", table.MaxHeaderSize>>20)
	}
	return h.read(4 * len(h.text))
}

// readLines finds the comments and the lines, and reads on until there are some of those.
func (h *head) readLines() error {
	for {
		h.comments, h.lines = nil, nil
		h.findLines()
		if len(h.comments) > maxComments {
			return fmt.Errorf("it starts with more than %d lines of comments", maxComments)
		} else if len(h.lines) > 5 || h.whole() {
			return nil
		} else if err := h.grow(); err != nil {
			return err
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

// cutBy returns the layout of rows that start at an offset, and that no delimiter cuts.
func (h *head) cutBy(c cutter, start int) Layout {
	return Layout{Dialect: Dialect{Delimiter: ' ', Newline: h.newline, DecimalMark: '.', Unquoted: true, cutter: c}, Start: int64(start)}
}

func fieldsNamed(names []string) []schema.Field {
	fields := make([]schema.Field, len(names))
	for i, name := range names {
		fields[i] = schema.Field{Name: name, Type: schema.Text, Nullable: true}
	}
	return table.NameApart(fields)
}
