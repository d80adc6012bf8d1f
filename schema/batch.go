package schema

import (
	"encoding/binary"
	"errors"
	"slices"
)

// Batch is some rows of a table: columns of one length.
type Batch []Column

// NewBatch returns an empty batch with a column for each field.
func NewBatch(fields []Field) Batch {
	b := make(Batch, len(fields))
	for i := range fields {
		b[i] = NewColumn(&fields[i])
	}
	return b
}

// Len returns the number of rows.
func (b Batch) Len() int { return b[0].Len() }

// Size returns the bytes that the rows take.
func (b Batch) Size() int {
	size := 0
	for i := range b {
		size += b[i].Size()
	}
	return size
}

// MaxRowSize returns a bound on the bytes that any one row takes.
func (b Batch) MaxRowSize() int {
	size := 0
	for i := range b {
		longest := uint32(0)
		for row := 1; row < len(b[i].Offsets); row++ {
			longest = max(longest, 4+b[i].Offsets[row]-b[i].Offsets[row-1])
		}
		size += b[i].Width + int(longest) + 1
	}
	return size
}

// Reset empties b and keeps its memory.
func (b Batch) Reset() {
	for i := range b {
		b[i].Reset()
	}
}

// Grow makes room for n more rows in the columns of one width.
func (b Batch) Grow(n int) {
	for i := range b {
		b[i].Data = slices.Grow(b[i].Data, n*b[i].Width)
	}
}

// AppendRange adds the rows of src from lo up to hi.
func (b Batch) AppendRange(src Batch, lo, hi int) {
	for i := range b {
		b[i].AppendRange(&src[i], lo, hi)
	}
}

// AppendRows adds the given rows of src, in that order.
func (b Batch) AppendRows(src Batch, rows []int32) {
	for i := range b {
		b[i].AppendRows(&src[i], rows)
	}
}

// An encoded batch is its columns' memory as it stands: for each column, the
// lengths of its three slices, then the slices, each padded to eight bytes. It
// lives only as long as a job, so it has no version.
const (
	lengthsSize = 16
	alignment   = 8
)

func padded(n int) int { return (n + alignment - 1) &^ (alignment - 1) }

func (c *Column) parts() [3][]byte {
	return [3][]byte{c.Data, Cast[byte](c.Offsets), Cast[byte](c.Nulls)}
}

// EncodedSize returns the number of bytes that Encode writes.
func (b Batch) EncodedSize() int {
	size := 0
	for i := range b {
		size += lengthsSize
		for _, part := range b[i].parts() {
			size += padded(len(part))
		}
	}
	return size
}

// Encode writes b to dst, which must hold EncodedSize bytes.
func (b Batch) Encode(dst []byte) {
	for i := range b {
		lengths := dst[:lengthsSize]
		dst = dst[lengthsSize:]
		for j, part := range b[i].parts() {
			binary.LittleEndian.PutUint32(lengths[4*j:], uint32(len(part)))
			dst = dst[padded(copy(dst, part)):]
		}
	}
}

// sizesOf returns the bytes of the parts that a column of some of c's rows would have.
func (c *Column) sizesOf(rows []int32) (sizes [3]int) {
	sizes[0] = c.Width * len(rows)
	if c.Width == 0 {
		sizes[1] = 4 * (len(rows) + 1)
		for _, row := range rows {
			sizes[0] += int(c.Offsets[row+1] - c.Offsets[row])
		}
	}
	if len(c.Nulls) > 0 {
		sizes[2] = len(rows)
	}
	return sizes
}

// EncodedSizeOf returns the EncodedSize of a batch of some of b's rows.
func (b Batch) EncodedSizeOf(rows []int32) (size int) {
	for i := range b {
		sizes := b[i].sizesOf(rows)
		size += lengthsSize + padded(sizes[0]) + padded(sizes[1]) + padded(sizes[2])
	}
	return size
}

// EncodeRows writes some rows as the next column of an encoded batch, and returns the rest of dst.
func (c *Column) EncodeRows(dst []byte, rows []int32) (rest []byte) {
	var parts [3][]byte
	rest = dst[lengthsSize:]
	for j, size := range c.sizesOf(rows) {
		binary.LittleEndian.PutUint32(dst[4*j:], uint32(size))
		parts[j], rest = rest[:size:size], rest[padded(size):]
	}
	inPlace := Column{c.Width, parts[0], Cast[uint32](parts[1]), Cast[bool](parts[2])}
	inPlace.Reset()
	inPlace.AppendRows(c, rows)
	return rest
}

// View points b's columns into an encoded batch of the same fields. They are then only to be read.
func (b Batch) View(encoded []byte) error {
	for i := range b {
		if len(encoded) < lengthsSize {
			return errShortBatch
		}
		lengths := encoded[:lengthsSize]
		encoded = encoded[lengthsSize:]
		var parts [3][]byte
		for j := range parts {
			n := int(binary.LittleEndian.Uint32(lengths[4*j:]))
			if padded(n) > len(encoded) {
				return errShortBatch
			}
			parts[j], encoded = encoded[:n:n], encoded[padded(n):]
		}
		b[i].Data, b[i].Offsets, b[i].Nulls = parts[0], Cast[uint32](parts[1]), Cast[bool](parts[2])
	}
	return nil
}

var errShortBatch = errors.New("a staged batch of rows is cut short")
