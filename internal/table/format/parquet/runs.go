package parquet

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/skybeam-project/skybeam/schema"
)

// eachRun fills dst from Parquet's mix of repeated and bit-packed runs. Unlike the library, it makes no more values than are wanted.
func eachRun[T byte | int32](src []byte, width uint, dst []T, unpack func(dst []T, src []byte, width uint)) error {
	if width > 32 {
		return errors.New("a page's values are wider than 32 bits")
	}
	src = slices.Grow(src, slack)
	for len(dst) > 0 {
		header, n := binary.Uvarint(src)
		count, size := min(header>>1, uint64(len(dst))), uint64(width+7)/8
		if header&1 == 1 {
			count = min(8*count, uint64(len(dst)))
			size = (count*uint64(width) + 7) / 8
		}
		if n <= 0 || count == 0 || uint64(len(src)-n) < size {
			return errShortPage
		}
		run := dst[:count]
		if header&1 == 1 && width > 0 {
			unpack(run, src[n:cap(src)], width)
		} else {
			value := T(binary.LittleEndian.Uint32(src[n:n+4]) & (1<<width - 1))
			for i := range run {
				run[i] = value
			}
		}
		src, dst = src[uint64(n)+size:], dst[count:]
	}
	return nil
}

// unpackLevels may write up to seven bytes past the end of dst.
func unpackLevels(dst, src []byte, width uint) {
	if width > 1 {
		for i := range dst {
			bit := uint(i) * width
			dst[i] = byte(binary.LittleEndian.Uint16(src[bit/8:]) >> (bit % 8) & (1<<width - 1))
		}
		return
	}
	src = src[:(len(dst)+7)/8]
	words := schema.Cast[uint64](dst[:8*len(src)])[:len(src)]
	for i, eight := range src {
		words[i] = bytesOfBits[eight]
	}
}

// bytesOfBits has bit j of its index as byte j.
var bytesOfBits = func() (words [256]uint64) {
	for i := range words {
		words[i] = words[i>>1]<<8 | uint64(i&1)
	}
	return words
}()

// decodeBits is eachRun for values of one bit. Where a column's nulls are scattered its runs are short, and no
// branch on their kind or length could be predicted. So it joins them into one packed run, and unpacks that.
func decodeBits(src, dst []byte) error {
	var room held
	defer room.release()
	packed := room.add(len(dst)/8 + slack)
	src = slices.Grow(src, slack)
	const step = 56 // bits, which with those left over fit in a word
	var last uint64 // the bits of the byte that at is in
	for at, read := 0, 0; at < len(dst); {
		header, n := binary.Uvarint(src[min(read, len(src)):])
		isPacked := -(header & 1)
		length := min(header>>1, uint64(len(dst)))
		count := min(int(length<<(3&isPacked)), len(dst)-at)
		from := src[min(read+max(n, 0), len(src)):cap(src)]
		read += n + (count+7)/8&int(isPacked) + 1&^int(isPacked)
		if n <= 0 || count == 0 || read > len(src) {
			return errShortPage
		}
		for repeated := -uint64(from[0] & 1); count > 0; count -= step {
			bits := min(count, step)
			last |= (binary.LittleEndian.Uint64(from)&isPacked | repeated&^isPacked) & (1<<(bits&63) - 1) << (at & 7)
			binary.LittleEndian.PutUint64(packed[at/8:], last)
			last >>= (at&7 + bits) & 56
			at, from = at+bits, from[step/8&isPacked:]
		}
	}
	unpackLevels(dst, packed, 1)
	return nil
}
