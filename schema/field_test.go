package schema_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/schema"
)

func TestTypesAreWhatTheirNamesSay(t *testing.T) {
	for name, c := range map[string]struct{ bits, width int }{
		"int8": {8, 4}, "int16": {16, 4}, "int32": {32, 4}, "int64": {64, 8}, "uint8": {8, 4}, "uint16": {16, 4}, "uint32": {32, 4}, "uint64": {64, 8},
		"float32": {32, 4}, "float64": {64, 8}, "bool": {0, 1}, "string": {}, "bytes": {}, "text": {}, "nested": {},
	} {
		f := schema.Field{Type: schema.TypeNamed(name)}
		if f.Type.String() != name || f.Width() != c.width || c.bits > 0 && f.Type.Bits() != c.bits {
			t.Errorf("%s is %s, of %d bits in %d bytes", name, f.Type, f.Type.Bits(), f.Width())
		}
		if f.Type.IsInteger() != strings.Contains(name, "int") || f.Type.IsSigned() != strings.HasPrefix(name, "int") || f.Type.IsFloat() != strings.HasPrefix(name, "float") {
			t.Errorf("%s: integer %v, signed %v, float %v", name, f.Type.IsInteger(), f.Type.IsSigned(), f.Type.IsFloat())
		}
		f.Repeated = true
		if f.Width() != 0 || !f.IsNested() {
			t.Errorf("a repeated %s has the width %d", name, f.Width())
		}
	}
	if got := schema.TypeNamed("double"); got != 0 {
		t.Errorf("an unknown name gives %s", got)
	}
}

func TestTypeNames(t *testing.T) {
	for want, f := range map[string]schema.Field{
		"uint16":          {Type: schema.Uint16},
		"list of float32": schema.ListOf("flux", schema.Float32),
		"decimal(9,2)":    {Type: schema.Int32, Logical: schema.Logical{Kind: schema.Decimal, Precision: 9, Scale: 2}},
		"timestamp(6)":    {Type: schema.Int64, Logical: schema.Logical{Kind: schema.Timestamp, Scale: 6}},
		"uuid":            {Type: schema.Bytes, Size: 16, Logical: schema.Logical{Kind: schema.UUID}},
		"nested":          name,
	} {
		if got := f.TypeName(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSameTypeSeesOnlyWhatChangesAValue(t *testing.T) {
	flat := func() schema.Field { return schema.Field{Name: "a", Type: schema.Bytes, Size: 4} }
	list := func() schema.Field { return schema.ListOf("a", schema.Int32) }
	group := func() schema.Field { return schema.Field{Type: schema.Group, Children: []schema.Field{flat(), list()}} }
	for what, c := range map[string]struct {
		field  func() schema.Field
		change func(*schema.Field)
		same   bool
	}{
		"a name and a unit":     {flat, func(f *schema.Field) { f.Name, f.Unit = "b", "deg" }, true},
		"nulls in a flat field": {flat, func(f *schema.Field) { f.Nullable = true }, true},
		"a list's inner names":  {list, func(f *schema.Field) { f.Children[0].Name, f.Children[0].Children[0].Name = "bag", "item" }, true},
		"a type":                {flat, func(f *schema.Field) { f.Type = schema.Int32 }, false},
		"a size":                {flat, func(f *schema.Field) { f.Size = 8 }, false},
		"a meaning":             {flat, func(f *schema.Field) { f.Logical.Kind = schema.Decimal }, false},
		"repetition":            {flat, func(f *schema.Field) { f.Repeated = true }, false},
		"null lists":            {list, func(f *schema.Field) { f.Nullable = false }, false},
		"null elements":         {list, func(f *schema.Field) { f.Children[0].Children[0].Nullable = false }, false},
		"an element's type":     {list, func(f *schema.Field) { f.Children[0].Children[0].Type = schema.Int64 }, false},
		"a member's name":       {group, func(f *schema.Field) { f.Children[0].Name = "b" }, false},
		"a member less":         {group, func(f *schema.Field) { f.Children = f.Children[:1] }, false},
	} {
		f, g := c.field(), c.field()
		c.change(&g)
		if f.SameType(&g) != c.same || g.SameType(&f) != c.same {
			t.Errorf("%s: want SameType to be %v", what, c.same)
		}
	}
}

func TestNamesAndPlaces(t *testing.T) {
	fields := []schema.Field{{Name: "ra"}, {Name: "RA"}, {Name: "dec"}}
	names, places := schema.Names(fields), schema.Places(fields)
	if !slices.Equal(names, []string{"ra", "RA", "dec"}) || !maps.Equal(places, map[string]int{"ra": 0, "RA": 1, "dec": 2}) {
		t.Errorf("got %v and %v", names, places)
	}
}
