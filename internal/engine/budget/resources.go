package budget

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
)

// Resources is the workers and the memory of a process, and is made by NewResources. Its jobs and requests each
// claim a part of the memory, and wait until that is free. They take turns with the workers, a task at a time.
type Resources struct {
	// Cache may use the memory that is not claimed.
	Cache *Cache

	workers, slots int
	memory         int64
	usable         int64 // of the memory, by claims
	turns          chan struct{}
	unclaimed      *semaphore.Weighted
	requests       *semaphore.Weighted
	small          atomic.Int32
}

// NewResources returns so many workers, by default the machine's cores, and so many bytes, by default DefaultMemory.
func NewResources(workers int, memory int64) *Resources { return ForSlot(workers, memory, 1) }

// ForSlot returns the resources of one of the slots that a cluster has on a machine. It has
// turns for them all, since a cluster may give one process any number of those slots.
func ForSlot(workers int, memory int64, slots int) *Resources {
	r := &Resources{
		workers: max(cmp.Or(max(workers, 0), runtime.GOMAXPROCS(0))/slots, 1), slots: slots,
		memory: max(cmp.Or(max(memory, 0), DefaultMemory())/int64(slots), leastMemory),
	}
	r.Cache = &Cache{usable: usable(r.memory), loads: make(chan struct{}, mostLoads)}
	return r.Part(1)
}

// Part returns resources that have a share of the memory, and turns of their own, so that work of one kind never waits
// for work of another. The parts have one Cache. Their shares must add up to at most 1, and r itself must then be left idle.
func (r *Resources) Part(share float64) *Resources {
	p := &Resources{Cache: r.Cache, workers: r.workers, slots: r.slots, memory: r.memory, usable: int64(share * float64(r.Cache.usable))}
	p.turns, p.unclaimed = make(chan struct{}, p.workers*p.slots), semaphore.NewWeighted(p.usable)
	p.requests = semaphore.NewWeighted(int64(p.workers))
	return p
}

// leastMemory leaves each lane and each window some bytes, whatever was asked for.
const leastMemory = 64 << 10

// Default returns the resources of whatever is given none.
var Default = sync.OnceValue(func() *Resources { return NewResources(0, 0) })

// Workers returns how many tasks are worked on at once.
func (r *Resources) Workers() int { return r.workers }

// Memory returns the budget, in bytes.
func (r *Resources) Memory() int64 { return r.memory }

func (r *Resources) lanesFor(n *Needs) int { return min(cmp.Or(n.Lanes, r.workers), r.workers) }

// Claim waits, behind those who came first, until there is memory for the needs. The caller must Release the grant.
func (r *Resources) Claim(ctx context.Context, n Needs) (*Grant, error) {
	ample := n
	ample.Reserve = 2 * min(n.Reserve, r.usable) // it may come from an estimate of the rows, and to lack it is to fail
	bytes := ample.wanted(r.lanesFor(&n), r.usable)
	if bytes < r.usable {
		n = ample
	}
	g, err := r.newGrant(n, bytes, r.memory)
	if err != nil {
		return nil, err
	}
	if r.unclaimed.Acquire(ctx, bytes) != nil {
		return nil, context.Cause(ctx)
	}
	r.Cache.makeWay(bytes)
	g.IsAll = bytes == r.usable
	g.release = sync.OnceFunc(func() {
		r.Cache.makeWay(-bytes)
		r.unclaimed.Release(bytes)
	})
	return g, nil
}

// Admit runs a request once fewer are running than there are workers. Any more would only
// wait for their turns, and their claims would meanwhile empty the cache.
func (r *Resources) Admit(ctx context.Context, request func() error) error {
	if r.requests.Acquire(ctx, 1) != nil {
		return context.Cause(ctx)
	}
	defer r.requests.Release(1)
	return request()
}

// SmallBytes is the most that a request may hold without a claim.
const SmallBytes = 256 << 10

// BeginSmall reports whether a request of up to SmallBytes may go ahead with neither a claim nor a turn, as a few at a time may.
// The caller must call EndSmall in either case.
func (r *Resources) BeginSmall() bool {
	const mostSmall = 32
	return r.small.Add(1) <= mostSmall
}

// EndSmall follows BeginSmall.
func (r *Resources) EndSmall() { r.small.Add(-1) }

func (r *Resources) newGrant(n Needs, bytes, total int64) (*Grant, error) {
	b, fits := n.divide(bytes, total, r.lanesFor(&n))
	if !fits {
		return nil, n.errReader(total, int64(r.slots))
	}
	slabs := NewPool(b.Pool)
	if n.Pool > 0 && n.Pool < b.Pool {
		slabs.size = slabSize(max(n.Pool, 4<<20)) // clearing a large slab would be much of a small request's time
	}
	return &Grant{Budget: b, Slabs: slabs, resources: r, needs: n, bytes: bytes, turns: make(chan struct{}, b.Lanes*r.slots)}, nil
}
