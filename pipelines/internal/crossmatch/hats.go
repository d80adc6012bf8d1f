package crossmatch

import (
	"context"
	"strings"

	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/storage/publish"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/pipelines/index"
	"github.com/skybeam-project/skybeam/pipelines/internal/launch"
)

func isHATS(output string) bool {
	return strings.HasSuffix(strings.ToLower(strings.TrimRight(output, `/\`)), ".hats")
}

// runToHATS writes the rows to a folder of shards in staging, and indexes that.
func (j *Job) runToHATS(ctx context.Context, commit *publish.Commit, specs []source.Spec, recipe launch.Recipe) (Outcome, error) {
	out, err := launch.NewCollection(ctx, j.Output, j.Options, recipe)
	if err != nil || out.Unchanged {
		return Outcome{Summary: pipelines.Summary{Skipped: err == nil}}, err
	}
	held, err := launch.Lease(ctx, j.Options, j.Output)
	if err != nil {
		return Outcome{}, err
	}
	defer held.Release() //nolint:errcheck // a later job clears what is left

	// Each half has its share of the progress.
	half := func(before float64) pipelines.Options {
		options := j.Options
		if options.IfChanged = false; j.Progress != nil {
			options.Progress = func(p pipelines.Progress) { j.Progress(pipelines.Progress{Stage: p.Stage, Done: before + p.Done/2}) }
		}
		return options
	}
	first := *j
	first.Output, first.Options, first.Mode.Placed = storage.Join(held.Dir(), "rows")+"/", half(0), true
	shards := publish.Begin(ctx)
	shards.Temporary = true
	defer shards.Close()
	outcome, err := first.runToTable(ctx, shards, specs, recipe)
	if err != nil {
		return Outcome{}, err
	}
	if err := shards.Publish(); err != nil {
		return Outcome{}, err
	}
	rows := source.Spec{Input: pipelines.Input{Path: first.Output, RA: outcome.position[0], Dec: outcome.position[1], Unit: "deg", Frame: "icrs"}, Number: 1}
	if err := rows.FindFiles(ctx); err != nil {
		return Outcome{}, err
	}
	second := index.Job{Output: j.Output, Options: half(0.5)}
	_, err = second.Stage(ctx, commit, rows, out)
	return outcome, err
}
