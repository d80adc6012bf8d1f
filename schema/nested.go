package schema

import "encoding/binary"

// Primitive is a field with no children, with its place in a top-level field.
//
// A nested value travels as one opaque string of bytes, so that matching never
// looks inside it. It holds, for each primitive in turn, the entries that Parquet
// would store (Melnik et al. 2010): a repetition level, a definition level and,
// if that is MaxDefinition, the primitive's value. The first entry of a primitive,
// and no other, has repetition level 0.
type Primitive struct {
	Field                        *Field
	Path                         []string
	Width                        int // of each value, or 0 if that varies
	MaxRepetition, MaxDefinition byte
}

// Primitives returns f's innermost fields, depth first. A flat field has one: itself.
func (f *Field) Primitives() []Primitive { return f.appendPrimitives(nil, Primitive{}) }

func (f *Field) appendPrimitives(primitives []Primitive, at Primitive) []Primitive {
	at.Field, at.Width = f, f.valueWidth()
	at.Path = append(at.Path[:len(at.Path):len(at.Path)], f.Name)
	if f.Repeated {
		at.MaxRepetition++
	}
	if f.Repeated || f.Nullable {
		at.MaxDefinition++
	}
	if f.Type != Group {
		return append(primitives, at)
	}
	for i := range f.Children {
		primitives = f.Children[i].appendPrimitives(primitives, at)
	}
	return primitives
}

// Entry is one value of a primitive, or the mark of a null or an empty list above it.
type Entry struct {
	Repetition, Definition byte
	Value                  []byte
}

// AppendEntry appends e to a nested value.
func (p *Primitive) AppendEntry(nested []byte, e Entry) []byte {
	nested = append(nested, e.Repetition, e.Definition)
	if e.Definition < p.MaxDefinition {
		return nested
	}
	if p.Width == 0 {
		nested = binary.AppendUvarint(nested, uint64(len(e.Value)))
	}
	return append(nested, e.Value...)
}

// CutEntries appends to dst the entries of p, with which nested must start, and
// returns the rest of nested, where the next primitive starts.
func (p *Primitive) CutEntries(dst []Entry, nested []byte) (entries []Entry, rest []byte) {
	for first := true; len(nested) > 0 && (first || nested[0] > 0); first = false {
		e := Entry{Repetition: nested[0], Definition: nested[1]}
		nested = nested[2:]
		if e.Definition == p.MaxDefinition {
			size := p.Width
			if size == 0 {
				n, used := binary.Uvarint(nested)
				size, nested = int(n), nested[used:]
			}
			e.Value, nested = nested[:size], nested[size:]
		}
		dst = append(dst, e)
	}
	return dst, nested
}

// The definition levels of a field made by ListOf.
const (
	nullList = iota
	emptyList
	nullElement
	presentElement
)

// AppendList adds a row to a column made by ListOf, holding the rows of elements from lo up to hi.
func (c *Column) AppendList(elements *Column, lo, hi int) {
	primitive := Primitive{Width: elements.Width, MaxRepetition: 1, MaxDefinition: presentElement}
	if lo == hi {
		c.Data = primitive.AppendEntry(c.Data, Entry{Definition: emptyList})
	}
	for row := lo; row < hi; row++ {
		e := Entry{byte(min(row-lo, 1)), presentElement, elements.Value(row)}
		if elements.IsNull(row) {
			e.Definition = nullElement
		}
		c.Data = primitive.AppendEntry(c.Data, e)
	}
	c.EndValue()
}

// AppendNullList adds a null row to a column made by ListOf.
func (c *Column) AppendNullList() { c.AppendValue([]byte{0, nullList}) }

// AppendAsNullable adds a value of a Group that cannot be null to a column of that field made Nullable.
func (c *Column) AppendAsNullable(primitives []Primitive, nested []byte) {
	var entries []Entry
	for _, primitive := range primitives {
		entries, nested = primitive.CutEntries(entries[:0], nested)
		primitive.MaxDefinition++
		for _, e := range entries {
			e.Definition++
			c.Data = primitive.AppendEntry(c.Data, e)
		}
	}
	c.EndValue()
}
