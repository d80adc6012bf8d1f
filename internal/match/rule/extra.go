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
	// Operand's Field is in the catalogue's Fields.
	Operand *where.Operand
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
		e := &terms.Extras[i]
		err = m.readOperand(s, *e.Operand, e.Of(&m.Rows))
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
