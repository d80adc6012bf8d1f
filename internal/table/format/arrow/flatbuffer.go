package arrow

import (
	"fmt"

	flatbuffers "github.com/google/flatbuffers/go"
)

// The numbers here are those of Arrow's Schema.fbs and Message.fbs.
const (
	arrowNull        = 1
	arrowInt         = 2
	arrowFloat       = 3
	arrowBinary      = 4
	arrowString      = 5
	arrowBool        = 6
	arrowDecimal     = 7
	arrowDate        = 8
	arrowTime        = 9
	arrowTimestamp   = 10
	arrowList        = 12
	arrowStruct      = 13
	arrowFixedBinary = 15
	arrowMap         = 17
	arrowDuration    = 18
	arrowFixedList   = 16
	arrowLargeBinary = 19
	arrowLargeString = 20
	arrowLargeList   = 21
	arrowBinaryView  = 23
	arrowStringView  = 24
)

// The slots of a Message, a Schema and a Field.
const (
	messageVersion, messageKind, messageHeader = 0, 1, 2
	schemaFields, schemaMetadata               = 1, 2

	fieldName, fieldNullable, fieldKind, fieldType, fieldChildren = 0, 1, 2, 3, 5
)

// arrowTicks are the units of time, by their numbers.
var arrowTicks = []string{"s", "ms", "us", "ns"}

// arrowTable is a table of a FlatBuffer.
type arrowTable struct{ flatbuffers.Table }

func vtableOffset(slot int) flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*slot) }

func (t arrowTable) offset(slot int) flatbuffers.UOffsetT {
	return flatbuffers.UOffsetT(t.Offset(vtableOffset(slot)))
}

func (t arrowTable) tableAt(place flatbuffers.UOffsetT) arrowTable {
	return arrowTable{flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(place)}}
}

func (t arrowTable) child(slot int) arrowTable { return t.tableAt(t.Pos + t.offset(slot)) }

func rootOf(data []byte) arrowTable { return arrowTable{flatbuffers.Table{Bytes: data}}.tableAt(0) }

func (t arrowTable) has(slot int) bool { return t.offset(slot) != 0 }

func (t arrowTable) text(slot int) string {
	if !t.has(slot) {
		return ""
	}
	return string(t.ByteVector(t.Pos + t.offset(slot)))
}

// vector returns the bytes of a vector whose elements have some size.
func (t arrowTable) vector(slot, size int) []byte {
	if !t.has(slot) {
		return nil
	}
	rest := t.Bytes[t.Vector(t.offset(slot)):len(t.Bytes):len(t.Bytes)]
	return rest[:size*t.VectorLen(t.offset(slot))]
}

func (t arrowTable) count(slot int) int { return len(t.vector(slot, 4)) / 4 }

func (t arrowTable) element(slot, i int) arrowTable {
	return t.tableAt(t.Vector(t.offset(slot)) + flatbuffers.UOffsetT(4*i))
}

func damaged(cause any) error { return fmt.Errorf("cannot read it as Arrow: %v", cause) }

// recoverDamage turns into an error the panic of an offset that points outside its buffer.
func recoverDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = damaged(cause)
	}
}
