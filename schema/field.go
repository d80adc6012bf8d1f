// Package schema holds what crosses a boundary between the parts of Skybeam:
// fields, columns and batches, block keys, packs, pieces and manifests.
package schema

import (
	"fmt"
	"slices"
)

// Type says how a field's values are held in a Column.
type Type uint8

// Integers narrower than 32 bits are held in 32. All numbers are little-endian.
const (
	Bool Type = iota + 1 // one byte, 0 or 1
	Int8
	Int16
	Int32
	Int64
	Uint8
	Uint16
	Uint32
	Uint64
	Float32
	Float64
	String // UTF-8
	Bytes  // Field.Size bytes each, or any number if that is 0
	Text   // values of a text file, whose type is known only once all are read
	Group  // a struct, list or map of Field.Children
)

var typeNames = [...]string{
	Bool: "bool", Int8: "int8", Int16: "int16", Int32: "int32", Int64: "int64",
	Uint8: "uint8", Uint16: "uint16", Uint32: "uint32", Uint64: "uint64",
	Float32: "float32", Float64: "float64", String: "string", Bytes: "bytes", Text: "text", Group: "nested",
}

func (t Type) String() string { return typeNames[t] }

// TypeNamed returns the type whose String is name, or 0.
func TypeNamed(name string) Type { return Type(max(slices.Index(typeNames[:], name), 0)) }

// IsInteger reports whether t is an integer of any width or sign.
func (t Type) IsInteger() bool { return t >= Int8 && t <= Uint64 }

// IsSigned reports whether t is a signed integer.
func (t Type) IsSigned() bool { return t >= Int8 && t <= Int64 }

// IsFloat reports whether t is a floating-point number.
func (t Type) IsFloat() bool { return t == Float32 || t == Float64 }

// Bits returns the width of the values that a numeric type allows.
func (t Type) Bits() int {
	switch t {
	case Int8, Uint8:
		return 8
	case Int16, Uint16:
		return 16
	case Int32, Uint32, Float32:
		return 32
	default:
		return 64
	}
}

// Kind is a meaning that stored values have beyond their Type. The kinds are
// Parquet's logical types, which cover those of the other formats.
type Kind string

// The kinds.
const (
	Date      Kind = "date"      // days since 1970
	Time      Kind = "time"      // 10^-Scale seconds since midnight
	Timestamp Kind = "timestamp" // 10^-Scale seconds since 1970
	Int96     Kind = "int96"     // Spark's timestamp: nanoseconds of the day, then the Julian day
	Decimal   Kind = "decimal"   // an integer times 10^-Scale; big-endian if held as Bytes
	Float16   Kind = "float16"
	UUID      Kind = "uuid"
	JSON      Kind = "json"
	List      Kind = "list"
	Map       Kind = "map"
)

// Logical is a Kind with its parameters.
type Logical struct {
	Kind             Kind
	Scale, Precision int
	UTC              bool
}

// Field describes a column, or a part of a nested one.
type Field struct {
	Name     string
	Type     Type
	Size     int // of each value, for Bytes of one size
	Logical  Logical
	Nullable bool
	Repeated bool
	Children []Field

	Unit, UCD, Description string
	// Epoch is the date of a position, such as J2016.0, where the file gives one.
	Epoch string
	// Frame is the coordinate system that the file declares, unless that is ICRS
	// or FK5 at J2000. It is a VOTable's word, such as galactic or eq_FK4.
	Frame string
	// Shape is the dimensions of a list that is an array, fastest first. It is
	// empty if the length varies.
	Shape []int
	// Zone is the time zone in which a Timestamp is shown, if that is not UTC.
	Zone string
	// IsDuration marks an Int64 that is a length of time, whose Unit is s, ms, us or ns.
	IsDuration bool
	// Mask names a column of the same file that is true where this one is null, as astropy saves masked values.
	Mask string
	// StandsFor marks a column of row numbers, which travels in place of these columns because their owner
	// will gather them itself. In a result they have the names that they would have had there.
	StandsFor []Field `json:",omitempty"`
}

// ListOf returns a field whose values are lists of nullable elements of the given type.
func ListOf(name string, element Type) Field {
	return Field{Name: name, Type: Group, Logical: Logical{Kind: List}, Nullable: true, Children: []Field{
		{Name: "list", Type: Group, Repeated: true, Children: []Field{{Name: "element", Type: element, Nullable: true}}},
	}}
}

// IsNested reports whether f's values are held as entries; see Primitive.
func (f *Field) IsNested() bool { return f.Type == Group || f.Repeated }

// Width returns the bytes that each value takes in a Column, or 0 if that varies.
func (f *Field) Width() int {
	if f.IsNested() {
		return 0
	}
	return f.valueWidth()
}

func (f *Field) valueWidth() int {
	switch f.Type {
	case Bool:
		return 1
	case Bytes:
		return f.Size
	case String, Text, Group:
		return 0
	default:
		return max(f.Type.Bits()/8, 4)
	}
}

// SameType reports whether the values of f and g are held alike and mean the same.
func (f *Field) SameType(g *Field) bool {
	if f.Type != g.Type || f.Size != g.Size || f.Logical != g.Logical || f.Repeated != g.Repeated {
		return false
	}
	// A nested value's levels count the nullable fields above each primitive.
	return !f.IsNested() || f.Nullable == g.Nullable && slices.EqualFunc(f.Children, g.Children, func(a, b Field) bool {
		wrapper := f.Logical.Kind == List || f.Repeated && len(f.Children) == 1 // writers name these as they like
		return (wrapper || a.Name == b.Name) && a.Nullable == b.Nullable && a.SameType(&b)
	})
}

// TypeName describes f's type to a user.
func (f *Field) TypeName() string {
	if element, ok := f.Element(); ok {
		return "list of " + element.TypeName()
	}
	switch l := f.Logical; l.Kind {
	case "":
		return f.Type.String()
	case Decimal:
		return fmt.Sprintf("decimal(%d,%d)", l.Precision, l.Scale)
	case Time, Timestamp:
		return fmt.Sprintf("%s(%d)", l.Kind, l.Scale)
	default:
		return string(l.Kind)
	}
}

// Element returns the element of a list in the usual three levels.
func (f *Field) Element() (*Field, bool) {
	if f.Logical.Kind != List || len(f.Children) != 1 || len(f.Children[0].Children) != 1 {
		return nil, false
	}
	return &f.Children[0].Children[0], true
}

// Names returns the names of fields.
func Names(fields []Field) []string {
	names := make([]string, len(fields))
	for i := range fields {
		names[i] = fields[i].Name
	}
	return names
}

// Places returns the place of each field, by its name.
func Places(fields []Field) map[string]int {
	places := make(map[string]int, len(fields))
	for i := range fields {
		places[fields[i].Name] = i
	}
	return places
}
