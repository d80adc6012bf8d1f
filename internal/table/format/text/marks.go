package text

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// markBlock is the number of bytes that one mask covers.
const markBlock = 64

// findMarks sets b.marks to the places of all delimiters, newlines and quotes.
func (b *buffer) findMarks(d Dialect) {
	// The last block is filled up with zeros, in the room that fill leaves.
	whole := b.data[:(len(b.data)+markBlock-1)&^(markBlock-1)]
	clear(whole[len(b.data):])
	marks := slices.Grow(b.marks[:0], len(whole))
	b.marks = marks[:findMarks(marks[:len(whole)], whole, d.Delimiter, d.Newline)]
}

// findMarksPortable writes to marks the places in text, which is whole blocks, of
// the delimiter, the newline and the quote. It returns how many there are.
func findMarksPortable(marks []uint32, text []byte, delimiter, newline byte) int {
	const ones, low = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	nonzero := func(v uint64) uint64 { return (v&low + low) | v }
	n := 0
	for at := 0; at < len(text); at += markBlock {
		var mask uint64
		for i := 0; i < markBlock; i += 8 {
			v := binary.LittleEndian.Uint64(text[at+i:])
			hits := ^(nonzero(v^ones*uint64(delimiter))&nonzero(v^ones*uint64(newline))&nonzero(v^ones*'"') | low)
			mask |= (hits >> 7) * 0x0102040810204080 >> 56 << i
		}
		for ; mask != 0; mask &= mask - 1 {
			marks[n] = uint32(at + bits.TrailingZeros64(mask))
			n++
		}
	}
	return n
}
