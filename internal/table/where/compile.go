package where

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
)

type compiler struct {
	fields  []schema.Field
	lookup  Lookup
	columns []int
	// operands is set in place of columns where the expression is of a pair.
	operands *[]Operand
	// leaves is the terms of the columns. Of a pair, there is one for each use of an operand, whose place is in places.
	leaves []*term
	places []int
}

var (
	arithmetic = map[string]func(a, b float64) float64{"**": math.Pow, "^": math.Pow, "pow": math.Pow, "hypot": math.Hypot}
	functions  = map[string]func(float64) float64{
		"sqrt": math.Sqrt, "exp": math.Exp, "ln": math.Log, "log10": math.Log10, "sin": math.Sin, "cos": math.Cos,
		"radians": func(x float64) float64 { return x * math.Pi / 180 },
	}
	// These keep all of a 64-bit integer. The operands of those that are ofDays may be dates.
	ofDays = map[string]func(x, y *term) *term{
		"+": sum, "-": func(x, y *term) *term { return sum(x, negative(y)) }, "coalesce": coalesce,
		"min": least, "max": func(x, y *term) *term { return negative(least(negative(x), negative(y))) },
	}
	ofTwo = map[string]func(x, y *term) *term{"*": product, "/": quotient, "%": remainder, "bitand": bitAnd}
	ofOne = map[string]func(x *term) *term{"abs": absolute, "floor": floor, "ceil": func(x *term) *term { return negative(floor(negative(x))) }}
	// comparisons gives the outcome when the left side is less, equal and greater.
	comparisons = map[string][3]float64{"<": {1, 0, 0}, "<=": {1, 1, 0}, "==": {0, 1, 0}, "!=": {1, 0, 1}, ">=": {0, 1, 1}, ">": {0, 0, 1}}
	textTests   = map[string]func(s, part []byte) bool{"contains": bytes.Contains, "startsWith": bytes.HasPrefix, "endsWith": bytes.HasSuffix}
	// A null operand leaves the outcome open unless the other one is this.
	deciders = map[string]float64{"and": 0, "&&": 0, "or": 1, "||": 1}
)

// call returns the name and the operands of an operator or a function.
func call(node ast.Node) (name string, operands []ast.Node) {
	switch n := node.(type) {
	case *ast.BinaryNode:
		return n.Operator, []ast.Node{n.Left, n.Right}
	case *ast.UnaryNode:
		return n.Operator, []ast.Node{n.Node}
	case *ast.BuiltinNode:
		return n.Name, n.Arguments
	case *ast.CallNode:
		return strings.ToLower(n.Callee.String()), n.Arguments
	}
	return "", nil
}

// columnName recognises a bare name and col("a name"). It gives a.name and a["name"] as one name with a dot.
func columnName(node ast.Node) (string, bool) {
	if n, ok := node.(*ast.IdentifierNode); ok {
		return n.Value, true
	}
	if n, ok := node.(*ast.MemberNode); ok {
		table, isName := n.Node.(*ast.IdentifierNode)
		if column, isText := n.Property.(*ast.StringNode); isName && isText {
			return table.Value + "." + column.Value, true
		}
	}
	if name, operands := call(node); name == "col" && len(operands) == 1 {
		if s, ok := operands[0].(*ast.StringNode); ok {
			return s.Value, true
		}
	}
	return "", false
}

func (c *compiler) fieldOf(node ast.Node) *schema.Field {
	if name, ok := columnName(node); ok {
		if field, err := c.lookup(name); err == nil {
			return &c.fields[field]
		}
	}
	return nil
}

func (c *compiler) sortOf(node ast.Node) sort {
	if f := c.fieldOf(node); f != nil {
		switch kind := f.Logical.Kind; {
		case f.Type == schema.Text:
			return either
		case kind == schema.Date || kind == schema.Timestamp || kind == schema.Int96:
			return moment
		case f.Type == schema.Bool && !f.IsNested():
			return truth
		case !f.IsNested() && (kind == schema.Decimal || kind == schema.Float16 || (kind == "" && (f.Type.IsInteger() || f.Type.IsFloat()))):
			return number
		}
		return text
	}
	switch node.(type) {
	case *ast.StringNode:
		return text
	case *ast.BoolNode:
		return truth
	}
	name, _ := call(node)
	_, compares := comparisons[name]
	if _, decides := deciders[name]; compares || decides || textTests[name] != nil || slices.Contains([]string{"not", "!", "in", "isnull"}, name) {
		return truth
	}
	return number
}

func (c *compiler) compile(node ast.Node, want sort) (*term, error) {
	name, isColumn := columnName(node)
	field, err := 0, error(nil)
	if isColumn {
		if field, err = c.lookup(name); err != nil {
			return nil, err
		}
	}
	if s, ok := node.(*ast.StringNode); ok && want == moment {
		if at, ok := textvalue.ParseTime(s.Value); ok {
			return constant(float64(at.Unix()), float64(at.Nanosecond()), nil), nil
		}
	}
	if s, ok := node.(*ast.StringNode); ok && want == days {
		if mjd, ok := parseMJD(s.Value); ok {
			return constant(mjd, 0, nil), nil
		}
	}
	is := cmp.Or(c.sortOf(node), want)
	if want == days && isColumn && (is == moment || is == days || c.fields[field].Type == schema.String) {
		is = days
	} else if want == days {
		want = number
	}
	if want != either && is != want {
		return nil, fmt.Errorf("%s is %s, where %s is needed", node, is, want)
	}
	switch n := node.(type) {
	case *ast.IntegerNode:
		value, rest := textvalue.SplitInt(int64(n.Value))
		return constant(value, rest, nil), nil
	case *ast.FloatNode:
		return constant(n.Value, 0, nil), nil
	case *ast.BoolNode:
		return constant(truthOf(n.Value), 0, nil), nil
	case *ast.StringNode:
		return constant(0, 0, append([]byte{}, n.Value...)), nil
	}
	if !isColumn {
		return c.operation(node)
	}
	if c.operands != nil {
		return c.operandTerm(field, is), nil
	}
	if !slices.Contains(c.columns, field) {
		c.columns = append(c.columns, field)
	}
	t := columnTerm(field, &c.fields[field], is)
	c.leaves = append(c.leaves, t)
	return t, nil
}

func (c *compiler) operation(node ast.Node) (*term, error) {
	name, nodes := call(node)
	var x, y *term
	var err error
	operands := func(want sort) {
		x, err = c.compile(nodes[0], want)
		if err == nil && len(nodes) == 2 {
			y, err = c.compile(nodes[1], want)
		}
	}
	outcomes, compares := comparisons[name]
	decider, decides := deciders[name]
	switch one, two := len(nodes) == 1, len(nodes) == 2; {
	case two && compares:
		return c.comparison(nodes[0], nodes[1], outcomes)
	case two && name == "in":
		return c.membership(nodes[0], nodes[1])
	case two && decides:
		operands(truth)
		return connective(decider, x, y), err
	case two && ofDays[name] != nil:
		operands(days)
		return ofDays[name](x, y), err
	case two && ofTwo[name] != nil:
		operands(number)
		return ofTwo[name](x, y), err
	case one && ofOne[name] != nil:
		operands(number)
		return ofOne[name](x), err
	case two && arithmetic[name] != nil:
		operands(number)
		f := arithmetic[name]
		return rowwise(func(row int) float64 { return f(x.values[row], y.values[row]) }, x, y), err
	case two && textTests[name] != nil:
		operands(text)
		test := textTests[name]
		return rowwise(func(row int) float64 {
			return x.values[row] + y.values[row] + truthOf(test(x.texts[row], y.texts[row]))
		}, x, y), err
	case one && functions[name] != nil:
		operands(number)
		f := functions[name]
		return rowwise(func(row int) float64 { return f(x.values[row]) }, x), err
	case one && name == "+":
		return c.compile(nodes[0], number)
	case one && name == "-":
		operands(days)
		return negative(x), err
	case one && (name == "not" || name == "!"):
		operands(truth)
		return rowwise(func(row int) float64 { return 1 - x.values[row] }, x), err
	case one && name == "isnull":
		return c.comparison(nodes[0], &ast.NilNode{}, comparisons["=="])
	}
	return nil, fmt.Errorf("%s is not something that it can do; it takes whole columns, comparisons, arithmetic, and, or, not, in and is null", node)
}
