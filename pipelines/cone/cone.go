// Package cone finds the rows of a catalogue that lie near a position.
package cone

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/skybeam-project/skybeam/internal/engine/budget"
	"github.com/skybeam-project/skybeam/internal/graph"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/source/cone"
	"github.com/skybeam-project/skybeam/internal/source/partition"
	"github.com/skybeam-project/skybeam/internal/storage/publish"
	"github.com/skybeam-project/skybeam/internal/table/format"
	"github.com/skybeam-project/skybeam/internal/table/output"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/pipelines/internal/launch"
	"github.com/skybeam-project/skybeam/runners"
	"github.com/skybeam-project/skybeam/schema"
)

// Job writes the rows of an input whose Region has a Cone, with their distance from its centre.
type Job struct {
	Input pipelines.Input
	// Output is a file, whose extension picks its format, or with a final slash a
	// folder of Parquet shards. If it is empty, CSV is written to Stdout.
	Output string
	Stdout io.Writer

	pipelines.Options
}

// Result is what a search came to.
type Result struct {
	// Skipped says that the output was up to date.
	Skipped bool    `json:"skipped"`
	Rows    int64   `json:"rows"`
	Seconds float64 `json:"seconds"`
	schema.Faults
}

func (j *Job) check() (format.Extension, error) {
	switch {
	case j.Input.Path == "":
		return "", errors.New("the name of the catalogue is empty")
	case j.Input.Region.Cone == nil:
		return "", errors.New("the input's Region has no Cone")
	}
	extension, err := format.ForOutput(j.Output)
	return extension, cmp.Or(launch.CheckStdout(j.Output, j.Stdout, j.Options), err, j.Input.Check(1), j.Runner.Validate())
}

// Run does a cone search. Its output appears whole, or not at all.
func Run(ctx context.Context, job Job) (Result, error) {
	return launch.Committed(ctx, job, job.Options, stage)
}

func stage(ctx context.Context, commit *publish.Commit, job Job) (Result, error) {
	start := time.Now()
	extension, err := job.check()
	if err != nil {
		return Result{}, pipelines.Usage(err)
	}
	spec := source.Spec{Input: job.Input, Number: 1}
	if err := spec.FindFiles(ctx); err != nil {
		return Result{}, err
	}
	out, err := launch.NewOutput(ctx, job.Output, job.Options, launch.Recipe{Inputs: spec.Files, Options: []any{"cone", job.Input}})
	if err != nil || out.Unchanged {
		return Result{Skipped: err == nil}, err
	}
	runner, err := runners.Connect(ctx, job.Runner)
	if err != nil {
		return Result{}, err
	}
	specs := []source.Spec{spec}
	release, err := launch.CopyStreams(ctx, job.Options, job.Output, specs)
	defer release()
	if err != nil {
		return Result{}, err
	}
	r, err := job.search(ctx, commit, runner, specs[0], extension, out)
	r.Seconds = time.Since(start).Seconds()
	return r, err
}

// search looks a small cone up in an index as package catalog does, and runs a graph for any other.
func (j *Job) search(ctx context.Context, commit *publish.Commit, runner runners.Runner, spec source.Spec, extension format.Extension, out *launch.Output) (Result, error) {
	if spec.Index != nil && runner.Capacity().Local {
		rows, err := j.lookUp(ctx, commit, spec, extension, out)
		if !errors.Is(err, budget.ErrShort) {
			return Result{Rows: rows}, err
		}
	}
	c, err := source.Open(ctx, spec, runner.Capacity().Workers)
	if err != nil {
		return Result{}, err
	}
	l, err := launch.Start(ctx, j.Options, runner, launch.Reading(partition.Catalogs{c}, j.Output, out.Provenance, launch.Stage{Name: partition.Reading, Total: c.Rows, Weight: 0.9}))
	if err != nil {
		return Result{}, err
	}
	defer l.Close()
	plan := &cone.Plan{Catalog: c, Format: extension}
	tally, err := l.Run("cone", plan, graph.Cone)
	if err != nil {
		return Result{}, err
	}
	census, err := graph.CensusOf(l.Area, tally.Values)
	if err != nil {
		return Result{}, err
	}
	table := output.Table{Format: extension, Fields: plan.Fields(census), Pieces: tally.Pieces}
	return Result{Rows: tally.Counts[partition.Kept.Of(0)], Faults: tally.FaultsOf(0)}, l.StageTable(commit, table, out, j.Stdout)
}
