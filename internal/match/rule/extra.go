package rule

import (
	"errors"

	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/where"
	"github.com/skybeam-project/skybeam/schema"
)

// Extra is a value that travels with each row, in some of the columns of Rows.Extra.
type Extra struct {
	// It is an Operand; or a Quantity, with its rests if it has two columns; or else the column Raw as it is read.
	// Both kinds of field are places in the catalogue's Fields.
	Operand  *where.Operand
	Quantity *Quantity
	Raw      int
	Place
}

// Place is some columns of Rows.Extra, from First up to End.
type Place struct{ First, End int }

// Of returns those columns.
func (p Place) Of(rows *Rows) schema.Batch { return rows.Extra[p.First:p.End] }

func (t *Terms) addExtra(e Extra, fields ...schema.Field) Place {
	e.Place = Place{len(t.ExtraFields), len(t.ExtraFields) + len(fields)}
	t.Extras, t.ExtraFields = append(t.Extras, e), append(t.ExtraFields, fields...)
	return e.Place
}

// Numbers returns one of those columns.
func (p Place) Numbers(rows *Rows, column int) []float64 {
	return schema.Values[float64](&p.Of(rows)[column])
}

// addOperand makes an operand travel, unless it already does.
func (t *Terms) addOperand(o where.Operand) Place {
	for _, e := range t.Extras {
		if e.Operand != nil && *e.Operand == o {
			return e.Place
		}
	}
	return t.addExtra(Extra{Operand: &o}, o.Fields()...)
}

func (m *Measurer) readExtras(s *source.Scanner, terms *Terms) (err error) {
	if m.Extra == nil {
		m.Extra, m.operands = schema.NewBatch(terms.ExtraFields), map[where.Operand]*where.OperandReader{}
	}
	m.Extra.Reset()
	for i := 0; i < len(terms.Extras) && err == nil; i++ {
		switch e := &terms.Extras[i]; {
		case e.Operand != nil:
			err = m.readOperand(s, *e.Operand, e.Of(&m.Rows))
		case e.Quantity != nil:
			err = m.readQuantity(s, e.Quantity, e.Of(&m.Rows))
		default:
			err = readRaw(s, e.Raw, &m.Extra[e.First])
		}
	}
	return err
}

func (m *Measurer) readQuantity(s *source.Scanner, q *Quantity, dst schema.Batch) error {
	var rests []float64
	if len(dst) > 1 {
		rests = schema.Extend[float64](&dst[1], s.Points.Len())
	}
	_, err := m.readRanks(s, q, schema.Extend[float64](&dst[0], s.Points.Len()), rests)
	return err
}

func readRaw(s *source.Scanner, field int, dst *schema.Column) error {
	column, _, err := s.Column(field)
	if err == nil {
		dst.AppendRange(column, 0, column.Len())
	}
	return err
}

func (m *Measurer) readOperand(s *source.Scanner, o where.Operand, dst schema.Batch) error {
	column, f, err := s.Column(o.Field)
	if err != nil {
		return err
	}
	if m.operands[o] == nil {
		m.operands[o] = o.NewReader(f)
	}
	err = m.operands[o].Append(dst, column, s.Rows)
	if in, ok := errors.AsType[*where.ValueError](err); ok {
		return s.Explain(&table.ValueError{Row: in.Row, Err: in.Err}, o.Field)
	}
	return err
}
