// Package crossmatch runs the graph that the match, group and merge jobs share.
package crossmatch

import (
	"context"
	"errors"
	"io"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"golang.org/x/sync/errgroup"

	"github.com/skybeam-project/skybeam/internal/engine/store"
	"github.com/skybeam-project/skybeam/internal/graph"
	"github.com/skybeam-project/skybeam/internal/match/diagnosis"
	"github.com/skybeam-project/skybeam/internal/match/join"
	"github.com/skybeam-project/skybeam/internal/match/outcome"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/match/stage"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/storage/publish"
	"github.com/skybeam-project/skybeam/internal/table/format"
	"github.com/skybeam-project/skybeam/internal/table/output"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/pipelines/internal/launch"
	"github.com/skybeam-project/skybeam/runners"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Job is a match, a group or a merge whose own options have been checked.
type Job struct {
	*plan.Request
	Name   string
	Inputs []pipelines.Input
	// Recipe is the job's options, as far as its rows depend on them.
	Recipe any
	// InOrder and AnyOrder override the default: a single table in A's order, and a folder in none.
	InOrder, AnyOrder bool

	Output string
	Stdout io.Writer
	// Companions are the files that the caller adds to the commit.
	Companions []string
	BlockRows  int64
	CellOrder  int
	pipelines.Options
}

func (j *Job) check() error {
	for _, in := range j.Inputs {
		if in.Path == "" {
			return errors.New("the name of a catalogue is empty")
		}
	}
	if j.BlockRows < 0 {
		return option.Errorf("%s must not be negative", option.BlockRows)
	}
	if err := launch.CheckStdout(j.Output, j.Stdout, j.Options); err != nil {
		return err
	}
	for i, in := range j.Inputs {
		if err := in.Check(i + 1); err != nil {
			return err
		}
	}
	if err := j.Runner.Validate(); err != nil || isHATS(j.Output) {
		return err
	}
	_, err := format.ForOutput(j.Output)
	return err
}

// Stage does the job, and adds its output to commit. It returns nil if the output was up to date.
func (j *Job) Stage(ctx context.Context, commit *publish.Commit) (*outcome.Finished, error) {
	if err := j.check(); err != nil {
		return nil, pipelines.Usage(err)
	}
	specs := make([]source.Spec, len(j.Inputs))
	for i, in := range j.Inputs {
		specs[i] = source.Spec{Input: in, Number: i + 1}
		if err := specs[i].FindFiles(ctx); err != nil {
			return nil, err
		}
	}
	specs = j.Request.Inputs(specs)
	recipe := launch.Recipe{Companions: j.Companions, Options: []any{j.Name, j.Recipe}}
	for _, spec := range specs {
		recipe.Inputs = append(recipe.Inputs, spec.Files...)
	}
	isTable := !isHATS(j.Output) && !storage.HasTrailingSlash(j.Output)
	j.KeepOrder = j.InOrder || (isTable && !j.AnyOrder)
	if isHATS(j.Output) {
		return j.runToHATS(ctx, commit, specs, recipe)
	}
	return j.runToTable(ctx, commit, specs, recipe)
}

func (j *Job) runToTable(ctx context.Context, commit *publish.Commit, specs []source.Spec, recipe launch.Recipe) (*outcome.Finished, error) {
	out, err := launch.NewOutput(ctx, j.Output, j.Options, recipe)
	if err != nil || out.Unchanged {
		return nil, err
	}
	runner, err := runners.Connect(ctx, j.Runner)
	if err != nil {
		return nil, err
	}
	release, err := launch.CopyStreamsFor(ctx, j.Options, j.Output, specs, j.Request)
	defer release()
	if err != nil {
		return nil, err
	}
	p, err := j.Open(ctx, specs, runner.Capacity().Workers)
	if err != nil {
		return nil, err
	}
	if err := outcome.ChooseRadius(ctx, j.Request, p, func(trial *plan.Plan) (*diagnosis.Diagnosis, error) { return j.try(ctx, runner, nil, trial) }); err != nil {
		return nil, err
	}
	p.BlockRows, p.CellOrder = j.BlockRows, j.CellOrder
	p.Format, _ = format.ForOutput(j.Output) // it has been checked
	if err := p.CheckCellOrder(); err != nil {
		return nil, pipelines.Usage(err)
	}
	return j.execute(ctx, commit, runner, p, out)
}

func (j *Job) execute(ctx context.Context, commit *publish.Commit, runner runners.Runner, p *plan.Plan, out *launch.Output) (*outcome.Finished, error) {
	l, err := launch.Start(ctx, j.Options, runner, launchJob(p, out.Path, out.Provenance))
	if err != nil {
		return nil, err
	}
	defer l.Close()
	fed := startFeeding(l, commit, p, out)
	defer fed.stop()
	f, err := j.runGraph(l, p)
	if err != nil {
		return nil, err
	}
	// Writing the output keeps only one core busy.
	var both errgroup.Group
	both.Go(func() error {
		sample, err := graph.SampleOf(l.Area, p, f.Tally.Values)
		if err != nil {
			return err
		}
		return f.Judge(l.Context, sample, j.Rule)
	})
	if f.HasDoubts() || f.Calibrated { // rows on standard output could not be taken back
		if err := both.Wait(); err != nil {
			return nil, err
		}
		try := func(trial *plan.Plan) (*diagnosis.Diagnosis, error) { return j.try(ctx, runner, l, trial) }
		if err := f.CheckUnits(ctx, try); err != nil {
			return nil, err
		}
		if err := f.Calibrate(try); err != nil {
			return nil, err
		}
	}
	table := output.Table{Format: p.Format, Fields: join.Fields(f.Known), Pieces: f.Tally.Pieces}
	both.Go(func() error {
		l.BeginCommit(table)
		if staged, err := fed.finish(); staged {
			return err
		}
		return out.StageTable(commit, &l.Workspace, table, j.Stdout)
	})
	return f, both.Wait()
}

func (j *Job) runGraph(l *launch.Launch, p *plan.Plan) (_ *outcome.Finished, err error) {
	if err := p.Prepare(l.Context, l.Budget); err != nil {
		return nil, err
	}
	f := &outcome.Finished{}
	f.Tally, err = l.Run(j.Name, p, func(s beam.Scope, dir string) []beam.PCollection {
		shape := p.Shape()
		shape.InProcess = l.Store.InProcess()
		return graph.Match(s, dir, shape, beam.Impulse(s))
	})
	if err != nil {
		return nil, err
	}
	if f.Known, err = graph.KnownOf(l.Area, f.Tally.Values); err != nil {
		return nil, err
	}
	if err := graph.AddModel(l.Area, f.Known, f.Tally.Values); errors.Is(err, store.ErrUnnamed) { // no block had any work
		f.Model = new(join.Evidence).Learn(p)
	} else if err != nil {
		return nil, err
	}
	return f, stage.CheckDone(p, f.Tally)
}

// try runs a match only to judge it. It is within the job's own launch if the job's rows are waiting there.
func (j *Job) try(ctx context.Context, runner runners.Runner, within *launch.Launch, trial *plan.Plan) (*diagnosis.Diagnosis, error) {
	options, job := j.Options, launchJob(trial, j.Output, "")
	options.Progress, job.Within, trial.Format = nil, within, format.Parquet
	l, err := launch.Start(ctx, options, runner, job)
	if err != nil {
		return nil, err
	}
	defer l.Close()
	f, err := j.runGraph(l, trial)
	if err != nil {
		return nil, err
	}
	sample, err := graph.SampleOf(l.Area, trial, f.Tally.Values)
	if err != nil {
		return nil, err
	}
	return sample.Diagnose(ctx, trial, f.Tally)
}

func launchJob(p *plan.Plan, output, provenance string) launch.Job {
	job := launch.Reading(p.Catalogs, output, provenance,
		launch.Stage{Name: stage.Surveying, Total: p.Catalogs[p.Surveyed()].Rows, Weight: 0.1},
		launch.Stage{Name: stage.Partitioning, Weight: 0.45},
		launch.Stage{Name: stage.Proposing, Total: stage.AllBlocks},
		launch.Stage{Name: stage.Matching, Total: stage.AllBlocks, Weight: 0.35},
	)
	job.Needs = p.Needs()
	if p.Shape().Proposes {
		job.Stages[2].Weight, job.Stages[3].Weight = 0.1, 0.25
	}
	for _, c := range p.Catalogs {
		job.Stages[1].Total += c.Rows
	}
	if p.Stored() {
		job.Stages = job.Stages[2:]
		job.Stages[0].Weight, job.Stages[1].Weight = 0.3, 0.6
		if !p.Shape().Proposes {
			job.Stages, job.Stages[1].Weight = job.Stages[1:], 0.9
		}
	}
	if p.KeepOrder {
		matching := &job.Stages[len(job.Stages)-1]
		matching.Weight *= 2. / 3
		job.Stages = append(job.Stages, launch.Stage{Name: join.Sorting, Total: join.AllRanges, Weight: matching.Weight / 2})
	}
	return job
}
