package grid

import (
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
)

// CellSet is the cells that a few thousand points cover. Unlike an Occupancy,
// it lets through almost no row from elsewhere, however many are tried.
type CellSet struct {
	grid   Grid
	words  [1 << (32 - cellSetShift)]uint32 // a Bloom filter that spares most rows the map
	cells  map[uint32]struct{}
	marks  []Mark
	hashes []uint32
}

const cellSetShift = 17

// Cover makes the set that of the cells within reach of points.
func (s *CellSet) Cover(points healpix.Points, reach healpix.Angle) {
	s.grid = New(reach, 2)
	s.marks = s.grid.Cover(s.marks[:0], points)
	if s.cells == nil {
		s.cells = make(map[uint32]struct{}, len(s.marks))
	}
	clear(s.cells)
	clear(s.words[:])
	for _, m := range s.marks {
		s.words[m.Hash>>cellSetShift] |= bitsOf(m.Hash)
		s.cells[m.Hash] = struct{}{}
	}
}

// AppendInside appends the rows whose points are in the set's cells.
func (s *CellSet) AppendInside(rows []int32, points healpix.Points) []int32 {
	s.hashes = s.grid.Hash(s.hashes[:0], points)
	rows = slices.Grow(rows, len(s.hashes))
	for row, hash := range s.hashes {
		if bitsOf(hash)&^s.words[hash>>cellSetShift] != 0 {
			continue
		}
		if _, inside := s.cells[hash]; inside && !points.At(row).IsNaN() {
			rows = append(rows, int32(row))
		}
	}
	return rows
}
