package parquet

import (
	"math/bits"
	"sync"
)

// buffer is memory for one page. The one that was given back last is used next, while it is still in the processor's cache.
type buffer struct{ data []byte }

const (
	// slack lets a decoder read a little past the end of its data.
	slack = 64
	// Each power of two has four sizes of buffer, up to mostPooled.
	leastPooled, mostPooled = 4 << 10, 16 << 20
)

var buffers [4 * 32]sync.Pool

// sizeClass returns the least size of buffer that holds n bytes, and its pool.
func sizeClass(n int) (size int, pool *sync.Pool) {
	shift := bits.Len(uint(max(n, leastPooled)-1)) - 3
	quarters := (max(n, leastPooled)-1)>>shift + 1
	return quarters << shift, &buffers[4*shift+quarters-5]
}

func newBuffer(n int) *buffer {
	if n+slack > mostPooled {
		return &buffer{make([]byte, n, n+slack)}
	}
	size, pool := sizeClass(n + slack)
	b, found := pool.Get().(*buffer)
	if !found {
		b = &buffer{make([]byte, size)}
	}
	b.data = b.data[:n]
	return b
}

// held is the buffers that one page's values are in.
type held []*buffer

func (h *held) add(n int) []byte {
	*h = append(*h, newBuffer(n))
	return (*h)[len(*h)-1].data
}

func (h *held) release() {
	for _, b := range *h {
		if cap(b.data) <= mostPooled {
			_, pool := sizeClass(cap(b.data))
			pool.Put(b)
		}
	}
	clear(*h)
	*h = (*h)[:0]
}
