package find

import "github.com/skybeam-project/skybeam/internal/engine/pack"

// RowSet is a set of a block's rows.
type RowSet []uint64

// Reset empties the set, and makes room for so many rows.
func (s *RowSet) Reset(rows int64) { *s = append((*s)[:0], make([]uint64, rows/64+1)...) }

// Add puts a row in the set.
func (s *RowSet) Add(row int64) { (*s)[row/64] |= 1 << (row % 64) }

// Has reports whether the set has a row.
func (s *RowSet) Has(row int64) bool { return s.Count(row) == 1 }

// Count returns 1 if the set has a row, and else 0.
func (s *RowSet) Count(row int64) int64 { return int64((*s)[row/64] >> (row % 64) & 1) }

// AppendWithin appends the set's rows that are in a window, as the window counts them.
func (s *RowSet) AppendWithin(rows []int32, window pack.Range) []int32 {
	n := len(rows)
	rows = append(rows, make([]int32, window.End-window.Start+1)...)
	for row := window.Start; row < window.End; row++ {
		rows[n] = int32(row - window.Start)
		n += int(s.Count(row)) // a branch here could not be predicted
	}
	return rows[:n]
}
