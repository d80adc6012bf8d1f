// Package staging ties the launcher and the workers of one job together, through a leased folder that they all see.
package staging

import (
	"context"
	"errors"
	"sync"

	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/engine/budget"
	"github.com/skybeam-project/skybeam/internal/engine/store"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/storage/lease"
)

// Cluster is how a job may use the machines of workers that are other processes.
type Cluster struct {
	// Memory is that of one machine, where 0 means its default, and is divided among Slots.
	Memory     int64
	Slots      int
	Needs      budget.Needs
	Provenance string
}

// Area is one process's part in a job.
type Area struct {
	engine.Workspace

	dir     string
	cancel  context.CancelCauseFunc
	working sync.RWMutex // each step of the work holds it for reading
	slots   slots
	heard   heard
}

// A DoFn can carry only the name of its job's folder, so this is where it finds the rest.
var (
	areasMu sync.Mutex
	areas   = map[string]*Area{}
)

// The values that have fixed names.
const (
	clusterName = "cluster"
	// PlanName is the value in which the launcher says what the job is, and TallyName that in which the graph leaves its total.
	PlanName  = "plan"
	TallyName = "tally"
)

func newArea(ctx context.Context, dir string, grant *budget.Grant, slabs *budget.Pool, provenance string) *Area {
	a := &Area{dir: dir, heard: heard{reports: map[string]*report{}}}
	a.Context, a.cancel = context.WithCancelCause(ctx)
	a.Grant, a.Store, a.Provenance = grant, store.New(a.Context, dir, slabs), provenance
	return a
}

// HostLocal opens, in a folder that the launcher has leased, the area of a job whose workers are this process.
// The caller must Close it, which releases the grant.
func HostLocal(ctx context.Context, dir string, grant *budget.Grant, provenance string) *Area {
	a := newArea(ctx, dir, grant, grant.Slabs, provenance)
	areasMu.Lock()
	defer areasMu.Unlock()
	areas[dir] = a
	return a
}

// HostCluster is HostLocal for a job whose workers are elsewhere. Its grant is the launcher's idea of each worker's.
func HostCluster(ctx context.Context, dir string, c Cluster) (*Area, error) {
	a, err := c.newArea(ctx, dir)
	if err != nil {
		return nil, err
	}
	return a, a.Store.Put(clusterName, &c)
}

func (c *Cluster) newArea(ctx context.Context, dir string) (*Area, error) {
	resources := budget.ForSlot(0, c.Memory, max(c.Slots, 1))
	grant, err := resources.Claim(ctx, c.Needs)
	if err != nil {
		return nil, err
	}
	a := newArea(ctx, dir, grant, nil, c.Provenance)
	a.slots.most, a.slots.memory = max(c.Slots, 1), resources.Memory()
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
	// This comes before the watch, which would take a folder that is not shared for a lease that has lapsed.
	var c Cluster
	if err := store.ReadValue(context.Background(), storage.Join(dir, clusterName), &c); err != nil {
		return nil, errUnseen(dir, err)
	}
	ctx, stop := lease.Watch(storage.WithDownloads(context.Background()), dir)
	if ctx.Err() != nil {
		stop()
		return nil, context.Cause(ctx)
	}
	a, err := c.newArea(ctx, dir)
	if err != nil {
		stop()
		return nil, leaveFailure(dir, err)
	}
	budget.LimitProcess(a.slots.memory)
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
	a.working.Lock()
	defer a.working.Unlock()
	a.Release()
	areasMu.Lock()
	defer areasMu.Unlock()
	if areas[a.dir] == a {
		delete(areas, a.dir)
	}
}

// StopAt stops this process's work on the job if there is an error, which becomes the cause.
func (a *Area) StopAt(err *error) {
	if *err != nil {
		a.cancel(*err)
	}
}

// Dir returns the folder, by which DoFns name the area.
func (a *Area) Dir() string { return a.dir }

// Do is the workspace's, and also passes a failure on to the launcher.
func (a *Area) Do(f func() error) error {
	a.working.RLock()
	defer a.working.RUnlock()
	return a.passOn(a.Workspace.Do(f))
}

// PlanOf returns what the launcher put under PlanName.
func PlanOf[T any](a *Area) (*T, error) { return store.Get[T](a.Store, PlanName) }
