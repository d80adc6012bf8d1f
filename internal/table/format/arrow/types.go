package arrow

import (
	"errors"
	"fmt"
	"slices"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

// layout is how the values of a type lie in its buffers.
type layout int

const (
	nothing layout = iota
	fixed
	bits
	varying // offsets, and then bytes
	views
	list
	fixedList
	structure
)

// storedType is how one field is stored.
type storedType struct {
	layout layout
	// size is the bytes of a value or of an offset, or the elements of a fixedList.
	size   int
	signed bool
	// reversed marks a decimal, whose bytes Skybeam has in the other order, and seconds a time that it has in milliseconds.
	reversed, seconds bool
	field             schema.Field
	children          []*storedType
	primitives        int
	// values is set for a column of numbers that stand for those of a dictionary.
	values     *storedType
	dictionary int64
}

func (t *storedType) buffers() int {
	return [...]int{nothing: 0, fixed: 2, bits: 2, varying: 3, views: 2, list: 2, fixedList: 1, structure: 1}[t.layout]
}

// typeReader counts the fields and their text, since those of a damaged message may share their children.
type typeReader struct {
	fields, bytes int
	dictionaries  []int64
}

func (r *typeReader) text(t arrowTable, slot int) string {
	if r.bytes += len(t.vector(slot, 1)); r.bytes > table.MaxHeaderSize {
		panic(table.ErrLongHeader)
	}
	return t.text(slot)
}

func (r *typeReader) read(field arrowTable, depth int) (*storedType, error) {
	const fieldDictionary, fieldMetadata = 4, 6
	if r.fields++; depth > table.MaxNesting/2 {
		return nil, fmt.Errorf("a column is nested more than %d deep", table.MaxNesting/2)
	} else if err := table.CheckColumns(r.fields); err != nil {
		return nil, err
	}
	t := &storedType{field: schema.Field{Name: r.text(field, fieldName), Nullable: true}}
	for i := range field.count(fieldChildren) {
		child, err := r.read(field.element(fieldChildren, i), depth+1)
		if err != nil {
			return nil, err
		}
		t.primitives += child.primitives
		t.children, t.field.Children = append(t.children, child), append(t.field.Children, child.field)
	}
	t.primitives = max(t.primitives, 1)
	kind, details := field.GetByteSlot(vtableOffset(fieldKind), 0), field.child(fieldType)
	if kind == arrowTimestamp {
		t.field.Zone = r.text(details, 1)
	}
	if err := t.setType(kind, details); err != nil {
		return nil, fmt.Errorf("column %.80s %w", t.field.Name, err)
	}
	for i := range min(field.count(fieldMetadata), 20) {
		entry := field.element(fieldMetadata, i)
		if to := map[string]*string{"unit": &t.field.Unit, "ucd": &t.field.UCD, "description": &t.field.Description}[r.text(entry, 0)]; to != nil && *to == "" {
			*to = r.text(entry, 1)
		}
	}
	if !field.has(fieldDictionary) {
		return t, nil
	} else if t.children != nil {
		return nil, fmt.Errorf("column %.80s %w", t.field.Name, errType)
	}
	encoding := field.child(fieldDictionary)
	numbers := &storedType{layout: fixed, size: 4, signed: true, primitives: 1, values: t, dictionary: encoding.GetInt64Slot(vtableOffset(0), 0)}
	if slices.Contains(r.dictionaries, numbers.dictionary) {
		return nil, fmt.Errorf("column %.80s shares its dictionary with another; write the table as Parquet", t.field.Name)
	}
	r.dictionaries = append(r.dictionaries, numbers.dictionary)
	var err error
	if encoding.has(1) {
		err = numbers.setType(arrowInt, encoding.child(1))
	}
	numbers.field = t.field
	return numbers, err
}

var errType = errors.New("has a type that Skybeam does not read; leave it out, or write the table as Parquet")

// setType reads the table that Schema.fbs gives a type.
func (t *storedType) setType(kind byte, details arrowTable) error {
	unit := func(absent int16) int { return int(details.GetInt16Slot(vtableOffset(0), absent)) }
	long := func(slot int, absent int32) int { return int(details.GetInt32Slot(vtableOffset(slot), absent)) }
	f := &t.field
	t.layout = fixed
	switch kind {
	case arrowNull:
		t.layout, f.Type, f.Logical.Kind = nothing, schema.Int32, "null"
	case arrowBool:
		t.layout, f.Type = bits, schema.Bool
	case arrowInt:
		t.size, t.signed = long(0, 0)/8, details.GetBoolSlot(vtableOffset(1), false)
		f.Type = schema.TypeNamed(fmt.Sprint(map[bool]string{true: "int", false: "uint"}[t.signed], long(0, 0)))
	case arrowFloat:
		t.size, f.Type = 2<<unit(0), []schema.Type{schema.Bytes, schema.Float32, schema.Float64}[unit(0)]
		if t.size == 2 {
			f.Size, f.Logical.Kind = 2, schema.Float16
		}
	case arrowString, arrowLargeString, arrowStringView, arrowBinary, arrowLargeBinary, arrowBinaryView:
		t.layout, t.size, f.Type = varying, 4, schema.String
		switch kind {
		case arrowLargeString, arrowLargeBinary:
			t.size = 8
		case arrowStringView, arrowBinaryView:
			t.layout = views
		}
		if kind == arrowBinary || kind == arrowLargeBinary || kind == arrowBinaryView {
			f.Type = schema.Bytes
		}
	case arrowFixedBinary:
		t.size, f.Size, f.Type = long(0, 0), long(0, 0), schema.Bytes
	case arrowDecimal:
		t.size, t.reversed = long(2, 128)/8, true
		f.Type, f.Size, f.Logical = schema.Bytes, t.size, schema.Logical{Kind: schema.Decimal, Precision: long(0, 0), Scale: long(1, 0)}
		if f.Logical.Scale < 0 || f.Logical.Scale > 100 || t.size > 32 {
			return errType
		}
	case arrowDate:
		t.size, f.Type, f.Logical.Kind = 4, schema.Int32, schema.Date
		if unit(1) == 1 {
			t.size, f.Type, f.Logical = 8, schema.Int64, schema.Logical{Kind: schema.Timestamp, Scale: 3}
		}
	case arrowTime:
		t.setClock(schema.Time, unit(1))
		if f.Logical.Scale == 3 {
			t.size, f.Type = 4, schema.Int32
		}
	case arrowTimestamp:
		t.setClock(schema.Timestamp, unit(0))
		if f.Logical.UTC = f.Zone != ""; f.Zone == "UTC" {
			f.Zone = ""
		}
	case arrowDuration:
		t.size, f.Type, f.Unit, f.IsDuration = 8, schema.Int64, arrowTicks[unit(1)], true
	case arrowList, arrowLargeList, arrowMap, arrowFixedList:
		t.layout, t.size = list, 4
		switch kind {
		case arrowLargeList:
			t.size = 8
		case arrowFixedList:
			t.layout, t.size, f.Shape = fixedList, long(0, 0), []int{long(0, 0)}
		}
		if len(t.children) != 1 {
			return errType
		}
		f.Children[0].Name = "element"
		f.Type, f.Logical.Kind, f.Children = schema.Group, schema.List, []schema.Field{{Name: "list", Type: schema.Group, Repeated: true, Children: f.Children}}
	case arrowStruct:
		t.layout, f.Type = structure, schema.Group
	}
	isSized := t.layout == fixed || t.layout == fixedList
	if f.Type == 0 || (f.Type == schema.Group) != (t.children != nil) || isSized && (t.size < 1 || t.size > table.BatchBytes) {
		return errType
	}
	return nil
}

func (t *storedType) setClock(kind schema.Kind, tick int) {
	t.size, t.signed, t.seconds = 8, true, arrowTicks[tick] == "s"
	t.field.Type, t.field.Logical = schema.Int64, schema.Logical{Kind: kind, Scale: 3 * max(tick, 1)}
}
