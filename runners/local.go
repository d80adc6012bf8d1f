package runners

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"sync"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/metrics"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime/exec"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime/graphx"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/direct" //nolint:staticcheck // The only runner that does not serialise elements.
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/universal/extworker"
)

// local is the capacity of a runner in this process: its number of workers.
type local int

func localCapacity(o Options) local { return local(cmp.Or(o.Workers, runtime.GOMAXPROCS(0))) }

func (workers local) Capacity() Capacity {
	return Capacity{Local: true, Workers: int(workers), SlotsPerNode: 1}
}

type directRunner struct{ local }

// Run compiles the plan itself, since direct.Execute also formats all of it for
// the log and copies the program's flags into Beam's global options.
func (directRunner) Run(ctx context.Context, p *beam.Pipeline, _ Job) error {
	return runUnlessCancelled(ctx, func() error {
		edges, _, err := p.Build()
		if err != nil {
			return plainError(err)
		}
		plan, err := direct.Compile(edges)
		if err != nil {
			return plainError(err)
		}
		bundle := metrics.SetBundleID(ctx, directName)
		err = plan.Execute(bundle, "", exec.DataContext{})
		return plainError(cmp.Or(err, plan.Down(bundle)))
	})
}

type prismRunner struct{ local }

type prismServer struct {
	jobs       jobService
	workerPool string
}

// sharedPrism serves every job of the process, on loopback: prism's server cannot
// be stopped, and it panics if a job's worker pool has gone.
var sharedPrism = sync.OnceValues(func() (prismServer, error) {
	ctx := context.Background()
	pool, err := extworker.StartLoopback(ctx, 0)
	if err != nil {
		return prismServer{}, err
	}
	client, err := prism.CreateJobServer(ctx, prism.Options{})
	return prismServer{jobService{client}, pool.EnvironmentConfig(ctx)}, err
})

func (prismRunner) Run(ctx context.Context, p *beam.Pipeline, _ Job) error {
	return runUnlessCancelled(ctx, func() error {
		mutePrism()
		server, err := sharedPrism()
		if err != nil {
			return fmt.Errorf("cannot start prism: %w", err)
		}
		model, err := portableModel(ctx, p, graphx.URNEnvExternal, server.workerPool)
		if err != nil {
			return err
		}
		// Not the job's name: prism puts it in a gRPC header, which takes only ASCII.
		return server.jobs.submit(ctx, portableJob{Job: Job{Name: prismName}, model: model})
	})
}
