// Package arrow reads Arrow's IPC files and streams, which are also Feather's, and the schema that Parquet files borrow from them.
// It goes by the messages' own structures, so that it can read only some columns, and know their memory before it does.
package arrow

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

const (
	magic        = "ARROW1"
	continuation = "\xff\xff\xff\xff"
	// maxMetadata bounds the descriptions of all the record batches together, which are held in memory.
	maxMetadata = 64 << 20
)

var little = binary.LittleEndian

// Recognize reports whether a file's first bytes are those of a file or a stream.
func Recognize(head []byte) bool {
	return bytes.HasPrefix(head, []byte(magic+"\x00\x00")) || bytes.HasPrefix(head, []byte(continuation))
}

type file struct {
	src                   *table.Source
	info                  table.Info
	types                 []*storedType
	batches, dictionaries []*batch
	metadata              int64
}

// batch is a record batch, or the values of a dictionary, as its message describes it.
type batch struct {
	start, size    int64 // of its body
	first, rows    int64
	nodes, buffers []byte // 16 bytes each
	variadic       []byte
	codec          int // -1 for none

	id      int64
	isDelta bool
	// dictionaries is how many of the file's come before it.
	dictionaries int
}

// Open implements table.Opener.
func Open(src *table.Source, _ func([]schema.Field) bool) (_ table.Table, err error) {
	defer recoverDamage(&err)
	if src.Packed() {
		return nil, errors.New("it is an Arrow file inside a compressed one; unpack it first")
	} else if !src.Chosen(0, "") {
		return nil, src.NoSuchTable([]string{"#0"})
	}
	f := &file{src: src, info: table.Info{Format: "Arrow"}}
	start, err := f.read(0, int64(len(magic)))
	if err == nil && string(start) == magic {
		err = f.readFooter()
	} else if err == nil {
		err = f.readStream()
	}
	if err == nil && f.types == nil {
		err = damaged("it has no columns")
	}
	return f, err
}

func (f *file) readInto(dst []byte, offset int64) error {
	if offset < 0 || offset > f.src.Size-int64(len(dst)) {
		return table.ErrTruncated
	} else if n, err := f.src.ReadAt(dst, offset); n < len(dst) {
		return err
	}
	return nil
}

// read returns some metadata.
func (f *file) read(offset, size int64) ([]byte, error) {
	const overhead = 64
	if f.metadata += size + overhead; size > f.src.Size {
		return nil, table.ErrTruncated
	} else if size > table.MaxHeaderSize || f.metadata > maxMetadata {
		return nil, fmt.Errorf("it has more than %d MiB of headers; write it in larger record batches, or as Parquet", min(f.metadata, maxMetadata)>>20)
	}
	data := make([]byte, size)
	return data, f.readInto(data, offset)
}

func (f *file) readFooter() error {
	const footerSchema, footerDictionaries, footerBatches, blockSize = 1, 2, 3, 24
	end := f.src.Size - int64(4+len(magic))
	tail, err := f.read(end, f.src.Size-end)
	if err != nil {
		return err
	} else if string(tail[4:]) != magic {
		return table.ErrTruncated
	}
	data, err := f.read(end-int64(little.Uint32(tail)), int64(little.Uint32(tail)))
	if err != nil {
		return err
	}
	footer := rootOf(data)
	err = f.readSchema(footer.child(footerSchema))
	for _, slot := range []int{footerDictionaries, footerBatches} {
		// Each block must follow the last, so that none is read twice.
		for blocks, next := footer.vector(slot, blockSize), int64(0); len(blocks) > 0 && err == nil; blocks = blocks[blockSize:] {
			offset := int64(little.Uint64(blocks))
			if offset < next {
				return damaged("its record batches overlap")
			} else if next, err = f.readMessage(offset); err == nil && next == 0 {
				return damaged("a record batch is missing")
			}
		}
	}
	return err
}

func (f *file) readStream() error {
	for offset := int64(0); offset < f.src.Size; {
		next, err := f.readMessage(offset)
		if err == nil && next == 0 && offset+8 < f.src.Size {
			return errors.New("another stream follows the first; put each in a file of its own")
		} else if err != nil || next == 0 {
			return err
		}
		offset = next
	}
	return nil
}

// readMessage returns where the next one starts, or 0 at the mark that ends a stream.
func (f *file) readMessage(offset int64) (next int64, err error) {
	const isSchema, isDictionary, isBatch, bodyLength = 1, 2, 3, 3
	prefix, err := f.read(offset, 8)
	if err != nil {
		return 0, err
	}
	if offset += 4; string(prefix[:4]) == continuation { // older writers lack it
		offset, prefix = offset+4, prefix[4:]
	}
	data, err := f.read(offset, int64(little.Uint32(prefix)))
	if err != nil || len(data) == 0 {
		return 0, err
	}
	message := rootOf(data)
	b := &batch{start: offset + int64(len(data)), size: message.GetInt64Slot(vtableOffset(bodyLength), 0), first: f.info.Rows, dictionaries: len(f.dictionaries)}
	if b.size < 0 || b.size > f.src.Size-b.start {
		return 0, table.ErrTruncated
	}
	switch kind, header := message.GetByteSlot(vtableOffset(messageKind), 0), message.child(messageHeader); {
	case kind == isSchema && f.types == nil:
		err = f.readSchema(header)
	case kind == isDictionary:
		b.id, b.isDelta = header.GetInt64Slot(vtableOffset(0), 0), header.GetBoolSlot(vtableOffset(2), false)
		f.dictionaries, err = append(f.dictionaries, b), b.describe(header.child(1))
	case kind == isBatch:
		err = b.describe(header)
		f.batches, f.info.Rows = append(f.batches, b), f.info.Rows+b.rows
	default:
		err = damaged("it has a message that is no part of a table")
	}
	return b.start + b.size, err
}

func (f *file) readSchema(s arrowTable) error {
	if s.GetInt16Slot(vtableOffset(0), 0) != 0 {
		return errors.New("it is an Arrow file with big-endian numbers; write it as Parquet")
	}
	var r typeReader
	for i := range s.count(schemaFields) {
		t, err := r.read(s.element(schemaFields, i), 0)
		if err != nil {
			return err
		}
		f.types, f.info.Fields = append(f.types, t), append(f.info.Fields, t.field)
	}
	table.NameApart(f.info.Fields)
	return nil
}

func (b *batch) describe(header arrowTable) error {
	const length, nodes, buffers, compression, variadic = 0, 1, 2, 3, 4
	b.rows, b.codec = header.GetInt64Slot(vtableOffset(length), 0), -1
	b.nodes, b.buffers, b.variadic = header.vector(nodes, 16), header.vector(buffers, 16), header.vector(variadic, 8)
	if header.has(compression) {
		method := header.child(compression)
		b.codec = int(method.GetByteSlot(vtableOffset(0), 0))
	}
	const mostRowsInAByte = 1 << 14
	if b.rows < 0 || b.rows > math.MaxInt32 || b.rows > mostRowsInAByte*(b.size+1) {
		return damaged("a record batch has an impossible number of rows")
	}
	return nil
}

func (f *file) Info() table.Info { return f.info }

// Parts has ranges of record batches.
func (f *file) Parts(size int64) []table.Part {
	parts := []table.Part{{}}
	for i, b := range f.batches {
		if last := parts[len(parts)-1]; last.Bytes > 0 && last.Bytes+b.size > size {
			parts = append(parts, table.Part{Start: int64(i)})
		}
		last := &parts[len(parts)-1]
		last.End, last.Bytes = int64(i+1), last.Bytes+b.size
	}
	return parts
}

// ReaderMemory is that of the largest record batch, which is unpacked whole, with all the dictionaries.
func (f *file) ReaderMemory(columns []int) (memory int64) {
	defer recoverDamage(new(error)) // the reader will meet it too, and before it has unpacked more than is counted here
	memory = 8 * table.BatchBytes
	for _, d := range f.dictionaries {
		memory += 2 * f.unpackedSize(d, 0, len(d.buffers)/16)
	}
	largest := int64(0)
	for _, b := range f.batches {
		starts, size := b.starts(f.types), int64(0)
		for _, column := range columns {
			own := f.unpackedSize(b, starts[column].buffer, starts[column+1].buffer)
			if size += own; f.types[column].children != nil {
				size += min(32*own, maxAppended) // its values are written out with their levels
			}
		}
		memory, largest = memory+2*max(size-largest, 0), max(largest, size)
	}
	return memory
}

// IsUnstreamed implements table.Unstreamed.
func (f *file) IsUnstreamed() {}

// Burden implements table.Burdened.
func (f *file) Burden([]int) string {
	return "a record batch must be read whole, so write the file in smaller ones"
}

// buffer returns the place in the file of the nth buffer, and its size once it is unpacked, which is negative if it is not packed.
func (f *file) buffer(b *batch, n int) (offset, stored, unpacked int64, err error) {
	offset, stored = int64(little.Uint64(b.buffers[16*n:])), int64(little.Uint64(b.buffers[16*n+8:16*n+16]))
	if offset < 0 || stored < 0 || stored > b.size-offset || b.codec >= 0 && stored > 0 && stored < 8 {
		return 0, 0, 0, damaged("a buffer lies outside its record batch")
	} else if b.codec < 0 || stored == 0 {
		return b.start + offset, stored, -1, nil
	}
	var prefix [8]byte
	err = f.readInto(prefix[:], b.start+offset)
	const bestRatio = 1 << 15
	if unpacked = int64(little.Uint64(prefix[:])); unpacked > bestRatio*stored {
		err = damaged("a buffer unpacks to an impossible size")
	} else if unpacked > math.MaxInt32 {
		err = errors.New("a column of one record batch unpacks to more than 2 GiB; write the file in smaller ones")
	}
	return b.start + offset + 8, stored - 8, unpacked, err
}

func (f *file) unpackedSize(b *batch, from, to int) (size int64) {
	for n := from; n < to; n++ {
		if _, stored, unpacked, err := f.buffer(b, n); err == nil {
			size += max(stored, unpacked)
		}
	}
	return size
}

// cursor is a place among a batch's nodes, buffers and counts of variadic buffers.
type cursor struct{ node, buffer, variadic int }

// pass moves past a field's own node, and returns the number of its buffers.
func (c *cursor) pass(b *batch, t *storedType) int {
	n := t.buffers()
	if t.layout == views {
		n, c.variadic = n+int(little.Uint32(b.variadic[8*c.variadic:8*c.variadic+8])), c.variadic+1
	}
	if c.node, c.buffer = c.node+1, c.buffer+n; c.node > len(b.nodes)/16 || c.buffer > len(b.buffers)/16 {
		panic("a record batch lacks some of its columns")
	}
	return n
}

// starts returns where each column starts, and then the end.
func (b *batch) starts(types []*storedType) []cursor {
	starts := make([]cursor, 1, len(types)+1)
	var at cursor
	var skip func(t *storedType)
	skip = func(t *storedType) {
		at.pass(b, t)
		for _, child := range t.children {
			skip(child)
		}
	}
	for _, t := range types {
		skip(t)
		starts = append(starts, at)
	}
	return starts
}
