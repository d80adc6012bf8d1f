package rule

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/where"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Formula is an expression that stands where an option takes a column.
type Formula struct {
	Inputs []Input
	// ExactFor, if it is set, is the option that writes the values, and so must not round an integer.
	ExactFor option.Name
}

func roundingError(by option.Name, expression string) error {
	return option.Errorf("%s %.80q gives an integer beyond 2^53, which would be rounded; subtract a constant to make it smaller", by, expression)
}

// Input is a column that an expression reads.
type Input struct {
	Name  string // as it was typed
	Field int    // in the catalogue's Fields
	Unit  string // in the first file
}

// plainName is what cannot be meant as an expression.
var plainName = regexp.MustCompile(`^\s*([\pL_][\pL\d_ .]*)?$`)

// formula returns the quantity of an expression. noColumn is the error to give if it is more likely a mistyped name.
func (r *resolver) formula(text string, by option.Mention, noColumn error) (Quantity, *schema.Field, error) {
	if plainName.MatchString(text) {
		return Quantity{}, nil, noColumn
	}
	formula := &Formula{}
	find := func(name string) (int, error) { return source.Find(r.fields, name, by) }
	if _, err := where.CompileFormula(text, r.fields, find); err != nil {
		return Quantity{}, nil, option.Errorf("cannot use %s %.80q: %w", by, text, err)
	}
	names, _ := where.Names(text) // it has been compiled
	for _, name := range names {
		at, _ := find(name)
		formula.Inputs = append(formula.Inputs, Input{name, r.include(at), r.fields[at].Unit})
	}
	text = strings.TrimSpace(text)
	return Quantity{Name: text, Formula: formula, Scale: 1}, &schema.Field{Name: text, Type: schema.Float64}, nil
}

// formulas is those that one goroutine has compiled.
type formulas map[*Formula]*where.Formula

// evaluate sets dst, and rests if it is given, to the values of a quantity that has a Formula.
func (compiled formulas) evaluate(s *source.Scanner, q *Quantity, dst, rests []float64) (err error) {
	inputs := q.Formula.Inputs
	columns, fields := make([]*schema.Column, len(inputs)), make([]schema.Field, len(inputs))
	for i, in := range inputs {
		var f *schema.Field
		if columns[i], f, err = s.Column(in.Field); err != nil {
			return err
		}
		fields[i] = *f
		if unit := s.UnitOf(in.Field); unit != in.Unit && unit != "" && in.Unit != "" {
			return s.Explain(option.Errorf("it has %s in %s and the first file in %s, so %s cannot serve both", f.Name, unit, in.Unit, q.Name), in.Field)
		}
	}
	if compiled[q.Formula] == nil {
		compiled[q.Formula], err = where.CompileFormula(q.Name, fields, func(name string) (int, error) {
			return slices.IndexFunc(inputs, func(in Input) bool { return in.Name == name }), nil
		})
		if err != nil {
			return err
		}
	}
	values, lost, err := compiled[q.Formula].Evaluate(len(dst), s.Rows, func(input int) *schema.Column { return columns[input] })
	if in, ok := errors.AsType[*where.ValueError](err); ok {
		return s.Explain(&table.ValueError{Row: in.Row, Err: in.Err}, inputs[in.Field].Field)
	}
	if q.Formula.ExactFor != "" && compiled[q.Formula].Rounded() {
		return roundingError(q.Formula.ExactFor, q.Name)
	}
	copy(dst, values)
	copy(rests, lost)
	return err
}

// SplitList cuts text at the commas that are outside brackets and quotes.
func SplitList(text string) (parts []string) {
	depth, quote, start := 0, rune(0), 0
	for at, c := range text {
		switch {
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case depth > 0 && (c == '"' || c == '\''): // outside brackets it is a prime, as in r'
			quote = c
		case c == '(' || c == '[':
			depth++
		case c == ')' || c == ']':
			depth--
		case c == ',' && depth <= 0:
			parts, start = append(parts, text[start:at]), at+1
		}
	}
	return append(parts, text[start:])
}
