package grid

import (
	"math/bits"

	"github.com/skybeam-project/skybeam/healpix"
)

// BinSet is the bins that a few thousand points cover. Unlike an Occupancy,
// it lets through almost no row from elsewhere, however many are tried.
type BinSet struct {
	grid Grid
	// words spares most rows the table. That has each bin's hash with its last bit set.
	words          [16 << 10]uint32
	table          []uint32
	bins           int
	marks          []Mark
	hashes, sieved []uint32
}

// Cover makes the set that of the bins within reach of points.
func (s *BinSet) Cover(points healpix.Points, reach healpix.Angle) {
	s.grid = New(reach, 2)
	s.marks = s.grid.Cover(s.marks[:0], points)
	s.table, s.bins = append(s.table[:0], make([]uint32, 2<<bits.Len(uint(len(s.marks))))...), 0
	clear(s.words[:])
	for _, m := range s.marks {
		bloom(s.words[:]).add([]uint32{m.Hash})
		if slot := s.slotOf(m.Hash); *slot == 0 {
			*slot, s.bins = m.Hash|1, s.bins+1
		}
	}
}

// slotOf returns the place in the table that has a hash, or else the empty one that would.
func (s *BinSet) slotOf(hash uint32) *uint32 {
	last := len(s.table) - 1
	at := int(uint64(hash) * uint64(len(s.table)) >> 32)
	for s.table[at] != 0 && s.table[at] != hash|1 {
		at = (at + 1) & last
	}
	return &s.table[at]
}

// Overlap returns how many of the points cover each of the bins, on average.
func (s *BinSet) Overlap() float64 { return float64(len(s.marks)) / float64(max(s.bins, 1)) }

// Inside returns the rows whose points are in the set's bins, in the room of rows.
func (s *BinSet) Inside(rows []int32, points healpix.Points) []int32 {
	s.hashes = s.grid.Hash(s.hashes[:0], points)
	s.sieved = append(s.sieved[:0], s.hashes...)
	bloom(s.words[:]).sieve(s.sieved)
	rows = Zeros(rows, s.sieved)
	inside := rows[:0]
	for _, row := range rows {
		if *s.slotOf(s.hashes[row]) != 0 && !points.At(int(row)).IsNaN() {
			inside = append(inside, row)
		}
	}
	return inside
}
