// Package parquet reads and writes Parquet files a page at a time. The parquet-go
// library does the decoding, the encodings and the Thrift structures.
package parquet

import (
	"errors"
	"fmt"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

// An annotation ties a field's type and meaning to Parquet's two ways of writing them.
type annotation struct {
	of        schema.Type // 0 for any
	meaning   schema.Logical
	logical   format.LogicalTypeValue
	converted deprecated.ConvertedType
}

const noConverted deprecated.ConvertedType = -1

const int96Size = 12

var annotations = func() []annotation {
	kind := func(k schema.Kind) schema.Logical { return schema.Logical{Kind: k} }
	all := []annotation{
		{schema.String, kind(""), &format.StringType{}, deprecated.UTF8},
		{schema.String, kind("enum"), &format.EnumType{}, deprecated.Enum},
		{schema.String, kind(schema.JSON), &format.JsonType{}, deprecated.Json},
		{0, kind("bson"), &format.BsonType{}, deprecated.Bson},
		{0, kind("interval"), nil, deprecated.Interval},
		{0, kind("null"), &format.NullType{}, noConverted},
		{0, kind("variant"), &format.VariantType{}, noConverted},
		{0, kind(schema.List), &format.ListType{}, deprecated.List},
		{0, kind(schema.Map), &format.MapType{}, deprecated.Map},
		{0, kind(schema.Date), &format.DateType{}, deprecated.Date},
		{0, kind(schema.UUID), &format.UUIDType{}, noConverted},
		{0, kind(schema.Float16), &format.Float16Type{}, noConverted},
	}
	for t, converted := range map[schema.Type]deprecated.ConvertedType{
		schema.Int8: deprecated.Int8, schema.Int16: deprecated.Int16, schema.Uint8: deprecated.Uint8,
		schema.Uint16: deprecated.Uint16, schema.Uint32: deprecated.Uint32, schema.Uint64: deprecated.Uint64,
	} {
		all = append(all, annotation{t, kind(""), &format.IntType{BitWidth: int8(t.Bits()), IsSigned: t.IsSigned()}, converted})
	}
	for _, u := range []struct {
		scale           int
		unit            format.TimeUnitValue
		time, timestamp deprecated.ConvertedType
	}{
		{3, &format.MilliSeconds{}, deprecated.TimeMillis, deprecated.TimestampMillis},
		{6, &format.MicroSeconds{}, deprecated.TimeMicros, deprecated.TimestampMicros},
		{9, &format.NanoSeconds{}, noConverted, noConverted},
	} {
		for _, utc := range []bool{true, false} { // a converted type alone means UTC, so that comes first
			unit := format.TimeUnit{Value: u.unit}
			all = append(all,
				annotation{0, schema.Logical{Kind: schema.Time, Scale: u.scale, UTC: utc}, &format.TimeType{IsAdjustedToUTC: utc, Unit: unit}, u.time},
				annotation{0, schema.Logical{Kind: schema.Timestamp, Scale: u.scale, UTC: utc}, &format.TimestampType{IsAdjustedToUTC: utc, Unit: unit}, u.timestamp})
		}
	}
	return all
}()

var physicalTypes = map[format.Type]schema.Type{
	format.Boolean: schema.Bool, format.Int32: schema.Int32, format.Int64: schema.Int64,
	format.Float: schema.Float32, format.Double: schema.Float64,
	format.Int96: schema.Bytes, format.ByteArray: schema.Bytes, format.FixedLenByteArray: schema.Bytes,
}

// childrenOf reads the fields under the group that elements starts with, and returns the elements after them.
func childrenOf(elements []format.SchemaElement, depth int) (fields []schema.Field, rest []format.SchemaElement, err error) {
	if depth > table.MaxNesting {
		return nil, nil, fmt.Errorf("a column is nested more than %d deep", table.MaxNesting)
	}
	rest = elements[1:]
	for range elements[0].NumChildren.V {
		if len(rest) == 0 {
			return nil, nil, errors.New("its schema is damaged")
		}
		field := fieldOf(&rest[0])
		if field.Children, rest, err = childrenOf(rest, depth+1); err != nil {
			return nil, nil, err
		}
		if field.Type == schema.Group && len(field.Children) == 0 {
			return nil, nil, fmt.Errorf("column %s is a group of no columns", field.Name)
		}
		if !isPossible(&field) {
			return nil, nil, fmt.Errorf("the type of column %s is damaged", field.Name)
		}
		fields = append(fields, field)
	}
	return fields, rest, nil
}

// isPossible reports whether a field's values are held as its meaning needs.
func isPossible(f *schema.Field) bool {
	const mostDigits = 1000
	integer := f.Type == schema.Int32 || f.Type == schema.Int64
	if f.Type == 0 || f.Size < 0 || f.Size > table.MaxRowSize || (f.Type != schema.Group && f.Children != nil) {
		return false
	}
	switch l := f.Logical; l.Kind {
	case schema.Decimal:
		return (integer || f.Type == schema.Bytes) && l.Scale >= 0 && l.Scale <= mostDigits
	case schema.Date, schema.Time, schema.Timestamp:
		return integer
	case schema.UUID:
		return f.Size == 16
	case schema.Float16:
		return f.Size == 2
	case schema.List, schema.Map:
		return f.Type == schema.Group
	}
	return true
}

func fieldOf(e *format.SchemaElement) schema.Field {
	f := schema.Field{
		Name: e.Name, Type: schema.Group,
		Nullable: e.RepetitionType.V == format.Optional, Repeated: e.RepetitionType.V == format.Repeated,
	}
	if e.Type.Valid && e.NumChildren.V == 0 {
		f.Type = physicalTypes[e.Type.V]
	}
	switch e.Type.V {
	case format.FixedLenByteArray:
		f.Size = int(e.TypeLength.V)
	case format.Int96:
		f.Size, f.Logical.Kind = int96Size, schema.Int96
	}
	if d, ok := e.LogicalType.Value.(*format.DecimalType); ok {
		f.Logical = schema.Logical{Kind: schema.Decimal, Scale: int(d.Scale), Precision: int(d.Precision)}
	} else if e.ConvertedType == thrift.New(deprecated.Decimal) {
		f.Logical = schema.Logical{Kind: schema.Decimal, Scale: int(e.Scale.V), Precision: int(e.Precision.V)}
	}
	logical := e.LogicalType.String()
	for _, a := range annotations {
		if (logical == "" && e.ConvertedType == thrift.New(a.converted)) || (logical != "" && a.logical != nil && logical == a.logical.String()) {
			annotated := f
			annotated.Logical = a.meaning
			if a.of != 0 {
				annotated.Type = a.of
			}
			if annotated.Width() == f.Width() && annotated.IsNested() == f.IsNested() {
				return annotated
			}
		}
	}
	return f
}

func physicalType(f *schema.Field) format.Type {
	switch {
	case f.Type == schema.Bool:
		return format.Boolean
	case f.Type == schema.Float32:
		return format.Float
	case f.Type == schema.Float64:
		return format.Double
	case f.Type.IsInteger() && f.Type.Bits() == 64:
		return format.Int64
	case f.Type.IsInteger():
		return format.Int32
	case f.Logical.Kind == schema.Int96:
		return format.Int96
	case f.Size > 0:
		return format.FixedLenByteArray
	}
	return format.ByteArray
}

func appendElements(elements []format.SchemaElement, f *schema.Field) []format.SchemaElement {
	e := format.SchemaElement{Name: f.Name, RepetitionType: thrift.New(format.Required)}
	if f.Repeated {
		e.RepetitionType.V = format.Repeated
	} else if f.Nullable {
		e.RepetitionType.V = format.Optional
	}
	if f.Type == schema.Group {
		e.NumChildren.Set(int32(len(f.Children)))
	} else {
		e.Type.Set(physicalType(f))
		if e.Type.V == format.FixedLenByteArray {
			e.TypeLength.Set(int32(f.Size))
		}
	}
	if l := f.Logical; l.Kind == schema.Decimal {
		e.LogicalType.Value = &format.DecimalType{Scale: int32(l.Scale), Precision: int32(l.Precision)}
		e.ConvertedType, e.Scale, e.Precision = thrift.New(deprecated.Decimal), thrift.New(int32(l.Scale)), thrift.New(int32(l.Precision))
	}
	for _, a := range annotations {
		if a.meaning == f.Logical && (a.of == 0 || a.of == f.Type) {
			e.LogicalType.Value = a.logical
			e.ConvertedType = thrift.Null[deprecated.ConvertedType]{V: a.converted, Valid: a.converted != noConverted}
		}
	}
	elements = append(elements, e)
	for i := range f.Children {
		elements = appendElements(elements, &f.Children[i])
	}
	return elements
}
