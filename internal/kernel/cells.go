package kernel

import (
	"math"
	"math/bits"
	"slices"

	"github.com/skybeam-project/skybeam/internal/grid"
)

// cellIndex lists each indexed row under every cell that it covers, so that a probe looks in one place.
type cellIndex struct {
	grid  grid.Grid
	marks []grid.Mark
	// The rows of bucket i, ascending, are rows[starts[i]:starts[i+1]].
	starts, rows []int32
	shift        int
	hashes       []uint32 // of the probes
	candidates
}

// prepare builds the index, unless a search would have over most candidates for each row.
func (c *cellIndex) prepare(s sweep, most int64) bool {
	rows := int64(s.indexed.Len() + s.probes.Len())
	// Large cells are the cheapest to build, and do while they are nearly empty.
	if c.count(s, 16) > 2*rows && c.count(s, 2) > most*rows {
		return false
	}
	c.list()
	return true
}

// list puts the marks' rows in their buckets.
func (c *cellIndex) list() {
	total := int32(0)
	for i, n := range c.starts {
		total += n
		c.starts[i] = total
	}
	c.rows = slices.Grow(c.rows[:0], len(c.marks))[:len(c.marks)]
	starts, listed, shift := c.starts, c.rows, c.shift&31
	for _, m := range slices.Backward(c.marks) {
		starts[m.Hash>>shift]--
		listed[starts[m.Hash>>shift]] = m.Row
	}
}

// count marks the rows on a grid, and tallies them.
func (c *cellIndex) count(s sweep, cellReaches float64) int64 {
	c.grid = grid.New(s.radius, cellReaches)
	c.marks = c.grid.Cover(slices.Grow(c.marks[:0], s.indexed.Len()*3/2), s.indexed)
	c.hashes = c.grid.Hash(c.hashes[:0], s.probes)
	return c.tally()
}

// tally sets starts to the size of each bucket, and returns the candidates that the probes would meet.
func (c *cellIndex) tally() (total int64) {
	width := min(bits.Len(uint(len(c.marks)*3/2+1)), 30)
	c.shift = 32 - width
	c.starts = append(c.starts[:0], make([]int32, 1<<width+1)...)
	sizes, shift := c.starts, c.shift&31
	for _, m := range c.marks {
		sizes[m.Hash>>shift]++
	}
	for _, hash := range c.hashes {
		total += int64(sizes[hash>>shift])
	}
	return total
}

func (c *cellIndex) search(s sweep) error {
	reach, indexedDec, shift := c.grid.Reach(), s.indexed.Dec, c.shift&31
	c.n = 0
	for probe, hash := range c.hashes {
		dec, previous := s.probes.Dec[probe], int32(-1)
		for _, row := range c.rows[c.starts[hash>>shift]:c.starts[hash>>shift+1]] {
			c.indexed[c.n], c.probes[c.n] = row, int32(probe)
			// Two of a row's cells may share a bucket, where they are then adjacent.
			c.n += count(math.Abs(indexedDec[row]-dec) <= reach) & count(row != previous)
			if previous = row; c.n == batchPairs {
				if err := c.flush(s); err != nil {
					return err
				}
			}
		}
	}
	return c.flush(s)
}
