package grid

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
	"slices"
	"sync"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine/budget"
	"github.com/skybeam-project/skybeam/schema"
)

// Occupancy is a Bloom filter of the bins that one catalogue covers. A row of
// the other catalogue that it rules out has no partner, and in a sparse match
// that is most of them.
type Occupancy struct {
	reach healpix.Angle
	// Rows that reach further are marked on coarser grids. Bit k is set if level k has any.
	levels uint64
	mu     sync.Mutex // for writing words
	words  bloom      // nil if the filter rules nothing out
}

const (
	// Larger bins are fewer to mark, and let more rows through.
	occupancyReaches = 6
	minWords         = 1 << 10
	maxWords         = 1 << 28
	// A filter is too full to help once it lets through mostPassed of the rows that are near nothing.
	// It comes to that with about mostRowsPerWord, since a row sets two bits for each of the 1.6 bins that it covers.
	mostPassed      = 0.8
	mostRowsPerWord = 24
)

// NewOccupancy returns an empty filter for about this many rows, in at most this many bytes.
// If they would be too full to help, it takes no memory and rules nothing out.
func NewOccupancy(reach healpix.Angle, rows, bytes int64) *Occupancy {
	words := min(max(min(rows*3/2, bytes/4), minWords), maxWords)
	words = 1 << (bits.Len64(uint64(words)) - 1)
	if rows > words*mostRowsPerWord {
		return &Occupancy{}
	}
	return &Occupancy{reach: reach, levels: 1, words: schema.Cast[uint32](budget.Large(4 * int(words)))}
}

// grid returns the grid for rows that reach up to 8^level times the usual.
func (o *Occupancy) grid(level int) Grid {
	return New(o.reach*healpix.Angle(uint64(1)<<(3*level)), occupancyReaches)
}

// Size returns the filter's bytes.
func (o *Occupancy) Size() int64 { return 4 * int64(len(o.words)) }

// Scratch is one goroutine's working memory.
type Scratch struct {
	marks  []Mark
	hashes []uint32
	absent []uint32
}

// Add marks what points cover: out to the filter's reach, and to their own reaches
// plus extra where those are given and go further. It may be called concurrently.
func (o *Occupancy) Add(points healpix.Points, reaches []float64, extra healpix.Angle, s *Scratch) {
	if o.words == nil {
		return
	}
	s.marks = o.grid(0).Cover(s.marks[:0], points)
	var levels uint64
	for row, reach := range reaches {
		if times := (healpix.Angle(reach) + extra) / o.reach; times > 1 && !points.At(row).IsNaN() {
			level := (bits.Len64(uint64(times)) + 2) / 3
			s.marks, levels = o.grid(level).Cover(s.marks, points.Slice(row, row+1)), levels|1<<level
		}
	}
	s.hashes = slices.Grow(s.hashes[:0], len(s.marks))[:len(s.marks)]
	for i, m := range s.marks {
		s.hashes[i] = m.Hash
	}
	const step = 512
	for hashes := range slices.Chunk(s.hashes, step) {
		prefetch(o.words, o.words.shift(), hashes) // so that the lock is held only briefly
		o.mu.Lock()
		o.levels |= levels
		o.words.add(hashes)
		o.mu.Unlock()
	}
}

// Absent returns, for each point, a number that is 0 if it may be within reach of
// an added point. The caller may change them. A missing point gets any number.
func (o *Occupancy) Absent(points healpix.Points, s *Scratch) []uint32 {
	if o.words == nil {
		s.absent = append(s.absent[:0], make([]uint32, points.Len())...)
		return s.absent
	}
	s.absent = o.absentAt(0, points, s.absent)
	for level := 1; o.levels>>level > 0; level++ {
		if o.levels>>level&1 == 1 {
			s.hashes = o.absentAt(level, points, s.hashes)
			for i, absent := range s.hashes {
				s.absent[i] = min(s.absent[i], absent)
			}
		}
	}
	return s.absent
}

// absentAt fetches words well before it reads them, so that their cache misses overlap.
func (o *Occupancy) absentAt(level int, points healpix.Points, buffer []uint32) []uint32 {
	buffer = o.grid(level).Hash(buffer[:0], points)
	const step = 32
	for rest := buffer; len(rest) > 0; rest = rest[min(step, len(rest)):] {
		prefetch(o.words, o.words.shift(), rest[min(2*step, len(rest)):min(3*step, len(rest))])
		o.words.sieve(rest[:min(step, len(rest))])
	}
	return buffer
}

// Merge adds everything in a filter that was made with the same arguments.
func (o *Occupancy) Merge(other *Occupancy) {
	if o != other {
		o.levels |= other.levels
		for i, word := range other.words {
			o.words[i] |= word
		}
	}
}

// IfUseful returns the filter or, if it is too full to help, one that takes no memory and rules nothing out.
func (o *Occupancy) IfUseful() *Occupancy {
	var passed int
	for _, word := range o.words[:min(len(o.words), minWords)] { // hashes spread evenly, so these are a fair sample
		passed += bits.OnesCount32(word) * bits.OnesCount32(word)
	}
	if float64(passed) > mostPassed*32*32*minWords {
		return &Occupancy{}
	}
	return o
}

// MarshalBinary implements encoding.BinaryMarshaler.
func (o *Occupancy) MarshalBinary() ([]byte, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Concat(schema.Cast[byte]([]uint64{math.Float64bits(o.reach.Degrees()), o.levels}), schema.Cast[byte](o.words)), nil
}

// UnmarshalBinary implements encoding.BinaryUnmarshaler.
func (o *Occupancy) UnmarshalBinary(data []byte) error {
	const headerSize = 16
	if len(data) == headerSize {
		return nil
	} else if len(data) < headerSize+4*minWords {
		return errors.New("a staged occupancy filter is cut short")
	}
	o.reach, o.levels = healpix.Angle(math.Float64frombits(binary.LittleEndian.Uint64(data))), binary.LittleEndian.Uint64(data[8:])
	o.words = schema.Cast[uint32](budget.Large(len(data) - headerSize))
	copy(schema.Cast[byte](o.words), data[headerSize:])
	return nil
}
