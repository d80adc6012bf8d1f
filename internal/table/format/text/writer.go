package text

import (
	"bytes"
	"io"
	"iter"
	"slices"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
)

// CSV writes RFC 4180 text with a header line. A null is written as nothing, and an empty string is "".
type CSV struct {
	Tabs bool // in place of commas
}

func (c CSV) delimiter() byte {
	if c.Tabs {
		return '\t'
	}
	return ','
}

// Join implements table.Writer.
func (c CSV) Join(w io.Writer, fields []schema.Field, pieces []table.Piece) error {
	return c.JoinEach(w, fields, slices.Values(pieces))
}

// JoinEach implements table.Appender.
func (c CSV) JoinEach(w io.Writer, fields []schema.Field, pieces iter.Seq[table.Piece]) error {
	return table.Concatenate(w, namesLine(fields, c.delimiter()), pieces, "")
}

func namesLine(fields []schema.Field, delimiter byte) (line []byte) {
	for _, name := range schema.Names(fields) {
		line = append(quoteFrom(append(line, name...), len(line), delimiter), delimiter)
	}
	line[len(line)-1] = '\n'
	return line
}

// NewEncoder implements table.Writer.
func (c CSV) NewEncoder(fields []schema.Field, _ int) table.Encoder {
	e := &encoder{delimiter: c.delimiter()}
	for i := range fields {
		format := textvalue.FormatterFor(&fields[i])
		switch {
		case fields[i].IsNested():
			e.formats = append(e.formats, func(dst, v []byte) []byte {
				if text := format(dst, v); len(text) > len(dst) {
					return quoteFrom(text, len(dst), e.delimiter)
				}
				return dst
			})
		case fields[i].Width() == 0:
			e.formats = append(e.formats, quoting(format, e.delimiter))
		default:
			e.formats = append(e.formats, format)
		}
	}
	return e
}

func quoting(format textvalue.Formatter, delimiter byte) textvalue.Formatter {
	return func(dst, v []byte) []byte { return quoteFrom(format(dst, v), len(dst), delimiter) }
}

type encoder struct {
	w         io.Writer
	formats   []textvalue.Formatter
	text      []byte
	delimiter byte
}

func (e *encoder) Begin(w io.Writer) { e.w = w }

func (e *encoder) Write(rows schema.Batch) error {
	text := slices.Grow(e.text[:0], min(3*rows.Size(), 1<<20))
	for row := range rows.Len() {
		for i, format := range e.formats {
			if !rows[i].IsNull(row) {
				text = format(text, rows[i].Value(row))
			}
			text = append(text, e.delimiter)
		}
		text[len(text)-1] = '\n'
	}
	e.text = text
	_, err := e.w.Write(text)
	return err
}

func (e *encoder) End() error { return nil }

// quoteFrom quotes the value at text[start:] if a reader would otherwise take it for something else.
func quoteFrom(text []byte, start int, delimiter byte) []byte {
	c := text[start:]
	if len(c) > 0 && c[0] != '#' && !isBlank(c[0]) && !isBlank(c[len(c)-1]) && !bytes.ContainsAny(c, "\"\r\n") && bytes.IndexByte(c, delimiter) < 0 {
		return text
	}
	escaped := bytes.ReplaceAll(c, []byte(`"`), []byte(`""`))
	return append(append(append(text[:start], '"'), escaped...), '"')
}
