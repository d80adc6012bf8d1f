package budget

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
)

// Cache bounds the memory of values that can be made again. When it is full it drops one that has not
// been used since it was last passed over, so that using a value takes no lock.
type Cache struct {
	mu                    sync.Mutex
	usable, claimed, held int64
	entries               []*entry
	hand                  int
	loads                 chan struct{}
}

// entry is what the cache knows of a Cached of any type.
type entry struct {
	used  atomic.Bool
	bytes int64 // 0 while it is not in the cache
	owner any
	drop  func()
}

// Cached is a place for a value that its Cache may drop at any time. The zero value is empty.
type Cached[T any] struct {
	value   atomic.Pointer[T]
	loading sync.Mutex
	entry
}

// Get returns the value, which is only to be read, or nil.
func (c *Cached[T]) Get() *T {
	if !c.used.Load() { // a store would take the line from the other cores' caches
		c.used.Store(true)
	}
	return c.value.Load()
}

// Update replaces the value, which may be nil, with what load returns for it, and returns that. One goroutine at a time does so.
func (c *Cached[T]) Update(ctx context.Context, cache *Cache, owner any, load func(old *T) (value *T, bytes int64, err error)) (*T, error) {
	c.loading.Lock()
	defer c.loading.Unlock()
	select {
	case cache.loads <- struct{}{}:
		defer func() { <-cache.loads }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	value, bytes, err := load(c.value.Load())
	if err != nil {
		return nil, err
	}
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if c.bytes == 0 {
		c.owner, c.drop, cache.entries = owner, func() { c.value.Store(nil) }, append(cache.entries, &c.entry)
	}
	bytes = max(bytes, 1)
	cache.held, c.bytes = cache.held+bytes-c.bytes, bytes
	c.value.Store(value)
	c.used.Store(true)
	cache.trim()
	return value, nil
}

// mostLoads is how many values are made at once. Of the Largest size, they fill what trim leaves free.
const mostLoads = 8

// Largest returns the most bytes that one value should have.
func (c *Cache) Largest() int64 { return c.usable / 4 / mostLoads }

// Held returns the bytes of all the values.
func (c *Cache) Held() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.held
}

// Forget drops the values of an owner.
func (c *Cache) Forget(owner any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries = slices.DeleteFunc(c.entries, func(e *entry) bool {
		if e.owner == owner {
			c.release(e)
		}
		return e.bytes == 0
	})
}

// makeWay records that so many more bytes are claimed.
func (c *Cache) makeWay(bytes int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.claimed += bytes
	c.trim()
}

// trim leaves a quarter of the memory free, so that small requests can come and go without dropping anything.
func (c *Cache) trim() {
	for c.held > c.usable-max(c.claimed, c.usable/4) && len(c.entries) > 0 {
		c.hand = (c.hand + 1) % len(c.entries)
		e, last := c.entries[c.hand], len(c.entries)-1
		if wasUsed := e.used.Swap(false); !wasUsed {
			c.release(e)
			c.entries[c.hand], c.entries[last] = c.entries[last], nil
			c.entries = c.entries[:last]
		}
	}
}

func (c *Cache) release(e *entry) {
	e.drop()
	c.held, e.bytes = c.held-e.bytes, 0
}
