// Package runners runs a Beam pipeline in this process (direct, prism) or on a
// cluster (Flink, Spark), where the program's own binary serves as the worker.
//
// A program calls [ServeIfWorker] first in main, then [Connect], then
// [Runner.Run] any number of times.
package runners

import (
	"context"
	"errors"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/skybeam-project/skybeam/schema/option"
)

// A Runner runs pipelines. It is safe for concurrent use.
type Runner interface {
	// Capacity says what a job may plan for.
	Capacity() Capacity
	// Run blocks until the job ends, and returns nil only if it finished.
	// Cancelling ctx cancels the job, waits briefly for it to stop, and returns
	// context.Cause(ctx). Any other error is one line.
	Run(ctx context.Context, p *beam.Pipeline, job Job) error
}

// Capacity describes the workers that a Runner gives a job.
type Capacity struct {
	// Local is true where DoFns run in this process.
	Local bool
	// Workers is the job's parallelism.
	Workers int
	// SlotsPerNode is how many of the job's slots may share one machine's cores
	// and memory. It is 1 if Local.
	SlotsPerNode int
}

// Job is what a Runner needs to know of a job besides its pipeline.
type Job struct {
	// Name appears in the cluster's job list.
	Name string
	// Staging is the job's own, existing folder: an absolute path or a URL.
	Staging string
	// Submitted, unless nil, is called when a cluster has accepted the job, with
	// the address of its web page ("" if it names none). On Flink each retry is a
	// new job, and a new call.
	Submitted func(webAddress string)
}

func (j Job) announce(webAddress string) {
	if j.Submitted != nil {
		j.Submitted(webAddress)
	}
}

// cancelTimeout bounds the wait for a cancelled job to stop.
const cancelTimeout = 20 * time.Second

var errCancelledElsewhere = errors.New("the job was cancelled on the cluster")

// Connect returns the Runner that o describes, having checked that its cluster,
// if it has one, answers.
func Connect(ctx context.Context, o Options) (Runner, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	initBeam()
	switch o.Name {
	case prismName:
		return prismRunner{localCapacity(o)}, nil
	case flinkName, sparkName:
		return connectCluster(ctx, o)
	default:
		return directRunner{localCapacity(o)}, nil
	}
}

// runUnlessCancelled gives run the cancellation contract of [Runner.Run]: a
// cancelled job may have seen truncated input, so it never counts as finished.
func runUnlessCancelled(ctx context.Context, run func() error) error {
	var err error
	if ctx.Err() == nil {
		err = run()
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return option.Flags.Wrap(err) // the fields of Options are the command's flags
}

// outlive returns a context that ends cancelTimeout after ctx does, for the
// calls that stop a job and must therefore survive its cancellation.
func outlive(ctx context.Context) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(cancelTimeout, cancel) })
	return longer, func() { stop(); cancel() }
}
