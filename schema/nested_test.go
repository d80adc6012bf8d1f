package schema_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/schema"
)

// name is the field Name of the example in Melnik et al. 2010.
var name = schema.Field{Name: "Name", Type: schema.Group, Repeated: true, Children: []schema.Field{
	{Name: "Language", Type: schema.Group, Repeated: true, Children: []schema.Field{
		{Name: "Code", Type: schema.String}, {Name: "Country", Type: schema.String, Nullable: true},
	}},
	{Name: "Url", Type: schema.String, Nullable: true},
}}

// entriesOf spells a nested value's entries as repetition, definition and value, with a bar between primitives.
func entriesOf(t *testing.T, f *schema.Field, value []byte) string {
	t.Helper()
	var primitives []string
	for _, p := range f.Primitives() {
		var entries []schema.Entry
		var words []string
		entries, value = p.CutEntries(nil, value)
		for _, e := range entries {
			words = append(words, fmt.Sprintf("%d%d%s", e.Repetition, e.Definition, e.Value))
		}
		primitives = append(primitives, strings.Join(words, " "))
	}
	if len(value) > 0 {
		t.Errorf("%d bytes are left over", len(value))
	}
	return strings.Join(primitives, " | ")
}

// valueOf is the inverse of entriesOf.
func valueOf(f *schema.Field, text string) (value []byte) {
	for i, p := range f.Primitives() {
		for word := range strings.FieldsSeq(strings.Split(text, "|")[i]) {
			value = p.AppendEntry(value, schema.Entry{Repetition: word[0] - '0', Definition: word[1] - '0', Value: []byte(word[2:])})
		}
	}
	return value
}

func TestPrimitivesHaveParquetsLevels(t *testing.T) {
	var got []string
	for _, f := range []schema.Field{name, schema.ListOf("flux", schema.Float32), {Name: "id", Type: schema.Int64}} {
		for _, p := range f.Primitives() {
			got = append(got, fmt.Sprintf("%s r%d d%d w%d", strings.Join(p.Path, "."), p.MaxRepetition, p.MaxDefinition, p.Width))
		}
	}
	want := []string{"Name.Language.Code r2 d2 w0", "Name.Language.Country r2 d3 w0", "Name.Url r1 d2 w0", "flux.list.element r1 d3 w4", "id r0 d0 w8"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEntriesAreCutAsTheyWereAppended(t *testing.T) {
	for _, want := range []string{
		"02en-us 22en 11 12en-gb | 03us 22 11 13gb | 02http://A 12http://B 11",
		"00 | 00 | 00",
		"02 | 03" + strings.Repeat("\x00", 300) + " | 01", // an empty text, and a length of two bytes
	} {
		if got := entriesOf(t, &name, valueOf(&name, want)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestListsTellNullFromEmpty(t *testing.T) {
	for _, of := range []schema.Type{schema.Int32, schema.String} {
		field, elements := schema.ListOf("list", of), schema.NewColumn(&schema.Field{Type: of})
		elements.AppendValue([]byte("abcd"))
		elements.AppendNull()
		elements.AppendValue([]byte("efgh"))
		lists := schema.NewColumn(&field)
		lists.AppendList(&elements, 0, 3)
		lists.AppendList(&elements, 1, 1)
		lists.AppendNullList()
		lists.AppendList(&elements, 1, 3)
		for row, want := range []string{"03abcd 12 13efgh", "01", "00", "02 13efgh"} {
			if got := entriesOf(t, &field, lists.Value(row)); got != want {
				t.Errorf("list %d of %s is %q, want %q", row, of, got, want)
			}
		}
	}
}

func TestAGroupMadeNullableGainsALevel(t *testing.T) {
	field := schema.Field{Type: schema.Group, Children: []schema.Field{
		{Name: "band", Type: schema.String}, {Name: "flag", Type: schema.Int32, Nullable: true}, schema.ListOf("times", schema.Int32),
	}}
	nullable := field
	nullable.Nullable = true
	c := schema.NewColumn(&nullable)
	c.AppendAsNullable(field.Primitives(), valueOf(&field, "00g | 00 | 03abcd 12"))
	if got, want := entriesOf(t, &nullable, c.Value(0)), "01g | 01 | 04abcd 13"; got != want || c.Len() != 1 {
		t.Errorf("got %q, want %q", got, want)
	}
}
