package crossmatch

import (
	"context"
	"strings"

	"github.com/skybeam-project/skybeam/internal/match/join"
	"github.com/skybeam-project/skybeam/internal/match/outcome"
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
func (j *Job) runToHATS(ctx context.Context, commit *publish.Commit, specs []source.Spec, recipe launch.Recipe) (*outcome.Finished, error) {
	out, err := launch.NewCollection(ctx, j.Output, j.Options, recipe)
	if err != nil || out.Unchanged {
		return nil, err
	}
	held, err := launch.Lease(ctx, j.Options, j.Output)
	if err != nil {
		return nil, err
	}
	defer held.Release() //nolint:errcheck // a later job clears what is left

	// Each half has its share of the progress.
	half := func(before float64) pipelines.Options {
		options := j.Options
		options.IfChanged = false
		if j.Progress != nil {
			options.Progress = func(p pipelines.Progress) { j.Progress(pipelines.Progress{Stage: p.Stage, Done: before + p.Done/2}) }
		}
		return options
	}
	first := *j
	first.Output, first.Options, first.Placed = storage.Join(held.Dir(), "rows")+"/", half(0), true
	shards := publish.Begin(ctx)
	shards.Temporary = true
	defer shards.Close()
	finished, err := first.runToTable(ctx, shards, specs, recipe)
	if err != nil {
		return nil, err
	}
	if err := shards.Publish(); err != nil {
		return nil, err
	}
	position := join.PositionAmong(finished.Plan, join.Fields(finished.Known))
	rows := source.Spec{Input: pipelines.Input{Path: first.Output, RA: position[0], Dec: position[1], Unit: "deg", Frame: "icrs"}, Number: 1}
	if err := rows.FindFiles(ctx); err != nil {
		return nil, err
	}
	second := index.Job{Output: j.Output, Options: half(0.5)}
	_, err = second.Stage(ctx, commit, rows, out)
	return finished, err
}
