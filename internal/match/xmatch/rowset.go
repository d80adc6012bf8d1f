package xmatch

import "github.com/skybeam-project/skybeam/internal/engine/shuffle"

// rowSet is a set of a block's rows.
type rowSet []uint64

func (s *rowSet) reset(rows int64)   { *s = append((*s)[:0], make([]uint64, rows/64+1)...) }
func (s *rowSet) add(row int64)      { (*s)[row/64] |= 1 << (row % 64) }
func (s *rowSet) has(row int64) bool { return s.count(row) == 1 }

// count returns 1 if the set has a row, and else 0.
func (s *rowSet) count(row int64) int64 { return int64((*s)[row/64] >> (row % 64) & 1) }

// appendWithin appends the set's rows that are in a tile, as the tile counts them.
func (s *rowSet) appendWithin(rows []int32, tile shuffle.Range) []int32 {
	n := len(rows)
	rows = append(rows, make([]int32, tile.End-tile.Start+1)...)
	for row := tile.Start; row < tile.End; row++ {
		rows[n] = int32(row - tile.Start)
		n += int(s.count(row)) // a branch here could not be predicted
	}
	return rows[:n]
}
