// Package launch is the launcher's side of any job: its runner, its staging, its progress and its commit.
package launch

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/source"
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
	// Inputs are the catalogues that it reads. Without any, Reader is the memory that reading holds in each lane.
	Inputs []*source.Catalog
	Reader int64
	// Reserve is the most that a lane may need to borrow.
	Reserve int64
	Stages  []Stage
}

// Start leases a staging folder. The caller must Close the launch.
func Start(ctx context.Context, options pipelines.Options, runner runners.Runner, job Job) (*Launch, error) {
	held, err := Lease(ctx, options, job.Output)
	if err != nil {
		return nil, err
	}
	var burden string
	var regions int64
	for _, c := range job.Inputs {
		regions += c.Region.Bytes()
		if c.ReaderMemory >= job.Reader {
			job.Reader, burden = c.ReaderMemory, c.Burden
		}
	}
	capacity := runner.Capacity()
	config := staging.Config{Local: capacity.Local, Memory: options.Memory, Slots: capacity.SlotsPerNode, Reader: job.Reader, Reserve: job.Reserve, Provenance: job.Provenance}
	if capacity.Local {
		config.Cores = capacity.Workers
	}
	area, err := staging.Host(ctx, held.Dir(), config)
	if refusal, ok := errors.AsType[*staging.ReaderError](err); ok {
		slots := int64(max(config.Slots, 1)) // which share the flag's budget
		refusal.Given, refusal.Enough, refusal.Burden = refusal.Given*slots, refusal.Enough*slots, burden
	}
	if err != nil {
		_ = held.Release()
		return nil, err
	}
	area.Memory.Charge(regions)
	l := &Launch{Area: area, options: options, runner: runner, lease: held, stages: job.Stages}
	l.watching.Go(l.watch)
	return l, nil
}

// Run builds a graph and runs it. The graph must end in transforms.Sum, whose total is returned.
func (l *Launch) Run(name string, build func(beam.Scope)) (*schema.Tally, error) {
	pipeline, root := beam.NewPipelineWithRoot()
	build(root.Scope(name))
	err := l.runner.Run(l.Context(), pipeline, runners.Job{Name: "skybeam-" + name, Staging: l.Dir(), Submitted: l.options.Submitted})
	if err != nil {
		l.CheckFailure()
	}
	// The area's cause is the worker's own error, as it was before the runner wrapped it.
	if err = cmp.Or(l.Err(), err); err != nil {
		return nil, err
	}
	return staging.Take[schema.Tally](l.Area, staging.ReportName)
}

// Close stops the job's work and removes its staging.
func (l *Launch) Close() {
	l.Area.Close()
	l.watching.Wait()
	_ = l.lease.Release() // what is left is cleared by a later job, once the lease has lapsed
}
