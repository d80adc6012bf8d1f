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
}

var (
	arithmetic = map[string]func(a, b float64) float64{
		"*": func(a, b float64) float64 { return a * b }, "/": func(a, b float64) float64 { return a / b },
		"**": math.Pow, "^": math.Pow, "pow": math.Pow, "hypot": math.Hypot, "min": math.Min, "max": math.Max,
		"coalesce": coalesce,
	}
	functions = map[string]func(float64) float64{
		"abs": math.Abs, "sqrt": math.Sqrt, "exp": math.Exp, "ln": math.Log, "log10": math.Log10,
		"floor": math.Floor, "ceil": math.Ceil, "sin": math.Sin, "cos": math.Cos,
		"radians": func(x float64) float64 { return x * math.Pi / 180 },
	}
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
	is := cmp.Or(c.sortOf(node), want)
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
	return columnTerm(field, &c.fields[field], is), nil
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
	case two && name == "+":
		operands(number)
		return sum(x, y), err
	case two && name == "-":
		operands(number)
		return sum(x, negative(y)), err
	case two && arithmetic[name] != nil:
		operands(number)
		f := arithmetic[name]
		return rowwise(func(row int) float64 { return f(x.values[row], y.values[row]) }, x, y), err
	case two && name == "%":
		operands(number)
		return remainder(x, y), err
	case two && name == "bitand":
		operands(number)
		return bitAnd(x, y), err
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
		operands(number)
		return negative(x), err
	case one && (name == "not" || name == "!"):
		operands(truth)
		return rowwise(func(row int) float64 { return 1 - x.values[row] }, x), err
	case one && name == "isnull":
		return c.comparison(nodes[0], &ast.NilNode{}, comparisons["=="])
	}
	return nil, fmt.Errorf("%s is not something that it can do; it takes whole columns, comparisons, arithmetic, and, or, not, in and is null", node)
}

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
	x, err1 := c.comparand(left, right, as)
	y, err2 := c.comparand(right, left, as)
	return rowwise(func(row int) float64 {
		a, b := x.values[row], y.values[row]
		switch {
		case a != a || b != b:
			return math.NaN()
		case as == text || as == loose && a == word && b == word:
			return outcomes[1+bytes.Compare(x.texts[row], y.texts[row])]
		case a == b:
			a, b = x.rest(row), y.rest(row)
		}
		return outcomes[1+int(truthOf(a > b)-truthOf(a < b))]
	}, x, y), cmp.Or(err1, err2)
}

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
