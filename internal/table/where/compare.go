package where

import (
	"bytes"
	"cmp"
	"fmt"
	"math"

	"github.com/expr-lang/expr/ast"

	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
)

func (c *compiler) comparison(left, right ast.Node, outcomes [3]float64) (*term, error) {
	// The parser binds "not" tightly, but whoever writes "not x > 1" means it as SQL and Python do.
	if c.sortOf(right) != truth && dropNot(&left) {
		return c.comparison(left, right, [3]float64{1 - outcomes[0], 1 - outcomes[1], 1 - outcomes[2]})
	}
	if _, ok := right.(*ast.NilNode); ok && outcomes[0] == outcomes[2] {
		x, err := c.compile(left, either)
		return rowwise(func(row int) float64 { return outcomes[int(truthOf(math.IsNaN(x.values[row])))] }, x), err
	}
	if s, ok := left.(*ast.StringNode); ok && c.fieldOf(right) == nil {
		return nil, fmt.Errorf("%s is text, not a column; write col(%[1]s)", s)
	}
	as := cmp.Or(c.sortOf(left), c.sortOf(right), loose)
	if c.sortOf(right) == moment {
		as = moment
	}
	if mayGiveDate(left) || mayGiveDate(right) {
		as = days
	}
	x, err1 := c.comparand(left, right, as)
	y, err2 := c.comparand(right, left, as)
	isEquality := outcomes[0] == outcomes[2]
	return rowwise(func(row int) float64 {
		a, b := x.values[row], y.values[row]
		switch {
		case as == loose && (x.isString && y.isString || isEquality && (x.isString || y.isString)):
			if !x.hasText(row) || !y.hasText(row) {
				return math.NaN()
			}
			return outcomes[1+bytes.Compare(x.texts[row], y.texts[row])]
		case a != a || b != b:
			return math.NaN()
		case as == text || as == loose && a == b && (a == word || isEquality && (isID(x.texts[row]) || isID(y.texts[row]))):
			return outcomes[1+bytes.Compare(x.texts[row], y.texts[row])]
		case a == b:
			a, b = x.rest(row), y.rest(row)
		}
		return outcomes[1+int(truthOf(a > b)-truthOf(a < b))]
	}, x, y), cmp.Or(err1, err2)
}

func mayGiveDate(node ast.Node) bool {
	name, operands := call(node)
	return len(operands) == 2 && ofDays[name] != nil
}

// hasText reports whether a loose term is not null. Among strings, a word such as NA is a value.
func (t *term) hasText(row int) bool {
	return len(t.texts[row]) > 0 && (t.isString || !math.IsNaN(t.values[row]))
}

// isID reports whether a number is written as one that makes its column strings, such as 007.
func isID(s []byte) bool { return textvalue.Classify(s, '.').IsText() }

// dropNot removes a "not" from the very start of an expression, and reports whether there was one.
func dropNot(node *ast.Node) bool {
	switch n := (*node).(type) {
	case *ast.UnaryNode:
		if n.Operator == "not" {
			*node = n.Node
		}
		return n.Operator == "not"
	case *ast.BinaryNode:
		rest := *n
		if _, decides := deciders[n.Operator]; !decides && dropNot(&rest.Left) {
			*node = &rest
			return true
		}
	}
	return false
}

// comparand rounds a constant as the float32 column that it meets was rounded, so that mag <= 18.3 holds for 18.3.
func (c *compiler) comparand(node, other ast.Node, as sort) (*term, error) {
	literal := node
	if name, operands := call(node); name == "-" && len(operands) == 1 {
		literal = operands[0]
	}
	x, err := c.compile(node, as)
	if _, ok := literal.(*ast.FloatNode); ok && c.fieldOf(other) != nil && c.fieldOf(other).Type == schema.Float32 {
		return rowwise(func(row int) float64 { return float64(float32(x.values[row])) }, x), err
	}
	return x, err
}

func (c *compiler) membership(left, right ast.Node) (*term, error) {
	list, ok := right.(*ast.ArrayNode)
	if !ok {
		return nil, fmt.Errorf("in needs a list, as in %s in [1, 2]", left)
	}
	all := constant(0, 0, nil)
	for _, item := range list.Nodes {
		equal, err := c.comparison(left, item, comparisons["=="])
		if err != nil {
			return nil, err
		}
		all = connective(deciders["or"], all, equal)
	}
	return all, nil
}
