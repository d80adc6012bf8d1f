package runners

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net"
	"net/url"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime/graphx"
)

// connectTimeout bounds all the questions that Connect asks a cluster.
const connectTimeout = 20 * time.Second

// A submitter is one way to run a job on a cluster.
type submitter interface {
	// submit runs the job to its end, or cancels it when ctx ends.
	submit(ctx context.Context, job portableJob) error
}

// clusterRunner does what all ways of submitting have in common.
type clusterRunner struct {
	options   Options
	capacity  Capacity
	submitter submitter
}

func connectCluster(ctx context.Context, o Options) (Runner, error) {
	connect := connectFlink
	if o.Endpoint != "" {
		connect = connectEndpoint
	} else if o.Name == sparkName {
		connect = connectSpark
	}
	r := &clusterRunner{options: o}
	err := runUnlessCancelled(ctx, func() (err error) {
		r.submitter, r.capacity, err = connect(ctx, o)
		return err
	})
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (r *clusterRunner) Capacity() Capacity { return r.capacity }

func (r *clusterRunner) Run(ctx context.Context, p *beam.Pipeline, job Job) error {
	return runUnlessCancelled(ctx, func() error {
		worker, err := provideWorker(r.options, job.Staging)
		if err != nil {
			return err
		}
		defer worker.remove()
		if r.idleWorkersAreForgotten() {
			worker.env[exitWhenIdleVariable] = "1"
		}
		model, err := portableModel(ctx, p, graphx.URNEnvProcess, worker.environmentConfig())
		if err != nil {
			return err
		}
		job.Name = cmp.Or(job.Name, "skybeam")
		options := jobOptions{"job_name": job.Name, "app_name": job.Name}
		if r.options.Name == flinkName {
			rebalanceGroups(model)
			maps.Copy(options, flinkOptions(r.capacity.Workers))
		} else {
			maps.Copy(options, sparkOptions())
		}
		return r.submitter.submit(ctx, portableJob{job, model, options, worker})
	})
}

// idleWorkersAreForgotten reports whether a worker that has long had no work may exit.
// On Flink 2, which a job server may also stand before, it is waiting for a later stage.
func (r *clusterRunner) idleWorkersAreForgotten() bool {
	flink, isFlink := r.submitter.(flinkCluster)
	return isFlink && !flink.streaming
}

// slotsByHost counts a cluster's slots on each machine.
type slotsByHost map[string]int

// capacity is what a job gets that asks for that many workers, or with 0 for all
// slots. Its Workers is 0 if neither number is known.
func (s slotsByHost) capacity(workers int) Capacity {
	total, most := 0, 0
	for _, slots := range s {
		total, most = total+slots, max(most, slots)
	}
	workers = cmp.Or(workers, total)
	return Capacity{Workers: workers, SlotsPerNode: max(1, min(most, workers))}
}

// networkCause is err without the operation and address, which callers name better.
func networkCause(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return errors.New("no answer in time")
	}
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return op.Err
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		return request.Err
	}
	return err
}
