package staging

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"
	"github.com/pbnjay/memory"
)

// GuaranteedMemory is the least budget that a job is sure to stay within.
// Smaller ones work, but the program itself may be a large part of them.
const GuaranteedMemory = 512 << 20

// DefaultMemory is half of what the machine or its container has.
func DefaultMemory() int64 {
	total := memory.TotalMemory()
	if limit, err := memlimit.FromCgroup(); err == nil {
		total = min(total, limit)
	}
	return max(int64(total/2), 64<<20)
}

// LimitProcess makes the garbage collector hold this whole process to a budget.
func LimitProcess(total int64) { debug.SetMemoryLimit(max(total, GuaranteedMemory) - programMemory) }

// Budget divides a process's memory. What it leaves over is for the program
// itself, for Beam, and for garbage that awaits collection.
type Budget struct {
	Lanes int   // how many elements are worked on at once
	Lane  int64 // the working memory of each
	Pool  int64 // for rows that wait: packs, and pieces of the output
	// Reserve is for one lane at a time to borrow, for work that cannot be cut smaller.
	Reserve int64
}

// Spare returns what a lane may hold beside its usual buffers.
func (b Budget) Spare() int64 { return b.Lane / 2 }

// MostToBorrow returns what a lane may hold beside them while it has the reserve.
func (b Budget) MostToBorrow() int64 { return b.Spare() + b.Reserve }

const (
	programMemory = 48 << 20
	// laneMemory is what a lane needs beside its reader.
	laneMemory = 24 << 20
)

func usable(total int64) int64 { return max(total*85/100-programMemory, total/2) }

// ReaderError says that even one lane's reader does not fit the budget.
type ReaderError struct {
	Given, Enough int64
	// Burden is what cannot be read in smaller parts, if the cause is not the number of columns.
	Burden string
}

func (e *ReaderError) Error() string {
	what, instead := "reading this many columns at once", "choose fewer"
	if e.Burden != "" {
		what, instead = e.Burden+"; reading it", "leave the column out"
	}
	return fmt.Sprintf("%s takes more than --memory %s; pass --memory %dMiB, or %s with --columns1 and --columns2", what, humanize.IBytes(uint64(e.Given)), e.Enough>>20, instead)
}

// divide plans for up to cores lanes, each with a reader that holds the given bytes.
func divide(total int64, cores int, reader int64) (Budget, error) {
	need, room := reader+laneMemory, usable(max(total, GuaranteedMemory))
	if need > room {
		return Budget{}, &ReaderError{Given: total, Enough: need*3/2 + programMemory}
	}
	lanes := max(min(int64(cores), room*7/10/need), 1)
	have := usable(total)
	working := max(have*4/10, min(lanes*need, have*9/10))
	return Budget{Lanes: int(lanes), Lane: working / lanes, Pool: have - working}, nil
}

// budget returns that of one of a machine's slots.
func (c Config) budget() (Budget, error) {
	slots := max(c.Slots, 1)
	total := c.Memory / int64(slots)
	b, err := divide(total, max(cmp.Or(c.Cores, runtime.GOMAXPROCS(0))/slots, 1), c.Reader)
	b.Reserve = min(c.Reserve, b.Pool*3/4)
	b.Pool -= b.Reserve
	if total < GuaranteedMemory { // such a budget is no bound, so it is no reason to refuse a job
		b.Reserve = max(b.Reserve, min(c.Reserve, usable(GuaranteedMemory)*4/10))
	}
	return b, err
}
