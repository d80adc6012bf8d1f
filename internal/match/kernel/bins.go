package kernel

import (
	"math"
	"math/bits"
	"slices"

	"github.com/skybeam-project/skybeam/internal/match/grid"
)

// binIndex lists each indexed row under every bin that it covers, so that a probe looks in one place.
type binIndex struct {
	grid  grid.Grid
	marks []grid.Mark
	// The rows of bucket i, ascending, are rows[starts[i]:starts[i+1]].
	starts, rows []int32
	shift        int
	hashes       []uint32 // of the probes
	total        int64    // the candidates that prepare counted
	candidates
}

// prepare builds the index, unless a search would have over most candidates for each row.
func (c *binIndex) prepare(s sweep, most int64) bool {
	rows := int64(s.indexed.Len() + s.probes.Len())
	// Large bins are the cheapest to build, and do while they are nearly empty.
	if !s.isDense {
		c.total = c.count(s, 16)
	}
	if s.isDense || c.total > 2*rows {
		c.total = c.count(s, 2)
		if c.total > most*rows {
			return false
		}
	}
	c.list()
	return true
}

// list puts the marks' rows in their buckets.
func (c *binIndex) list() {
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
func (c *binIndex) count(s sweep, binReaches float64) int64 {
	c.grid = grid.New(s.radius, binReaches)
	c.marks = c.grid.Cover(slices.Grow(c.marks[:0], s.indexed.Len()*3/2), s.indexed)
	c.hashes = c.grid.Hash(c.hashes[:0], s.probes)
	return c.tally()
}

// tally sets starts to the size of each bucket, and returns the candidates that the probes would meet.
func (c *binIndex) tally() (total int64) {
	// Where probes far outnumber the marks, spare buckets save more false candidates than they cost.
	width := min(bits.Len(uint(max(len(c.marks)*3/2+1, min(len(c.hashes)/2, 16*len(c.marks), 1<<16), min(len(c.hashes), 1<<10)))), 30)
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

// visit is a probe with the part of its bucket that it has yet to meet.
type visit struct{ probe, at, end, previous int32 }

// search takes a step for each of many probes in turn, where a loop over each one's bucket
// would end unpredictably, and so wait for one cache miss at a time.
func (c *binIndex) search(s sweep) error {
	reach, shift := c.grid.Reach(), c.shift&31
	starts, rows, indexedDec, probeDec := c.starts, c.rows, s.indexed.Dec, s.probes.Dec
	var room [256]visit
	n := 0
	for first := 0; first < len(c.hashes); first += len(room) {
		left := 0
		for i, hash := range c.hashes[first:min(first+len(room), len(c.hashes))] {
			at, end := starts[hash>>shift], starts[hash>>shift+1]
			room[uint8(left)] = visit{int32(first + i), at, end, none}
			left += count(at < end)
		}
		for left > 0 {
			if n+left > batchPairs {
				if err := s.test(c.indexed[:n], c.probes[:n]); err != nil {
					return err
				}
				n = 0
			}
			visits := room[:left]
			left = 0
			for _, v := range visits {
				row := rows[v.at]
				c.indexed[n], c.probes[n] = row, v.probe
				// Two of a row's bins may share a bucket, where they are then adjacent.
				n += count(math.Abs(indexedDec[row]-probeDec[v.probe]) <= reach) & count(row != v.previous)
				room[uint8(left)] = visit{v.probe, v.at + 1, v.end, row}
				left += count(v.at+1 < v.end)
			}
		}
	}
	return s.test(c.indexed[:n], c.probes[:n])
}
