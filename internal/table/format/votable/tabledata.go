package votable

import (
	"bytes"
	"errors"
	"fmt"
	"html"
	"regexp"
	"strconv"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
)

// xmlReader reads the rows of TABLEDATA whose <TR> lies in a range of the file.
type xmlReader struct {
	batch
	offset, end int64 // of data[0] and of the range
	read        int64 // from the stream so far
	adrift      bool  // the range starts anywhere, and no row has been found yet
	text        []byte
}

func (r *xmlReader) Next() (int, error) { return r.next(r.parseRow, r.fill) }

func (r *xmlReader) fill(p []byte) (int, bool, error) {
	n, end, err := r.stream.Fill(p)
	if at := bytes.IndexByte(p[:n], 0); at >= 0 {
		return 0, false, fmt.Errorf("%s: %w", r.src.LineAt(r.offset+r.read+int64(at), '\n'), table.ErrZeros)
	}
	r.read += int64(n)
	return n, end, err
}

// place returns the offset in the file of a byte of the window.
func (r *xmlReader) place(at int) int64 { return r.offset + r.read - int64(len(r.data)-at) }

// tag is a start tag, an end tag, or a comment or the like, which has no name.
type tag struct {
	name       []byte
	closing    bool
	empty      bool
	start, end int
}

// nextTag finds the first tag at or after data[at].
func nextTag(data []byte, at int) (tag, error) {
	start := bytes.IndexByte(data[at:], '<')
	if start < 0 {
		return tag{}, errIncomplete
	}
	t, closer := tag{start: at + start}, ">"
	rest := data[t.start:]
	if bytes.HasPrefix(rest, []byte("<![")) {
		closer = "]]>"
	} else if bytes.HasPrefix(rest, []byte("<!-")) {
		closer = "-->"
	}
	size := bytes.Index(rest, []byte(closer))
	if size < 0 {
		return tag{}, errIncomplete
	}
	t.end = t.start + size + len(closer)
	if rest[1] == '!' || rest[1] == '?' {
		return t, nil
	}
	t.name, t.closing = bytes.CutPrefix(rest[1:size], []byte("/"))
	t.empty = rest[size-1] == '/'
	for i, c := range t.name {
		if c <= ' ' || c == '/' {
			t.name = t.name[:i]
			break
		}
	}
	t.name = t.name[bytes.IndexByte(t.name, ':')+1:]
	return t, nil
}

// parseRow takes the next tag, and if that starts a row the whole row.
func (r *xmlReader) parseRow() error {
	t, err := nextTag(r.data, r.at)
	switch name := string(t.name); {
	case err != nil:
		return err
	case name == tableData:
		r.ended, r.trailer = true, r.data[t.end:]
	case name == "TR" && !t.closing && r.place(t.start) >= r.end:
		r.ended = true
	case name == "TR" && !t.closing:
		r.adrift = false
		if !t.empty {
			t.end, err = r.parseValues(t.end)
		}
		if found := len(r.values) - r.rows*len(r.columns); err == nil && found != len(r.columns) {
			err = fmt.Errorf("the row has %d cells and the header has %d", found, len(r.columns))
		}
		if err == nil {
			r.rows++
		}
	case name != "" && !r.adrift:
		err = fmt.Errorf("it has a tag %.20s where a row should start", name)
	}
	if err == nil {
		r.at = t.end
	} else if !errors.Is(err, errIncomplete) {
		return fmt.Errorf("%s: %w", r.src.LineAt(r.place(t.start), '\n'), err)
	}
	return err
}

// parseValues returns where the row ends.
func (r *xmlReader) parseValues(at int) (int, error) {
	data := r.data
	for start := -1; ; { // of the value that is open
		for start < 0 && at < len(data) && data[at] <= ' ' {
			at++
		}
		if start < 0 && len(data)-at > 4 && string(data[at:at+4]) == "<TD>" {
			start, at = at+4, at+4
			if end := at + bytes.IndexByte(data[at:], '<'); len(data)-end > 5 && string(data[end:end+5]) == "</TD>" {
				r.values, start, at = append(r.values, span{uint32(at), uint32(end)}), -1, end+5
				continue
			}
		}
		t, err := nextTag(data, at)
		at = t.end
		switch {
		case err != nil:
			return 0, err
		case len(t.name) == 0:
		case string(t.name) == "TR" && t.closing && start < 0:
			return at, nil
		case string(t.name) != "TD" || t.closing != (start >= 0):
			return 0, fmt.Errorf("it has a tag %.20s out of place in a row", t.name)
		case t.closing:
			r.values, start = append(r.values, span{uint32(start), uint32(t.start)}), -1
		case bytes.Contains(data[t.start:t.end], []byte("base64")):
			return 0, errors.New("it has a cell in base64; ask for the table as BINARY2")
		case t.empty:
			r.values = append(r.values, span{uint32(at), uint32(at)})
		default:
			start = at
		}
	}
}

// unescape returns the characters that the content of an element stands for.
func (r *xmlReader) unescape(content []byte) []byte {
	if bytes.IndexByte(content, '&') < 0 && bytes.IndexByte(content, '<') < 0 {
		return content
	}
	r.text = r.text[:0]
	for {
		t, err := nextTag(content, 0)
		if err != nil {
			r.text = append(r.text, html.UnescapeString(string(content))...)
			return r.text
		}
		r.text = append(r.text, html.UnescapeString(string(content[:t.start]))...)
		if literal, ok := bytes.CutPrefix(content[t.start:t.end], []byte("<![CDATA[")); ok {
			r.text = append(r.text, bytes.TrimSuffix(literal, []byte("]]>"))...)
		}
		content = content[t.end:]
	}
}

var hexadecimal = regexp.MustCompile(`0[xX][0-9a-fA-F]{1,16}`)

// respell turns the forms that only VOTable has into those that package textvalue reads.
func (c *column) respell(text []byte) []byte {
	switch {
	case c.datatype == "bit":
		return bytes.TrimSpace(bytes.Join(bytes.Split(text, nil), []byte(" ")))
	case c.as == schema.Bool:
		return bytes.ToLower(text)
	case c.as.IsInteger():
		return hexadecimal.ReplaceAllFunc(text, func(hex []byte) []byte {
			n, _ := strconv.ParseUint(string(hex[2:]), 16, 64)
			if spare := 64 - c.as.Bits(); c.as.IsSigned() && n<<spare>>spare == n {
				return strconv.AppendInt(nil, int64(n<<spare)>>spare, 10)
			}
			return strconv.AppendUint(nil, n, 10)
		})
	}
	return text
}

func (r *xmlReader) Append(dst *schema.Column, n int, _ schema.Type, rows []int32) error {
	column := r.chosen[n]
	c := &r.columns[column]
	parse := textvalue.ParserFor(&r.info.Fields[column], c.null)
	if c.width > 0 {
		parse = c.stringsParser()
	}
	for _, row := range table.AllRows(rows, r.rows) {
		text := r.value(row, column)
		// Nearly all values are plain numbers, so the other forms are tried only if that fails.
		if c.as != schema.String && c.datatype != "bit" && parse(dst, text) == nil {
			continue
		}
		text = r.unescape(text)
		if c.as != schema.String {
			text = c.respell(bytes.TrimSpace(text))
		}
		err := parse(dst, text)
		if err == nil {
			continue
		}
		if !c.list && c.as != schema.String && c.as != schema.Bool && !bytes.ContainsAny(text, "0123456789") {
			err = fmt.Errorf("is %.40q, which is %w", text, table.ErrStray)
		}
		if err := r.src.Spoilt(int(row), err); err != nil {
			return &table.ValueError{Row: int(row), Err: err}
		}
		dst.AppendNull()
	}
	return nil
}

func (r *xmlReader) Where(row int) string {
	return r.src.LineAt(r.place(int(r.values[row*len(r.columns)].start)), '\n')
}
