package budget

import (
	"context"
	"sync"

	"github.com/skybeam-project/skybeam/schema/option"
)

// Grant is the part of a process's Resources that one job or request has claimed.
type Grant struct {
	Budget
	// Slabs hands out the Pool.
	Slabs *Pool
	// IsAll says that no larger grant can be had.
	IsAll bool

	resources *Resources
	needs     Needs
	bytes     int64
	turns     chan struct{}
	borrowing sync.Mutex
	release   func()
}

// Release gives the memory back. It may be called more than once.
func (g *Grant) Release() {
	if g.release != nil {
		g.release()
	}
}

// Lend returns a grant for a smaller job, to run while this one's lanes are idle and its rows wait. It never blocks.
func (g *Grant) Lend(n Needs) (*Grant, error) {
	bytes := max(g.bytes/3, min(n.lane(), g.bytes))
	return g.resources.newGrant(n, bytes, min(g.resources.memory/3, GuaranteedMemory-1))
}

// Work runs f once one of the grant's lanes and one of the process's workers are free.
func (g *Grant) Work(ctx context.Context, f func() error) error {
	for _, turns := range []chan struct{}{g.turns, g.resources.turns} {
		select {
		case turns <- struct{}{}:
			defer func() { <-turns }()
		case <-ctx.Done():
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	return f()
}

// Hold runs work, which cannot be cut smaller and holds so many bytes. If they are more than a lane
// can spare, it waits for the reserve, and calls free afterwards to drop what work has kept.
// If they are too many even so, it returns tooLarge, with a budget that is enough.
func (g *Grant) Hold(ctx context.Context, bytes int64, work func() error, free func(), tooLarge error) error {
	if bytes <= g.Spare() {
		return work()
	}
	if bytes > g.MostToBorrow() {
		return shortError{option.Errorf("%w, or pass %s", tooLarge, memoryOption(g.memoryToBorrow(bytes)))}
	}
	g.borrowing.Lock()
	defer g.borrowing.Unlock()
	defer free()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return work()
}

// memoryToBorrow returns a budget for a machine, in whole steps of 64 MiB, under which a lane could borrow so many bytes.
func (g *Grant) memoryToBorrow(bytes int64) int64 {
	const step = 64 << 20
	n, r := g.needs, g.resources
	n.Reserve = max(n.Reserve, bytes)
	for memory := max(bytes, GuaranteedMemory) / step * step; ; memory += max(memory/step/16, 1) * step {
		// The lane's spare memory is left for the other rows of what will then be a larger block.
		total := memory / int64(r.slots)
		if b, fits := n.divide(usable(total), total, r.lanesFor(&n)); fits && b.Reserve >= bytes {
			return memory
		}
	}
}
