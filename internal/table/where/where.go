// Package where selects rows and pairs of rows by an expression, and works out numbers from one.
// The expr library parses it; it is then evaluated a column at a time, with SQL's rules for nulls.
package where

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"github.com/skybeam-project/skybeam/schema"
)

// Filter is a compiled expression. It is for one goroutine.
type Filter struct {
	// Columns is the fields that the expression reads.
	Columns []int
	root    *term
}

// Lookup returns the place of a named field.
type Lookup func(name string) (int, error)

// maxLength bounds an expression, and with it the depth of the recursion over it.
const maxLength = 64 << 10

// Compile checks an expression against a table's fields.
func Compile(expression string, fields []schema.Field, lookup Lookup) (*Filter, error) {
	c := compiler{fields: fields, lookup: lookup}
	root, err := c.compileText(expression, truth)
	return &Filter{c.columns, root}, err
}

func (c *compiler) compileText(expression string, want sort) (*term, error) {
	node, err := parse(expression)
	if err != nil {
		return nil, err
	}
	return c.compile(node, want)
}

func parse(expression string) (ast.Node, error) {
	if len(expression) > maxLength {
		return nil, fmt.Errorf("it is longer than %d KiB", maxLength>>10)
	}
	tree, err := parser.Parse(fromSQL(expression))
	if syntax, ok := errors.AsType[*file.Error](err); ok {
		return nil, errors.New(syntax.Message)
	} else if err != nil {
		return nil, err
	}
	return tree.Node, nil
}

// Names returns the columns that an expression names, each once. It needs no table.
func Names(expression string) ([]string, error) {
	node, err := parse(expression)
	if err != nil {
		return nil, err
	}
	return appendNames(nil, node), nil
}

func appendNames(names []string, node ast.Node) []string {
	if name, is := columnName(node); is && !slices.Contains(names, name) {
		return append(names, name)
	} else if is {
		return names
	}
	_, operands := call(node)
	if list, is := node.(*ast.ArrayNode); is {
		operands = list.Nodes
	}
	for _, operand := range operands {
		names = appendNames(names, operand)
	}
	return names
}

var sqlForms = regexp.MustCompile(`(?i)"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\bis\s+(?:not\s+)?null\b|\b(?:and|or|not|in|null|true|false)\b|<>|[<>=!]?=`)

// fromSQL respells the forms that astronomers know from ADQL.
func fromSQL(expression string) string {
	return sqlForms.ReplaceAllStringFunc(expression, func(form string) string {
		if form[0] == '"' || form[0] == '\'' {
			return form
		}
		form = strings.Join(strings.Fields(strings.ToLower(form)), " ")
		if other, ok := map[string]string{"is null": "== nil", "is not null": "!= nil", "null": "nil", "=": "==", "<>": "!="}[form]; ok {
			return other
		}
		return form
	})
}

// Select appends the rows for which the expression is true. column returns one of f.Columns, with n rows.
func (f *Filter) Select(rows []int32, n int, column func(field int) *schema.Column) ([]int32, error) {
	b := batch{rows: n, column: column}
	f.root.evaluate(&b)
	if b.err != nil {
		return rows, b.err
	}
	for row, value := range f.root.values {
		if value == 1 {
			rows = append(rows, int32(row))
		}
	}
	return rows, nil
}

// ValueError is a value of a text column that is not of the sort that the expression needs.
type ValueError struct {
	Field, Row int
	Err        error
}

func (e *ValueError) Error() string { return e.Err.Error() }
