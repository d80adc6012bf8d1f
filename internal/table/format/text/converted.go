package text

import (
	"bytes"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
)

// A format that is read from its start, and whose values are text, need only be a table.Converter
// that writes them with AppendValue and EndRow. They are then typed and checked as those of CSV are.

// rowEnd is not a newline, so that those within values do not upset the numbers of the rows.
const rowEnd = 0x1e

// AppendValue adds a value to a row. An empty one is null.
func AppendValue(row, value []byte) []byte {
	plain := len(value) == 0 || value[0] > '#' && value[len(value)-1] > ' '
	for _, c := range value {
		if c <= ',' && (c == ',' || c == '"' || c == rowEnd) {
			plain = false
			break
		}
	}
	if plain {
		return append(append(row, value...), ',')
	}
	return appendQuoted(row, value)
}

// AppendText is AppendValue for a value that is stored as text. In a sheet, a column of such values is never made numbers.
func AppendText(row, value []byte) []byte {
	if len(value) > 0 && !textvalue.Classify(value, '.').IsText() {
		return appendQuoted(row, value)
	}
	return AppendValue(row, value)
}

func appendQuoted(row, value []byte) []byte {
	return append(append(append(row, '"'), bytes.ReplaceAll(value, []byte(`"`), []byte(`""`))...), '"', ',')
}

// EndRow ends a row of one value or more.
func EndRow(row []byte) []byte {
	row[len(row)-1] = rowEnd
	return row
}

// Converted is a file that a converter has made into rows.
type Converted struct {
	Source         *table.Source
	Format, Number string
	// Memory is what the converter holds.
	Memory int64
}

func (c Converted) head() (*head, error) {
	h := &head{src: c.Source, newline: rowEnd}
	return h, h.read(firstHeadSize)
}

func (c Converted) table(h *head, found *header) (table.Table, error) {
	found.format, found.number, found.converter, found.Dialect.DecimalMark = c.Format, c.Number, c.Memory, '.'
	return h.table(found)
}

// Open returns a table of the given fields, of which every row is one.
func (c Converted) Open(fields []schema.Field) (table.Table, error) {
	h, err := c.head()
	if err != nil {
		return nil, err
	}
	return c.table(h, &header{Layout: Layout{Dialect: h.dialect(','), verbatim: true}, fields: fields})
}

// OpenSheet finds the header, the titles and the totals as they are found in CSV.
func (c Converted) OpenSheet(wanted func([]schema.Field) bool) (table.Table, error) {
	h, err := c.head()
	if err == nil {
		err = h.readLines()
	}
	if err != nil {
		return nil, err
	}
	found, err := h.delimitedBy([]byte{','}, wanted)
	if err != nil {
		return nil, err
	}
	h.giveFrame(found)
	h.keepTextCells(found)
	return c.table(h, found)
}

// keepTextCells makes strings of the columns whose first rows only look like numbers. An integer
// that is too long for a spreadsheet has to be stored as text, so that says nothing of its column.
func (h *head) keepTextCells(found *header) {
	const exactDigits = 15
	stored, other := make([]bool, len(found.fields)), make([]bool, len(found.fields))
	var values []span
	var err error
	for at := int(found.Start); at < len(h.text); {
		if values, at, err = found.Dialect.splitRecord(values[:0], h.text, at, false, h.whole()); err != nil {
			break
		}
		for i, s := range values[:min(len(values), len(stored))] {
			text := s.text(h.text)
			isLong := len(text) > exactDigits && len(bytes.TrimLeft(text, "-0123456789")) == 0
			if !textvalue.IsNull(text) {
				stored[i], other[i] = true, other[i] || !s.quoted(h.text) || isLong || textvalue.Classify(text, '.').IsText()
			}
		}
	}
	for i := range found.fields {
		if stored[i] && !other[i] {
			found.fields[i].Type = schema.String
		}
	}
}
