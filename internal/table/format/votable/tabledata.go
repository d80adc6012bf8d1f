package votable

import (
	"bytes"
	"errors"
	"fmt"
	"html"
	"regexp"
	"strconv"
	"unicode/utf8"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/format/markup"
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

// parseRow takes the next tag, and if that starts a row the whole row.
func (r *xmlReader) parseRow() error {
	t, err := markup.NextTag(r.data, r.at)
	switch name := string(t.Name); {
	case err != nil:
		return err
	case name == tableData:
		r.ended, r.trailer = true, r.data[t.End:]
	case name == "TR" && !t.Closing && r.place(t.Start) >= r.end:
		r.ended = true
	case name == "TR" && !t.Closing:
		r.adrift = false
		if !t.Empty {
			t.End, err = r.parseValues(t.End)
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
		r.at = t.End
	} else if !errors.Is(err, errIncomplete) {
		return fmt.Errorf("%s: %w", r.src.LineAt(r.place(t.Start), '\n'), err)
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
		t, err := markup.NextTag(data, at)
		at = t.End
		switch {
		case err != nil:
			return 0, err
		case len(t.Name) == 0:
		case string(t.Name) == "TR" && t.Closing && start < 0:
			return at, nil
		case string(t.Name) != "TD" || t.Closing != (start >= 0):
			return 0, fmt.Errorf("it has a tag %.20s out of place in a row", t.Name)
		case t.Closing:
			r.values, start = append(r.values, span{uint32(start), uint32(t.Start)}), -1
		case bytes.Contains(data[t.Start:t.End], []byte("base64")):
			return 0, errors.New("it has a cell in base64; ask for the table as BINARY2")
		case t.Empty:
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
		t, err := markup.NextTag(content, 0)
		if err != nil {
			r.text = append(r.text, html.UnescapeString(string(content))...)
			return r.text
		}
		r.text = append(r.text, html.UnescapeString(string(content[:t.Start]))...)
		if literal, ok := bytes.CutPrefix(content[t.Start:t.End], []byte("<![CDATA[")); ok {
			r.text = append(r.text, bytes.TrimSuffix(literal, []byte("]]>"))...)
		}
		content = content[t.End:]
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
		if r.latin && !utf8.Valid(text) {
			text, _ = latin.NewDecoder().Bytes(text) // it has a character for every byte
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
