package schema

import (
	"encoding/binary"
	"errors"
)

// An encoded batch is its columns' memory as it stands. It starts with where that start ends, and
// where each column's offsets, nulls and data end. Those follow, each at a multiple of eight bytes.
// It lives only as long as a job, so it has no version.
const partsEach, endSize, alignment = 3, 4, 8

func padded(n int) int { return (n + alignment - 1) &^ (alignment - 1) }

func (b Batch) headerSize() int { return endSize * (1 + partsEach*len(b)) }

func (c *Column) parts() [partsEach][]byte {
	return [partsEach][]byte{Cast[byte](c.Offsets), Cast[byte](c.Nulls), c.Data}
}

// Encoder writes an encoded batch, a column at a time.
type Encoder struct {
	dst       []byte
	ends, end int // where the next end is noted, and the last that was
}

// NewEncoder starts on rows like b's. dst must have their encoded size.
func (b Batch) NewEncoder(dst []byte) Encoder {
	e := Encoder{dst: dst}
	e.next(b.headerSize())
	return e
}

// next returns the room for a part.
func (e *Encoder) next(size int) []byte {
	start := padded(e.end)
	e.end = start + size
	binary.LittleEndian.PutUint32(e.dst[e.ends:], uint32(e.end))
	e.ends += endSize
	return e.dst[start:e.end:e.end]
}

// AddRows writes some rows of c as the next column.
func (e *Encoder) AddRows(c *Column, rows []int32) {
	offsets, nulls := c.marksOf(rows)
	inPlace := Column{Width: c.Width, Offsets: Cast[uint32](e.next(offsets)), Nulls: Cast[bool](e.next(nulls))}
	inPlace.Data = e.dst[padded(e.end):]
	inPlace.Reset()
	inPlace.AppendRows(c, rows)
	e.next(len(inPlace.Data))
}

// marksOf returns the bytes of the offsets and the nulls that a column of some of c's rows would have.
func (c *Column) marksOf(rows []int32) (offsets, nulls int) {
	if c.Width == 0 {
		offsets = 4 * (len(rows) + 1)
	}
	if len(c.Nulls) > 0 {
		nulls = len(rows)
	}
	return offsets, nulls
}

// EncodedSizeOf returns the bytes that an Encoder writes for some of b's rows.
func (b Batch) EncodedSizeOf(rows []int32) int {
	size := padded(b.headerSize())
	for i := range b {
		c := &b[i]
		data := c.Width * len(rows)
		for j := 0; c.Width == 0 && j < len(rows); j++ {
			data += int(c.Offsets[rows[j]+1] - c.Offsets[rows[j]])
		}
		offsets, nulls := c.marksOf(rows)
		size += padded(offsets) + padded(nulls) + padded(data)
	}
	return size
}

// EncodedSize returns the number of bytes that Encode writes.
func (b Batch) EncodedSize() int {
	size := padded(b.headerSize())
	for i := range b {
		for _, part := range b[i].parts() {
			size += padded(len(part))
		}
	}
	return size
}

// Encode writes b to dst, which must hold EncodedSize bytes.
func (b Batch) Encode(dst []byte) {
	e := b.NewEncoder(dst)
	for i := range b {
		for _, part := range b[i].parts() {
			copy(e.next(len(part)), part)
		}
	}
}

// View points b's columns into an encoded batch of the same fields. They are then only to be read.
func (b Batch) View(encoded []byte) error {
	for i := range b {
		if err := b[i].View(encoded, i); err != nil {
			return err
		}
	}
	return nil
}

// View points c at one column of an encoded batch.
func (c *Column) View(encoded []byte, column int) error {
	first := endSize * partsEach * column
	if len(encoded) < first+endSize*(1+partsEach) {
		return errShortBatch
	}
	var parts [partsEach][]byte
	for i := range parts {
		ends := encoded[first+endSize*i:]
		start, end := padded(int(binary.LittleEndian.Uint32(ends))), int(binary.LittleEndian.Uint32(ends[endSize:]))
		if end < start || padded(end) > len(encoded) {
			return errShortBatch
		}
		parts[i] = encoded[start:end:end]
	}
	c.Offsets, c.Nulls, c.Data = Cast[uint32](parts[0]), Cast[bool](parts[1]), parts[2]
	return nil
}

// Expect starts to fetch a column of an encoded batch that will soon be viewed. The
// processor cannot foresee that when many batches are taken by turns, each for one short column.
func Expect(encoded []byte, column int) {
	const most = 2 << 10
	ends := encoded[endSize*partsEach*column:]
	start, end := binary.LittleEndian.Uint32(ends), binary.LittleEndian.Uint32(ends[endSize*partsEach:])
	prefetch(encoded[start:min(end, start+most)])
}

var errShortBatch = errors.New("a staged batch of rows is cut short")
