package where

import "github.com/skybeam-project/skybeam/schema"

// Formula is a compiled expression that gives a number for each row. It is for one goroutine.
type Formula struct {
	root   *term
	leaves []*term
	batch  batch
}

// CompileFormula checks an expression against a table's fields.
func CompileFormula(expression string, fields []schema.Field, lookup Lookup) (*Formula, error) {
	c := compiler{fields: fields, lookup: lookup}
	root, err := c.compileText(expression, number)
	return &Formula{root: root, leaves: c.leaves}, err
}

// Evaluate returns the values of n rows, with NaN for null, and what rounding took from them, which may be empty.
// Only the kept rows, which ascend, can be at fault. The slices are reused by the next call.
func (f *Formula) Evaluate(n int, kept []int32, column func(field int) *schema.Column) (values, rests []float64, err error) {
	b := &f.batch
	*b = batch{rows: n, column: column, kept: kept}
	if kept == nil {
		b.kept = []int32{}
	}
	f.root.evaluate(b)
	return f.root.values, f.root.rests, b.err
}

// Rounded reports whether one of the last values, without its rest, is a 64-bit integer that has lost digits.
func (f *Formula) Rounded() bool { return f.root.rounded(&f.batch, f.leaves) }
