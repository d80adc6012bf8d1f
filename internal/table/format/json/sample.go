package json

import (
	"cmp"
	stdjson "encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
)

// sampleSize is how much of the rows decides the columns.
const sampleSize = 1 << 20

// sample is what the first rows show.
type sample struct {
	place
	columns  []column
	longest  int64 // row
	declared []schema.Field
}

type column struct {
	name string // empty if the rows are lists
	// These say that a value was a string, a list or an object, and a list of numbers.
	quoted, nested, numbers bool
}

func (s *sample) read(d *decoder) error {
	places := map[string]int{}
	for start := d.InputOffset(); d.InputOffset()-start < sampleSize; {
		next, before := 0, d.InputOffset()
		err := d.readRow(func(name []byte) error {
			at, found := next, next < len(s.columns) && s.columns[next].name == string(name)
			if !found && name != nil {
				at, found = places[string(name)]
			}
			if !found {
				at, places[string(name)], s.columns = len(s.columns), len(s.columns), append(s.columns, column{name: string(name)})
			}
			text, kind, err := d.readText()
			c := &s.columns[at]
			c.quoted, c.nested = c.quoted || kind == '"' && !textvalue.IsNull(text), c.nested || kind == '[' || kind == '{'
			c.numbers, next = c.numbers || kind == '[', at+1
			return cmp.Or(err, table.CheckColumns(len(s.columns)))
		})
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		s.longest = max(s.longest, d.InputOffset()-before)
	}
	return nil
}

// fields returns the declared columns if the rows are lists or there are none, and else the rows' own.
func (s *sample) fields() []schema.Field {
	columns := s.columns
	if len(s.declared) > 0 && (len(columns) == 0 || columns[0].name == "") {
		columns = make([]column, len(s.declared))
		copy(columns, s.columns)
		for i := range columns {
			columns[i].name = s.declared[i].Name
		}
	}
	fields, declared := make([]schema.Field, len(columns)), schema.Places(s.declared)
	for i, c := range columns {
		f := &fields[i]
		if at, found := declared[c.name]; found {
			*f = s.declared[at]
			if i < len(s.declared) && s.declared[i].Name == c.name {
				*f = s.declared[i]
			}
		}
		switch {
		case c.numbers && f.Type != 0 && f.Type != schema.String:
			list := schema.ListOf("", f.Type)
			f.Type, f.Logical, f.Children = list.Type, list.Logical, list.Children
		case c.nested || c.quoted && f.Type == 0:
			f.Type = schema.String
		}
		f.Name, f.Type, f.Nullable = c.name, cmp.Or(f.Type, schema.Text), true
	}
	return fields
}

var declaredTypes = map[string]schema.Type{
	"boolean": schema.Bool, "unsignedbyte": schema.Uint8, "short": schema.Int16, "int": schema.Int32, "long": schema.Int64,
	"float": schema.Float32, "double": schema.Float64, "char": schema.String, "unicodechar": schema.String,
}

// readColumns reads a list of names, or of objects that describe columns as a VOTable's FIELDs do. It returns none for any other list.
func (d *decoder) readColumns() (fields []schema.Field, err error) {
	if _, err := d.ReadToken(); err != nil {
		return nil, err
	}
	for d.PeekKind() != ']' {
		value, err := d.ReadValue()
		if err != nil {
			return nil, err
		}
		var c struct{ Name, Datatype, Unit, UCD, Description string }
		if value.Kind() == '"' {
			_ = stdjson.Unmarshal(value, &c.Name) // it is a valid string
		} else {
			_ = stdjson.Unmarshal(value, &c) // a member of another type says nothing
		}
		fields = append(fields, schema.Field{Name: c.Name, Type: declaredTypes[strings.ToLower(c.Datatype)], Unit: c.Unit, UCD: c.UCD, Description: c.Description})
		if err := table.CheckColumns(len(fields)); err != nil {
			return nil, err
		}
	}
	if slices.ContainsFunc(fields, func(f schema.Field) bool { return f.Name == "" }) {
		return nil, nil
	}
	return fields, nil
}
