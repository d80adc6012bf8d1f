package geotiff

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// field is one entry of a TIFF directory.
type field struct {
	tag, kind uint16
	count     int
	data      []byte
}

func numbers[T uint16 | uint32 | uint64 | float64](tag, kind uint16, values []T) field {
	data, _ := binary.Append(nil, binary.LittleEndian, values) // cannot fail for these types
	return field{tag, kind, len(values), data}
}

func text(tag uint16, s []byte) field             { return field{tag, 2, len(s) + 1, append(s, 0)} }
func shorts(tag uint16, values ...uint16) field   { return numbers(tag, 3, values) }
func longs(tag uint16, values ...uint32) field    { return numbers(tag, 4, values) }
func doubles(tag uint16, values ...float64) field { return numbers(tag, 12, values) }

func offsetsField(tag uint16, offsets []uint64, big bool) field {
	if big {
		return numbers(tag, 16, offsets)
	}
	narrow := make([]uint32, len(offsets))
	for i, offset := range offsets {
		narrow[i] = uint32(offset)
	}
	return longs(tag, narrow...)
}

// encodeTIFF lays out a TIFF or BigTIFF signature, a note, the directories, and then the lists of
// tiles, so that a reader's first request tells it of every level.
func encodeTIFF(note string, directories [][]field, big bool) []byte {
	out, word, countBytes := []byte("II*\x00"), 4, 2
	if big {
		out, word, countBytes = []byte("II+\x00\x08\x00\x00\x00"), 8, 8
	}
	put := func(n, size int) { out = binary.LittleEndian.AppendUint64(out, uint64(n))[:len(out)+size] }
	// pointHere aligns the end of the file, and stores its offset at a given place.
	pointHere := func(from int) {
		put(0, len(out)%2)
		copy(out[from:from+word], binary.LittleEndian.AppendUint64(nil, uint64(len(out))))
	}
	type value struct {
		from int
		data []byte
	}
	place := func(values []value) {
		for _, v := range values {
			pointHere(v.from)
			out = append(out, v.data...)
		}
	}
	link := len(out)
	put(0, word)
	out = append(out, note...)
	var lists []value
	for _, fields := range directories {
		slices.SortFunc(fields, func(a, b field) int { return cmp.Compare(a.tag, b.tag) })
		pointHere(link)
		put(len(fields), countBytes)
		var values []value
		for _, f := range fields {
			put(int(f.tag)|int(f.kind)<<16, 4)
			put(f.count, word)
			at := len(out)
			put(0, word)
			switch {
			case len(f.data) <= word:
				copy(out[at:], f.data)
			case f.tag == tileOffsets || f.tag == tileByteCounts:
				lists = append(lists, value{at, f.data})
			default:
				values = append(values, value{at, f.data})
			}
		}
		link = len(out)
		put(0, word)
		place(values)
	}
	place(lists)
	return out
}
