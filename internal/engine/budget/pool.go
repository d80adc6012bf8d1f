package budget

import "sync"

const (
	maxSlab = 1 << 20
	minSlab = 4 << 10
	// Slabs are cut from regions, which soon grow large enough for huge pages.
	regionSlabs = 32
)

// Pool is a limited supply of memory, in slabs of one size.
type Pool struct {
	size int

	mu    sync.Mutex
	left  int64
	free  [][]byte
	fresh []byte
	cut   int // slabs so far
}

// NewPool returns a pool that gives out about limit bytes at most.
func NewPool(limit int64) *Pool {
	return &Pool{left: limit, size: slabSize(limit)}
}

func slabSize(limit int64) int { return int(min(max(limit/64, minSlab), maxSlab)) &^ (minSlab - 1) }

// SlabSize returns the size of the usual slab.
func (p *Pool) SlabSize() int { return p.size }

// Get returns an empty slab with room for at least n bytes, or nil if the limit is reached.
func (p *Pool) Get(n int) []byte { return p.get(n, false) }

// Overdraw is Get for a caller that cannot go on without the memory, and holds no other.
func (p *Pool) Overdraw(n int) []byte { return p.get(n, true) }

func (p *Pool) get(n int, overdraw bool) (slab []byte) {
	n = max(n, p.size)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.left < int64(n) && !overdraw {
		return nil
	}
	p.left -= int64(n)
	switch {
	case n > p.size:
		return make([]byte, 0, n)
	case len(p.free) > 0:
		slab, p.free = p.free[len(p.free)-1], p.free[:len(p.free)-1]
		return slab[:0]
	case len(p.fresh) == 0:
		p.fresh = Large(p.size * int(min(max(p.left/int64(p.size), 0)+1, int64(3*p.cut+1), regionSlabs)))
	}
	slab, p.fresh, p.cut = p.fresh[:0:p.size], p.fresh[p.size:], p.cut+1
	return slab
}

// Put takes slabs back.
func (p *Pool) Put(slabs ...[]byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, slab := range slabs {
		p.left += int64(cap(slab))
		if cap(slab) == p.size {
			p.free = append(p.free, slab)
		}
	}
}

// Charge counts memory that is held elsewhere against the limit, and returns what is left.
func (p *Pool) Charge(bytes int64) (left int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.left -= bytes
	return p.left
}
