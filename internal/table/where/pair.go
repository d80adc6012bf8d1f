package where

import (
	"slices"

	"github.com/skybeam-project/skybeam/schema"
)

// A row may be in many pairs. So the columns of an expression of pairs are read once, as operands, which then travel with the row.

// Operand is a column as an expression uses it.
type Operand struct {
	Field int
	Sort  sort
	// Exact says that a float64 may not hold all of a value.
	Exact bool
}

// IsUntyped reports whether how the operand compares depends on the type that its column of a text file turns out to have.
func (o Operand) IsUntyped() bool { return o.Sort == loose }

func (o Operand) hasText() bool { return o.Sort == text || o.Sort == loose }

// Fields returns the form in which the operand's values travel.
func (o Operand) Fields() []schema.Field {
	fields := []schema.Field{{Type: schema.Float64}}
	if o.Exact {
		fields = append(fields, schema.Field{Type: schema.Float64})
	}
	if o.hasText() {
		fields = append(fields, schema.Field{Type: schema.Bytes})
	}
	return fields
}

// OperandReader turns a column into an operand's values. It is for one goroutine.
type OperandReader struct {
	Operand
	formula Formula
}

// NewReader returns a reader for columns of the field.
func (o Operand) NewReader(f *schema.Field) *OperandReader {
	return &OperandReader{o, Formula{root: columnTerm(o.Field, f, o.Sort)}}
}

// Append adds a column's rows to a batch of the operand's Fields. Only the kept rows can be at fault.
func (r *OperandReader) Append(dst schema.Batch, column *schema.Column, kept []int32) error {
	values, rests, err := r.formula.Evaluate(column.Len(), kept, func(int) *schema.Column { return column })
	copy(schema.Extend[float64](&dst[0], len(values)), values)
	if r.Exact {
		all := schema.Extend[float64](&dst[1], len(values))
		clear(all[copy(all, rests):])
	}
	for row, texts := 0, &dst[len(dst)-1]; row < len(values) && r.hasText(); row++ {
		texts.Data = append(texts.Data, r.formula.root.texts[row]...)
		texts.EndValue()
	}
	return err
}

// OfPairs is a compiled expression that gives a number, or 1 and 0 for true and false, for each pair. It is for one goroutine.
type OfPairs struct {
	Operands []Operand
	root     *term
	batch    batch
	leaves   []*term
	places   []int // of each leaf among the Operands
}

// SetString says that the column of one of the Operands, which IsUntyped, is strings.
func (e *OfPairs) SetString(place int) {
	for i, leaf := range e.leaves {
		leaf.isString = leaf.isString || e.places[i] == place
	}
}

// Rounded reports whether one of the last values is a 64-bit integer that has lost digits.
func (e *OfPairs) Rounded() bool { return e.root.rounded(&e.batch, e.leaves) }

// CompileOfPairs checks a condition, or else a formula, against the fields of both of a pair's rows.
func CompileOfPairs(expression string, isCondition bool, fields []schema.Field, lookup Lookup) (_ *OfPairs, err error) {
	e, want := &OfPairs{}, days
	if isCondition {
		want = truth
	}
	c := compiler{fields: fields, lookup: lookup, operands: &e.Operands}
	e.root, err = c.compileText(expression, want)
	e.leaves, e.places = c.leaves, c.places
	return e, err
}

// Evaluate returns the values of n pairs, with NaN for null, in a slice that the next call reuses.
// operand returns the values of one of the Operands, and each pair's row among them.
func (e *OfPairs) Evaluate(n int, operand func(place int) (values schema.Batch, rows []int32)) []float64 {
	e.batch = batch{rows: n, operand: operand}
	e.root.evaluate(&e.batch)
	return e.root.values
}

func (c *compiler) operandTerm(field int, as sort) *term {
	f := &c.fields[field]
	fits := f.Logical.Kind == "" && (f.Type.IsFloat() || f.Type.IsInteger() && f.Type.Bits() < 64)
	o := Operand{Field: field, Sort: as, Exact: !fits && (as == number || as == days || as == loose || as == moment)}
	if !slices.Contains(*c.operands, o) {
		*c.operands = append(*c.operands, o)
	}
	t, place := &term{}, slices.Index(*c.operands, o)
	c.leaves, c.places = append(c.leaves, t), append(c.places, place)
	t.fill = func(b *batch) {
		columns, rows := b.operand(place)
		t.values = gather(t.values[:0], &columns[0], rows)
		if o.Exact {
			t.rests = gather(t.rests, &columns[1], rows)
		}
		for i := 0; i < len(rows) && o.hasText(); i++ {
			t.texts = append(t.texts, columns[len(columns)-1].Value(int(rows[i])))
		}
	}
	return t
}

func gather(dst []float64, from *schema.Column, rows []int32) []float64 {
	values := schema.Values[float64](from)
	for _, row := range rows {
		dst = append(dst, values[row])
	}
	return dst
}
