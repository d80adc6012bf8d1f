package service

import (
	"encoding/json"
	"io"
	"slices"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/format/votable"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
)

// column is a field as clients are told of it, with VOTable's words for its type.
type column struct {
	Name        string `json:"name"`
	Datatype    string `json:"datatype"`
	Arraysize   string `json:"arraysize,omitempty"`
	Unit        string `json:"unit,omitempty"`
	UCD         string `json:"ucd,omitempty"`
	Description string `json:"description,omitempty"`
}

func columnsOf(fields []schema.Field) []column {
	columns := make([]column, len(fields))
	for i, f := range fields {
		datatype, size := votable.TypeOf(f)
		columns[i] = column{f.Name, datatype, size, f.Unit, f.UCD, f.Description}
	}
	return columns
}

// jsonWriter writes one piece as TAP services write JSON: the columns as metadata, and each row as a list in data.
type jsonWriter struct{}

func (jsonWriter) Join(w io.Writer, fields []schema.Field, pieces []table.Piece) error {
	metadata, err := json.Marshal(columnsOf(fields))
	if err != nil {
		return err
	}
	return table.Concatenate(w, []byte(`{"metadata":`+string(metadata)+`,"data":[`), slices.Values(pieces), "\n]}\n")
}

func (jsonWriter) NewEncoder(fields []schema.Field, _ int) table.Encoder {
	e := &jsonEncoder{}
	for i := range fields {
		e.formats = append(e.formats, textvalue.StrictJSONFormatterFor(&fields[i]))
	}
	return e
}

type jsonEncoder struct {
	w       io.Writer
	formats []textvalue.Formatter
	text    []byte
	before  string // a row
}

func (e *jsonEncoder) Begin(w io.Writer) { e.w, e.before = w, "\n[" }

func (e *jsonEncoder) Write(rows schema.Batch) error {
	text := e.text[:0]
	for row := range rows.Len() {
		text, e.before = append(text, e.before...), ",\n["
		for i, format := range e.formats {
			start := len(text)
			if !rows[i].IsNull(row) {
				text = format(text, rows[i].Value(row))
			}
			if len(text) == start {
				text = append(text, "null"...)
			}
			text = append(text, ',')
		}
		text[len(text)-1] = ']'
	}
	e.text = text
	_, err := e.w.Write(text)
	return err
}

func (e *jsonEncoder) End() error { return nil }
