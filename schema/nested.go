package schema

import "encoding/binary"

// Primitive is a field with no children, with its place in a top-level field.
//
// A nested value travels as one opaque cell, so that matching never looks
// inside it. The cell holds, for each primitive in turn, the entries that Parquet
// would store (Melnik et al. 2010): a repetition level, a definition level and,
// if that is MaxDefinition, the value. The first entry of a primitive, and no other,
// has repetition level 0.
type Primitive struct {
	Field                        *Field
	Path                         []string
	Width                        int // of each value, or 0 if that varies
	MaxRepetition, MaxDefinition byte
}

// Primitives returns f's primitives, depth first. A flat field is its own only primitive.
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

// AppendEntry appends e to a nested cell.
func (l *Primitive) AppendEntry(cell []byte, e Entry) []byte {
	cell = append(cell, e.Repetition, e.Definition)
	if e.Definition < l.MaxDefinition {
		return cell
	}
	if l.Width == 0 {
		cell = binary.AppendUvarint(cell, uint64(len(e.Value)))
	}
	return append(cell, e.Value...)
}

// CutEntries appends to dst the entries of l, with which cell must start, and
// returns the rest of the cell, where the next primitive starts.
func (l *Primitive) CutEntries(dst []Entry, cell []byte) (entries []Entry, rest []byte) {
	for first := true; len(cell) > 0 && (first || cell[0] > 0); first = false {
		e := Entry{Repetition: cell[0], Definition: cell[1]}
		cell = cell[2:]
		if e.Definition == l.MaxDefinition {
			size := l.Width
			if size == 0 {
				n, used := binary.Uvarint(cell)
				size, cell = int(n), cell[used:]
			}
			e.Value, cell = cell[:size], cell[size:]
		}
		dst = append(dst, e)
	}
	return dst, cell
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

// AppendAsNullable adds a cell of a Group that cannot be null to a column of that field made Nullable.
func (c *Column) AppendAsNullable(primitives []Primitive, cell []byte) {
	var entries []Entry
	for _, primitive := range primitives {
		entries, cell = primitive.CutEntries(entries[:0], cell)
		primitive.MaxDefinition++
		for _, e := range entries {
			e.Definition++
			c.Data = primitive.AppendEntry(c.Data, e)
		}
	}
	c.EndValue()
}
