// Package staging is what the launcher and the workers of one job share: a
// folder of named objects and, where they are one process, its memory.
package staging

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/skybeam-project/skybeam/internal/engine/slab"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/storage/lease"
)

// Config is how a job may use the machines that run it.
type Config struct {
	// Local says that the workers are the launcher's process, so that objects may stay in memory.
	Local bool
	// Memory and Cores are those of one machine, where 0 means its default, and are divided among Slots.
	Memory       int64
	Cores, Slots int
	// Reader is the memory that reading the input holds, in each lane.
	Reader int64
	// Reserve is the most that a lane may need to borrow. It is taken from the pool, as far as that can spare it.
	Reserve int64
	// Provenance is recorded in the outputs.
	Provenance string
}

// Area is one process's view of a job's staging. Its Budget is that of one slot.
type Area struct {
	Budget
	Memory     *slab.Pool
	Provenance string

	config Config
	total  int64 // the memory of one slot
	dir    string
	local  bool
	ctx    context.Context
	cancel context.CancelCauseFunc
	turns  chan struct{}

	borrowing sync.Mutex
	slots     slots

	id       string // makes this process's names unique
	names    atomic.Int64
	objects  sync.Map // name -> *chunks
	values   sync.Map // name -> func() (any, error)
	progress progress
}

var (
	areasMu sync.Mutex
	areas   = map[string]*Area{}
)

const configName = "config"

func newArea(ctx context.Context, dir string, c Config) (*Area, error) {
	if c.Memory == 0 {
		c.Memory = DefaultMemory()
	}
	slots := max(c.Slots, 1)
	budget, err := c.budget()
	if err != nil {
		return nil, err
	}
	a := &Area{
		Budget: budget, config: c, Provenance: c.Provenance, Memory: slab.NewPool(budget.Pool), total: c.Memory / int64(slots), dir: dir, local: c.Local,
		turns: make(chan struct{}, budget.Lanes*slots), id: strings.ToLower(rand.Text()[:10]),
	}
	a.ctx, a.cancel = context.WithCancelCause(ctx)
	return a, nil
}

// Host opens a job's area in the launcher, in a folder that it has leased. The caller must Close it.
func Host(ctx context.Context, dir string, c Config) (*Area, error) {
	a, err := newArea(ctx, dir, c)
	if err != nil {
		return nil, err
	}
	if err := a.Put(configName, &c); err != nil {
		return nil, err
	}
	if c.Local {
		areasMu.Lock()
		defer areasMu.Unlock()
		areas[dir] = a
	}
	return a, nil
}

// Join returns the area in dir for a DoFn: the launcher's own, or else one that
// lasts as long as the launcher's lease.
func Join(dir string) (*Area, error) {
	areasMu.Lock()
	defer areasMu.Unlock()
	if a, ok := areas[dir]; ok {
		return a, a.Err()
	}
	ctx, stop := lease.Watch(context.Background(), dir)
	var c Config
	if err := readValue(ctx, storage.Join(dir, configName), &c); err != nil {
		stop()
		return nil, errUnseen(dir, err)
	}
	a, err := newArea(ctx, dir, c)
	if err != nil {
		stop()
		return nil, leaveFailure(dir, err)
	}
	LimitProcess(a.total)
	areas[dir] = a
	go func() {
		a.publishProgress()
		a.Close()
		stop()
	}()
	return a, nil
}

// Close stops this process's work on the job, and waits until no lane can still be writing.
func (a *Area) Close() {
	a.cancel(errors.New("the job has ended"))
	for range cap(a.turns) {
		a.turns <- struct{}{}
	}
	areasMu.Lock()
	defer areasMu.Unlock()
	if areas[a.dir] == a {
		delete(areas, a.dir)
	}
}

// Dir returns the folder, by which DoFns name the area.
func (a *Area) Dir() string { return a.dir }

// Local reports whether the workers are the launcher's process.
func (a *Area) Local() bool { return a.local }

// Context is cancelled when the job fails, is interrupted or has ended.
func (a *Area) Context() context.Context { return a.ctx }

// Err returns why the job must stop, or nil.
func (a *Area) Err() error { return context.Cause(a.ctx) }

// Work runs f when one of the process's lanes is free, and reports its failure to the launcher.
func (a *Area) Work(f func() error) (err error) {
	select {
	case a.turns <- struct{}{}:
		defer func() { <-a.turns }()
	case <-a.ctx.Done():
	}
	if err := a.Err(); err != nil {
		return err
	}
	defer a.report(&err)
	return f()
}
