package text

import (
	"bytes"
	"io"

	"github.com/skybeam-project/skybeam/internal/cell"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

// CSV writes RFC 4180 text with a header line. A null is an empty cell, and an empty string is "".
type CSV struct{}

// Join implements table.Writer.
func (CSV) Join(w io.Writer, fields []schema.Field, pieces []table.Piece) error {
	var line []byte
	for _, name := range schema.Names(fields) {
		line = append(quoteFrom(append(line, name...), len(line)), ',')
	}
	line[len(line)-1] = '\n'
	if _, err := w.Write(line); err != nil {
		return err
	}
	for _, piece := range pieces {
		if err := piece.CopyTo(w, 0, piece.Size); err != nil {
			return err
		}
	}
	return nil
}

// NewEncoder implements table.Writer.
func (CSV) NewEncoder(fields []schema.Field, _ int) table.Encoder {
	e := &encoder{}
	for i := range fields {
		format := cell.FormatterFor(&fields[i])
		switch {
		case fields[i].IsNested():
			e.formats = append(e.formats, func(dst, v []byte) []byte {
				if text := format(dst, v); len(text) > len(dst) {
					return quoteFrom(text, len(dst))
				}
				return dst
			})
		case fields[i].Width() == 0:
			e.formats = append(e.formats, func(dst, v []byte) []byte { return quoteFrom(format(dst, v), len(dst)) })
		default:
			e.formats = append(e.formats, format)
		}
	}
	return e
}

type encoder struct {
	w       io.Writer
	formats []cell.Formatter
	text    []byte
}

func (e *encoder) Begin(w io.Writer) { e.w = w }

func (e *encoder) Write(rows schema.Batch) error {
	text := e.text[:0]
	for row := range rows.Len() {
		for i, format := range e.formats {
			if !rows[i].IsNull(row) {
				text = format(text, rows[i].Value(row))
			}
			text = append(text, ',')
		}
		text[len(text)-1] = '\n'
	}
	e.text = text
	_, err := e.w.Write(text)
	return err
}

func (e *encoder) End() error { return nil }

// quoteFrom quotes the cell at text[start:] if a reader would otherwise take it for something else.
func quoteFrom(text []byte, start int) []byte {
	c := text[start:]
	if len(c) > 0 && c[0] != '#' && !isBlank(c[0]) && !isBlank(c[len(c)-1]) && !bytes.ContainsAny(c, ",\"\r\n") {
		return text
	}
	escaped := bytes.ReplaceAll(c, []byte(`"`), []byte(`""`))
	return append(append(append(text[:start], '"'), escaped...), '"')
}
