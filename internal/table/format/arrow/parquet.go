package arrow

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"math"
	"slices"

	flatbuffers "github.com/google/flatbuffers/go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/skybeam-project/skybeam/schema"
)

// Parquet has no time zones and no durations, so Arrow's writers keep a Schema message in its metadata.

// Describe gives top-level fields their zones, and marks durations.
// A message that cannot be read is passed over, since the table is whole without it.
func Describe(fields []schema.Field, encoded string) {
	defer recoverDamage(new(error))
	message, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return
	}
	if binary.LittleEndian.Uint32(message) == math.MaxUint32 { // older writers lack this mark before the length
		message = message[4:]
	}
	all := rootOf(message[4:]).child(messageHeader)
	if all.count(schemaFields) != len(fields) {
		return
	}
	for i := range fields {
		f, own := &fields[i], all.element(schemaFields, i)
		switch kind := own.GetByteSlot(vtableOffset(fieldKind), 0); {
		case kind == arrowDuration && f.Type == schema.Int64 && f.Logical.Kind == "":
			t := own.child(fieldType)
			f.Unit, f.IsDuration = arrowTicks[t.GetInt16Slot(vtableOffset(0), 1)], true
		case kind == arrowTimestamp && f.Logical.Kind == schema.Timestamp && f.Logical.UTC:
			if t := own.child(fieldType); t.offset(1) != 0 && t.String(t.Pos+t.offset(1)) != "UTC" {
				f.Zone = string(t.ByteVector(t.Pos + t.offset(1)))
			}
		}
	}
}

// Schema returns the message for fields, or "" if Parquet's own schema says it all. Readers trust
// the message for every column, so there is none either if a column has no plain counterpart in Arrow.
// It repeats the file's other metadata, which pyarrow then takes from it alone.
func Schema(fields []schema.Field, metadata []format.KeyValue) string {
	if !slices.ContainsFunc(fields, func(f schema.Field) bool { return f.Zone != "" || f.IsDuration }) {
		return ""
	}
	b := &arrowBuilder{Builder: flatbuffers.NewBuilder(1 << 10)}
	var entries []flatbuffers.UOffsetT
	for _, entry := range metadata {
		entries = append(entries, b.table([]any{entry.Key, entry.Value}))
	}
	list, entryList := b.fields(fields), b.CreateVectorOfTables(entries)
	b.StartObject(schemaMetadata + 1)
	b.PrependUOffsetTSlot(schemaFields, list, 0)
	b.PrependUOffsetTSlot(schemaMetadata, entryList, 0)
	header := b.EndObject()
	const version5, isSchema = 4, 1
	b.StartObject(messageHeader + 1)
	b.PrependInt16Slot(messageVersion, version5, 0)
	b.PrependByteSlot(messageKind, isSchema, 0)
	b.PrependUOffsetTSlot(messageHeader, header, 0)
	b.Finish(b.EndObject())
	if b.failed {
		return ""
	}
	body := append(b.FinishedBytes(), make([]byte, -len(b.FinishedBytes())&7)...)
	message := binary.LittleEndian.AppendUint32([]byte("\xff\xff\xff\xff"), uint32(len(body)))
	return base64.StdEncoding.EncodeToString(append(message, body...))
}

type arrowBuilder struct {
	*flatbuffers.Builder
	failed bool
}

func (b *arrowBuilder) fields(fields []schema.Field) flatbuffers.UOffsetT {
	made := make([]flatbuffers.UOffsetT, len(fields))
	for i := range fields {
		f := &fields[i]
		kind, slots, children := arrowTypeOf(f)
		b.failed = b.failed || kind == 0
		name, details, list := b.CreateString(f.Name), b.table(slots), b.fields(children)
		b.StartObject(fieldChildren + 1)
		b.PrependUOffsetTSlot(fieldName, name, 0)
		b.PrependBoolSlot(fieldNullable, f.Nullable, false)
		b.PrependByteSlot(fieldKind, kind, 0)
		b.PrependUOffsetTSlot(fieldType, details, 0)
		b.PrependUOffsetTSlot(fieldChildren, list, 0)
		made[i] = b.EndObject()
	}
	return b.CreateVectorOfTables(made)
}

// table writes each value, even one that is its slot's default.
func (b *arrowBuilder) table(slots []any) flatbuffers.UOffsetT {
	for i, value := range slots {
		if text, ok := value.(string); ok {
			slots[i] = b.CreateString(text)
		}
	}
	b.StartObject(len(slots))
	for i, value := range slots {
		switch v := value.(type) {
		case bool:
			b.PrependBool(v)
		case int16:
			b.PrependInt16(v)
		case int:
			b.PrependInt32(int32(v))
		case flatbuffers.UOffsetT:
			b.PrependUOffsetT(v)
		}
		b.Slot(i)
	}
	return b.EndObject()
}

// arrowTypeOf returns the type that Arrow reads a field as, or 0, with the values in that type's table.
func arrowTypeOf(f *schema.Field) (kind byte, slots []any, children []schema.Field) {
	if f.IsNested() {
		kind, children = arrowGroupOf(f)
		return kind, nil, children
	}
	l := f.Logical
	switch tick := int16(l.Scale / 3); {
	case f.IsDuration && slices.Contains(arrowTicks, f.Unit):
		return arrowDuration, []any{int16(slices.Index(arrowTicks, f.Unit))}, nil
	case l.Kind == schema.Timestamp && l.UTC:
		return arrowTimestamp, []any{tick, cmp.Or(f.Zone, "UTC")}, nil
	case l.Kind == schema.Timestamp:
		return arrowTimestamp, []any{tick}, nil
	case l.Kind == schema.Int96:
		return arrowTimestamp, []any{int16(3)}, nil
	case l.Kind == schema.Time:
		return arrowTime, []any{tick, f.Type.Bits()}, nil
	case l.Kind == schema.Date:
		return arrowDate, []any{int16(0)}, nil
	case l.Kind == schema.Decimal && l.Precision <= 38:
		return arrowDecimal, []any{l.Precision, l.Scale, 128}, nil
	case l.Kind == schema.Float16:
		return arrowFloat, []any{int16(0)}, nil
	case l.Kind == "null":
		return arrowNull, nil, nil
	case f.Type == schema.String && l.Kind != "enum":
		return arrowString, nil, nil
	case l.Kind != "" && l.Kind != schema.UUID:
		return 0, nil, nil
	case f.Type.IsInteger():
		return arrowInt, []any{f.Type.Bits(), f.Type.IsSigned()}, nil
	case f.Type.IsFloat():
		return arrowFloat, []any{int16(f.Type.Bits() / 32)}, nil
	case f.Type == schema.Bool:
		return arrowBool, nil, nil
	case f.Size > 0:
		return arrowFixedBinary, []any{f.Size}, nil
	}
	return arrowBinary, nil, nil
}

func arrowGroupOf(f *schema.Field) (kind byte, children []schema.Field) {
	element, isList := f.Element()
	switch {
	case isList:
		return arrowList, []schema.Field{*element}
	case f.Logical.Kind == schema.Map && len(f.Children) == 1 && len(f.Children[0].Children) == 2:
		return arrowMap, []schema.Field{{Name: f.Children[0].Name, Type: schema.Group, Children: f.Children[0].Children}}
	case f.Logical.Kind == "" && !f.Repeated:
		return arrowStruct, f.Children
	}
	return 0, nil
}
