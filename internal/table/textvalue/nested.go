package textvalue

import (
	"encoding/json"

	"github.com/skybeam-project/skybeam/schema"
)

// jsonFormatter assembles a nested value's entries into JSON.
type jsonFormatter struct {
	root       *jsonNode
	primitives []schema.Primitive
	entries    [][]schema.Entry // for each primitive
	next       []int            // for each primitive, the first entry not yet used
}

// jsonNode is a field, with the levels at which it is present and at which it repeats.
type jsonNode struct {
	field                        *schema.Field
	key                          []byte
	definition, repetition       byte
	firstPrimitive, endPrimitive int
	children                     []*jsonNode
	wrapper                      bool // a level of a list or map that is not part of the value
	format                       Formatter
}

func newJSONFormatter(f *schema.Field) *jsonFormatter {
	primitives := f.Primitives()
	return &jsonFormatter{
		root: newJSONNode(f, &jsonNode{field: &schema.Field{}}), primitives: primitives,
		entries: make([][]schema.Entry, len(primitives)), next: make([]int, len(primitives)),
	}
}

func newJSONNode(f *schema.Field, parent *jsonNode) *jsonNode {
	n := &jsonNode{
		field: f, key: append(appendJSONString(nil, []byte(f.Name)), ':'),
		definition: parent.definition, repetition: parent.repetition,
		firstPrimitive: parent.endPrimitive, endPrimitive: parent.endPrimitive,
	}
	if f.Repeated {
		n.repetition++
	}
	if f.Repeated || f.Nullable {
		n.definition++
	}
	kind := f.Logical.Kind
	n.wrapper = len(f.Children) == 1 && (kind == schema.List || kind == schema.Map || parent.field.Logical.Kind == schema.List)
	for i := range f.Children {
		child := newJSONNode(&f.Children[i], n)
		n.children, n.endPrimitive = append(n.children, child), child.endPrimitive
	}
	if f.Type != schema.Group {
		n.format = JSONFormatterFor(f)
		n.endPrimitive++
	}
	return n
}

// JSONFormatterFor returns the formatter for the values of a primitive within JSON.
func JSONFormatterFor(f *schema.Field) Formatter {
	format, kind := primitiveFormatter(f), f.Logical.Kind
	switch {
	case f.Type.IsFloat() || kind == schema.Float16:
		// JSON has no such numbers; these are the names that Python and JavaScript know.
		return Renaming(format, map[string]string{"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"})
	case kind == schema.Decimal || (kind == "" && (f.Type.IsInteger() || f.Type == schema.Bool)):
		return format
	}
	return func(dst, v []byte) []byte { return appendJSONString(dst, format(nil, v)) }
}

func appendJSONString(dst, s []byte) []byte {
	quoted, _ := json.Marshal(string(s)) // a string always encodes
	return append(dst, quoted...)
}

func (j *jsonFormatter) format(dst, nested []byte) []byte {
	for i := range j.primitives {
		j.entries[i], nested = j.primitives[i].CutEntries(j.entries[i][:0], nested)
		j.next[i] = 0
	}
	if text := j.appendField(dst, j.root); string(text[len(dst):]) != "null" {
		return text
	}
	return dst
}

// peek returns the next entry under n. Past the last, that is a null that starts a new row.
func (j *jsonFormatter) peek(n *jsonNode) schema.Entry {
	if entries := j.entries[n.firstPrimitive]; j.next[n.firstPrimitive] < len(entries) {
		return entries[j.next[n.firstPrimitive]]
	}
	return schema.Entry{}
}

func (j *jsonFormatter) appendField(dst []byte, n *jsonNode) []byte {
	if j.peek(n).Definition < n.definition {
		for primitive := n.firstPrimitive; primitive < n.endPrimitive; primitive++ {
			j.next[primitive]++
		}
		if n.field.Repeated {
			return append(dst, "[]"...)
		}
		return append(dst, "null"...)
	}
	if !n.field.Repeated {
		return j.appendValue(dst, n)
	}
	dst = j.appendValue(append(dst, '['), n)
	for next := j.peek(n); next.Repetition == n.repetition && next.Definition >= n.definition; next = j.peek(n) {
		dst = j.appendValue(append(dst, ','), n)
	}
	return append(dst, ']')
}

func (j *jsonFormatter) appendValue(dst []byte, n *jsonNode) []byte {
	switch {
	case n.format != nil:
		dst = n.format(dst, j.peek(n).Value)
		j.next[n.firstPrimitive]++
		return dst
	case n.wrapper:
		return j.appendField(dst, n.children[0])
	}
	for i, child := range n.children {
		dst = append(append(dst, "{,"[min(i, 1)]), child.key...)
		dst = j.appendField(dst, child)
	}
	return append(dst, '}')
}
