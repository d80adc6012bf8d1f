package store

import (
	"slices"
	"sync/atomic"
)

// Slab is memory from the pool that holds parts of an object. It goes back once they have all been freed.
type Slab struct {
	Data  []byte
	parts atomic.Int32
}

// Part is some bytes of an object in memory. Their Slab is nil if they are not from the pool.
type Part struct {
	Data []byte
	Slab *Slab
}

// chunks is an object in memory: the concatenation of its parts.
type chunks struct {
	parts []Part
	ends  []int64
}

// Keep makes an object of parts without copying them, for a store that is InProcess.
func (s *Store) Keep(name string, parts []Part) {
	c, size := &chunks{parts: parts, ends: make([]int64, len(parts))}, int64(0)
	for i, part := range parts {
		size += int64(len(part.Data))
		c.ends[i] = size
		if part.Slab != nil {
			part.Slab.parts.Add(1)
		}
	}
	s.objects.Store(name, c)
}

// Free gives up a range of whole parts that will not be read again. Memory that is used
// again costs far less than fresh memory does. A file that this process spilled goes with its last part.
func (s *Store) Free(name string, offset, size int64) {
	if unfreed, spilled := s.unfreed.Load(name); spilled {
		left := unfreed.(*atomic.Int64).Add(-size)
		if left == 0 {
			_ = s.Remove(name) // else it goes with the folder
		}
	}
	held, found := s.objects.Load(name)
	if !found {
		return
	}
	c := held.(*chunks)
	for i := c.partAt(offset); i < len(c.parts) && c.ends[i] <= offset+size; i++ {
		if slab := c.parts[i].Slab; slab != nil && slab.parts.Add(-1) == 0 {
			s.slabs.Put(slab.Data)
			slab.Data = nil
		}
		c.parts[i] = Part{}
	}
}

func (c *chunks) partAt(offset int64) int {
	i, _ := slices.BinarySearch(c.ends, offset+1)
	return i
}

// from returns the rest of the part that an offset lies in.
func (c *chunks) from(offset int64) []byte {
	i := c.partAt(offset)
	data := c.parts[i].Data
	return data[int64(len(data))-(c.ends[i]-offset):]
}
