package grid

import (
	"math/bits"
	"slices"
)

// bloom is a Bloom filter of hashes, with a power of two of words. A hash picks a word by its high bits, and two bits within that word.
type bloom []uint32

func (b bloom) shift() int { return bits.LeadingZeros32(uint32(len(b)-1)) & 31 }

const bitsFactor = 0x297a2d39

func bitsOf(hash uint32) uint32 {
	hash *= bitsFactor
	return 1<<(hash>>27) | 1<<(hash>>22&31)
}

func (b bloom) add(hashes []uint32) {
	shift := b.shift()
	for _, hash := range hashes {
		b[hash>>shift] |= bitsOf(hash)
	}
}

// sieve replaces each hash with a number that is 0 if it may have been added.
func (b bloom) sieve(hashes []uint32) {
	shift := b.shift()
	for i := sieveVector(hashes, b, shift); i < len(hashes); i++ {
		hashes[i] = bitsOf(hashes[i]) &^ b[hashes[i]>>shift]
	}
}

// Zeros returns the places of the marks that are 0, in the room of rows.
func Zeros(rows []int32, marks []uint32) []int32 {
	rows = slices.Grow(rows[:0], len(marks))[:len(marks)]
	n := uint64(0)
	for row, mark := range marks {
		rows[n] = int32(row)
		n += (uint64(mark) - 1) >> 63 // a branch here could not be predicted
	}
	return rows[:n]
}
