// Package budget divides a process's workers and memory among its jobs and requests.
package budget

import (
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"
	"github.com/pbnjay/memory"

	"github.com/skybeam-project/skybeam/schema/option"
)

// GuaranteedMemory is the least budget that a process is sure to stay within.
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

// Budget divides the memory of one job or request.
type Budget struct {
	Lanes int   // how many tasks are worked on at once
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

// usable leaves out what the program itself takes, and garbage that awaits collection.
func usable(total int64) int64 { return max(total*85/100-programMemory, total/2) }

// Needs is what a job or a request knows beforehand of the memory that it will use.
type Needs struct {
	// Lanes is the most that it can keep busy, or 0 for as many as there are workers.
	Lanes int
	// Reader is what reading the input holds in each lane. Burden, if set, names what makes that large.
	Reader int64
	Burden string
	// Reserve is the most that a lane may need to borrow. It is taken from the pool, as far as that can spare it.
	Reserve int64
	// Pool is the most that it can make use of for rows that wait, or 0 for all there is.
	Pool int64
}

func (n *Needs) lane() int64 { return n.Reader + laneMemory }

// wanted returns the usable memory that would meet the needs, or most if that is less.
func (n *Needs) wanted(lanes int, most int64) int64 {
	if n.Pool == 0 || max(n.Pool, n.Reserve) >= most {
		return most
	}
	return min(max(int64(lanes)*n.lane()*10/4, (n.Pool+n.Reserve*4/3)*10/6), most)
}

// divide plans for up to so many lanes, in have bytes of the usable memory of a process that has total in all.
func (n *Needs) divide(have, total int64, lanes int) (b Budget, fits bool) {
	room := have
	if total < GuaranteedMemory { // such a budget is no bound, so it is no reason to refuse a job
		room = max(have, usable(GuaranteedMemory))
	}
	b.Lanes = int(max(min(int64(lanes), room*7/10/n.lane()), 1))
	working := max(have*4/10, min(int64(b.Lanes)*n.lane(), have*9/10))
	b.Lane, b.Reserve = working/int64(b.Lanes), min(n.Reserve, (have-working)*3/4)
	b.Pool = have - working - b.Reserve
	if total < GuaranteedMemory {
		b.Reserve = max(b.Reserve, min(n.Reserve, room*4/10))
	}
	return b, n.lane() <= room
}

// errReader says that even one lane's reader does not fit the memory of one of a machine's slots.
func (n *Needs) errReader(total, slots int64) error {
	what, instead := "reading this many columns at once", "choose fewer"
	if n.Burden != "" {
		what, instead = n.Burden+"; reading it", "leave the column out"
	}
	return option.Errorf("%s takes more than %s; pass %s, or %s with %s and %s", what, option.Memory.As(humanize.IBytes(uint64(total*slots))),
		memoryOption((n.lane()*3/2+programMemory)*slots), instead, option.Columns.Of(1), option.Columns.Of(2))
}

func memoryOption(bytes int64) option.Mention { return option.Memory.As(fmt.Sprint(bytes>>20, "MiB")) }

// ErrShort is among the causes of an error that more memory would cure.
var ErrShort = errors.New("there is not enough memory")

type shortError struct{ error }

func (e shortError) Unwrap() error { return e.error }

func (shortError) Is(target error) bool { return target == ErrShort }
