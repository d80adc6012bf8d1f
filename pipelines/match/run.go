package match

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/skybeam-project/skybeam/internal/catalog"
	"github.com/skybeam-project/skybeam/internal/output"
	"github.com/skybeam-project/skybeam/internal/xmatch"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/pipelines/internal/launch"
	"github.com/skybeam-project/skybeam/runners"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/transforms"
)

// build adds the cross-match to s. It is the same graph on every runner.
func build(s beam.Scope, dir string, plan *xmatch.Plan) {
	first, end := plan.Splits(plan.Surveyed())
	_, all := plan.Splits(1)

	blocksReady, surveyed := transforms.Survey(s, dir, transforms.Tasks(s, first, end))
	splits := transforms.Tasks(s, 0, all, blocksReady)
	packs, partitioned := transforms.Partition(s, dir, splits) // KV<BlockKey, Pack>
	groups := transforms.GroupBlocks(s, dir, packs)            // BlockGroup
	matched := transforms.Match(s, dir, groups)
	transforms.Sum(s, dir, surveyed, partitioned, matched)
}

// Run does a cross-match. Its output appears whole, or not at all.
func Run(ctx context.Context, job Job) (Result, error) {
	start := time.Now()
	format, err := job.complete()
	if err != nil {
		return Result{}, pipelines.Usage(err)
	}
	plan := &xmatch.Plan{Radius: job.Radius, Find: job.Find, Format: format, BlockRows: job.BlockRows}
	specs, err := job.findFiles(ctx)
	if err != nil {
		return Result{}, err
	}
	out, err := launch.NewOutput(ctx, job.Output, job.Options, launch.Recipe{
		Inputs:  slices.Concat(specs[0].Files, specs[1].Files),
		Options: []any{"match", job.A, job.B, job.Radius, job.Find},
	})
	if err != nil || out.Unchanged {
		return Result{Skipped: err == nil}, err
	}
	runner, err := runners.Connect(ctx, job.Runner)
	if err != nil {
		return Result{}, err
	}
	release, err := launch.CopyStreams(ctx, job.Options, job.Output, runner.Capacity().Local, specs[:])
	defer release()
	if err != nil {
		return Result{}, err
	}
	plan.Workers = runner.Capacity().Workers
	for i, spec := range specs {
		if plan.Catalogs[i], err = catalog.Open(ctx, spec, plan.Workers); err != nil {
			return Result{}, err
		}
	}
	report, err := job.execute(ctx, runner, plan, out)
	if err != nil {
		return Result{}, err
	}
	result := resultOf(plan, report)
	result.Seconds = time.Since(start).Seconds()
	return result, nil
}

func (j *Job) findFiles(ctx context.Context) (specs [2]catalog.Spec, err error) {
	for i, in := range []pipelines.Input{j.A, j.B} {
		specs[i] = catalog.Spec{Input: in, Number: i + 1}
		if err := specs[i].FindFiles(ctx); err != nil {
			return specs, err
		}
	}
	return specs, nil
}

func (j *Job) execute(ctx context.Context, runner runners.Runner, plan *xmatch.Plan, out *launch.Output) (*schema.Report, error) {
	a, b := plan.Catalogs[0], plan.Catalogs[1]
	l, err := launch.Start(ctx, j.Options, runner, launch.Job{
		Output: j.Output, Reader: max(a.ReaderMemory, b.ReaderMemory),
		Stages: []launch.Stage{
			{Name: xmatch.Surveying, Total: min(a.Rows, b.Rows), Weight: 0.1},
			{Name: xmatch.Partitioning, Total: a.Rows + b.Rows, Weight: 0.45},
			{Name: xmatch.Matching, Total: xmatch.MatchingTotal, Weight: 0.35},
		},
	})
	if err != nil {
		return nil, err
	}
	defer l.Close()
	plan.Budget = l.Budget
	if err := plan.Share(l.Area); err != nil {
		return nil, err
	}
	report, err := l.Run("match", func(s beam.Scope) { build(s, l.Dir(), plan) })
	if err != nil {
		return nil, err
	}
	if read, all := report.Counts[xmatch.SplitsRead], int64(len(a.Splits)+len(b.Splits)); read != all {
		return nil, fmt.Errorf("the runner says that the job has finished, but %d of its %d splits were read", read, all)
	}
	columns, err := xmatch.ColumnsOf(l.Area, plan)
	if err != nil {
		return nil, err
	}
	table := output.Table{Format: plan.Format, Fields: columns.Fields, Pieces: report.Pieces}
	l.BeginCommit(table)
	if j.Output == "" {
		return report, table.Join(l.Area, j.Stdout)
	}
	return report, table.Publish(l.Area, out.Target, out.Fingerprint)
}
