// Package launch is the launcher's side of any job: its runner, its staging, its progress and its commit.
package launch

import (
	"cmp"
	"context"
	"sync"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/skybeam-project/skybeam/internal/engine/budget"
	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/engine/store"
	"github.com/skybeam-project/skybeam/internal/graph"
	"github.com/skybeam-project/skybeam/internal/source/partition"
	"github.com/skybeam-project/skybeam/internal/storage/lease"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/runners"
	"github.com/skybeam-project/skybeam/schema"
)

// Launch is a job that has its staging.
type Launch struct {
	*staging.Area
	options pipelines.Options
	runner  runners.Runner
	lease   *lease.Lease

	watching sync.WaitGroup
	mu       sync.Mutex
	stages   []Stage
}

// Job is what a launch must know of its job.
type Job struct {
	// Output is where the result goes, or "" for standard output.
	Output     string
	Provenance string
	Needs      budget.Needs
	// Regions is the memory that the inputs' regions hold.
	Regions int64
	Stages  []Stage
	// Within, if set, is a job of this process that lends this one its memory.
	Within *Launch
}

// Reading returns a job that reads some catalogues.
func Reading(catalogs partition.Catalogs, output, provenance string, stages ...Stage) Job {
	job := Job{Output: output, Provenance: provenance, Needs: catalogs.Needs(), Stages: stages}
	for _, c := range catalogs {
		job.Regions += c.Region.Bytes()
	}
	return job
}

// Start waits for a local job's memory, and leases a staging folder. The caller must Close the launch.
func Start(ctx context.Context, options pipelines.Options, runner runners.Runner, job Job) (*Launch, error) {
	held, err := Lease(ctx, options, job.Output)
	if err != nil {
		return nil, err
	}
	area, err := host(ctx, held.Dir(), options, runner.Capacity(), job)
	if err != nil {
		_ = held.Release()
		return nil, err
	}
	area.Slabs.Charge(job.Regions)
	l := &Launch{Area: area, options: options, runner: runner, lease: held, stages: job.Stages}
	l.watching.Go(l.watch)
	return l, nil
}

func host(ctx context.Context, dir string, options pipelines.Options, capacity runners.Capacity, job Job) (_ *staging.Area, err error) {
	if !capacity.Local || staging.IsAsIfRemote(ctx) {
		cluster := staging.Cluster{Memory: options.Memory, Slots: capacity.SlotsPerNode, Needs: job.Needs, Provenance: job.Provenance}
		cluster.Needs.Pool = 0 // a worker has no other job
		if job.Within != nil {
			cluster.Memory = cmp.Or(cluster.Memory, budget.DefaultMemory()) / 3
		}
		return staging.HostCluster(ctx, dir, cluster)
	}
	job.Needs.Lanes = capacity.Workers
	var grant *budget.Grant
	if job.Within != nil {
		grant, err = job.Within.Lend(job.Needs)
	} else {
		grant, err = Claim(ctx, options, job.Needs)
	}
	if err != nil {
		return nil, err
	}
	return staging.HostLocal(ctx, dir, grant, job.Provenance), nil
}

// Run builds the graph of a plan and runs it. It returns the total of the tallies that build returns.
func (l *Launch) Run(name string, plan any, build func(s beam.Scope, dir string) (tallies []beam.PCollection)) (*schema.Tally, error) {
	if err := l.Store.Put(staging.PlanName, plan); err != nil {
		return nil, err
	}
	pipeline, root := beam.NewPipelineWithRoot()
	s := root.Scope(name)
	graph.Sum(s, l.Dir(), build(s, l.Dir())...)
	err := l.runner.Run(l.Context, pipeline, runners.Job{Name: "skybeam-" + name, Staging: l.Dir(), Submitted: l.options.Submitted})
	if err != nil {
		l.CheckFailure()
	}
	// The area's cause is the worker's own error, as it was before the runner wrapped it.
	if err = cmp.Or(l.Err(), err); err != nil {
		return nil, err
	}
	return store.Take[schema.Tally](l.Store, staging.TallyName)
}

// Close stops the job's work and removes its staging.
func (l *Launch) Close() {
	l.Area.Close()
	l.watching.Wait()
	_ = l.lease.Release() // what is left is cleared by a later job, once the lease has lapsed
}
