package grid

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
	"slices"
	"sync"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/slab"
	"github.com/skybeam-project/skybeam/schema"
)

// Occupancy is a Bloom filter of the cells that one catalogue covers. A row of
// the other catalogue that it rules out has no partner, and in a sparse match
// that is most of them.
type Occupancy struct {
	reach healpix.Angle
	grid  Grid
	mu    sync.Mutex // for writing words
	words []uint32   // a power of two of them
}

const (
	// Larger cells are fewer to mark, and let more rows through.
	occupancyReaches = 6
	minWords         = 1 << 10
	maxWords         = 1 << 28
)

// NewOccupancy returns an empty filter for about this many rows, in at most this many bytes.
func NewOccupancy(reach healpix.Angle, rows, bytes int64) *Occupancy {
	words := min(max(min(rows*3/2, bytes/4), minWords), maxWords)
	words = 1 << (bits.Len64(uint64(words)) - 1)
	return &Occupancy{reach: reach, grid: New(reach, occupancyReaches), words: schema.Cast[uint32](slab.Large(4 * int(words)))}
}

// Size returns the filter's bytes.
func (o *Occupancy) Size() int64 { return 4 * int64(len(o.words)) }

// A hash picks a word by its high bits, and two bits within that word.
func (o *Occupancy) shift() int { return bits.LeadingZeros32(uint32(len(o.words)-1)) & 31 }

func bitsOf(hash uint32) uint32 {
	hash *= 0x297a2d39
	return 1<<(hash>>27) | 1<<(hash>>22&31)
}

// Scratch is one goroutine's working memory.
type Scratch struct {
	marks  []Mark
	hashes []uint32
}

// Add marks what points cover. It may be called concurrently.
func (o *Occupancy) Add(points healpix.Points, s *Scratch) {
	s.marks = o.grid.Cover(s.marks[:0], points)
	o.mu.Lock()
	defer o.mu.Unlock()
	words, shift := o.words, o.shift()
	for _, m := range s.marks {
		words[m.Hash>>shift] |= bitsOf(m.Hash)
	}
}

// Select appends the rows that may be within reach of an added point, and perhaps some that are missing.
func (o *Occupancy) Select(rows []int32, points healpix.Points, s *Scratch) []int32 {
	s.hashes = o.grid.Hash(s.hashes[:0], points)
	// All the words are fetched first, so that their cache misses overlap.
	words, shift := o.words, o.shift()
	for i, hash := range s.hashes {
		s.hashes[i] = bitsOf(hash) &^ words[hash>>shift]
	}
	n := len(rows)
	rows = slices.Grow(rows, points.Len())[:n+points.Len()]
	for i, absent := range s.hashes {
		rows[n] = int32(i)
		n += int((uint64(absent) - 1) >> 63)
	}
	return rows[:n]
}

// Merge adds everything in a filter that was made with the same arguments.
func (o *Occupancy) Merge(other *Occupancy) {
	if o != other {
		for i, word := range other.words {
			o.words[i] |= word
		}
	}
}

// MarshalBinary implements encoding.BinaryMarshaler.
func (o *Occupancy) MarshalBinary() ([]byte, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, math.Float64bits(o.reach.Degrees())), schema.Cast[byte](o.words)), nil
}

// UnmarshalBinary implements encoding.BinaryUnmarshaler.
func (o *Occupancy) UnmarshalBinary(data []byte) error {
	if len(data) < 8+4*minWords {
		return errors.New("a staged occupancy filter is cut short")
	}
	o.reach = healpix.Angle(math.Float64frombits(binary.LittleEndian.Uint64(data)))
	o.grid, o.words = New(o.reach, occupancyReaches), schema.Cast[uint32](slab.Large(len(data)-8))
	copy(schema.Cast[byte](o.words), data[8:])
	return nil
}
