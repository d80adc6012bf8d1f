package textvalue

import "github.com/skybeam-project/skybeam/schema"

// StrictJSONFormatterFor returns a formatter of any field as JSON that every parser takes: NaN
// is null, and an infinity is a number too large for a float. It writes nothing for a nested null.
func StrictJSONFormatterFor(f *schema.Field) Formatter {
	if !f.IsNested() {
		return strictPrimitive(f)
	}
	nested := newJSONFormatter(f)
	nested.root.makeStrict()
	return nested.format
}

func strictPrimitive(f *schema.Field) Formatter {
	if f.Type.IsFloat() || f.Logical.Kind == schema.Float16 {
		return Renaming(primitiveFormatter(f), map[string]string{"nan": "null", "inf": "1e999", "-inf": "-1e999"})
	}
	return JSONFormatterFor(f)
}

func (n *jsonNode) makeStrict() {
	if n.format != nil {
		n.format = strictPrimitive(n.field)
	}
	for _, child := range n.children {
		child.makeStrict()
	}
}
