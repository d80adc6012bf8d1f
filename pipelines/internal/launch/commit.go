package launch

import (
	"context"

	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/storage/publish"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Committed does a job. stage does its work and stages its output and companion files; they
// are then published together, with the result as the summary file, or not at all.
func Committed[Job, Result any](
	ctx context.Context, job Job, options pipelines.Options, stage func(context.Context, *publish.Commit, Job) (Result, error),
) (_ Result, err error) {
	defer func() { err = option.Flags.Wrap(err) }() // a job's fields are the command's flags
	ctx = storage.WithDownloads(ctx)
	var none Result
	summary := summaryFile(options.SummaryFile)
	if err := summary.check(ctx); err != nil {
		return none, err
	}
	commit := publish.Begin(ctx)
	defer commit.Close()
	result, err := stage(ctx, commit, job)
	if err != nil {
		return none, err
	}
	if err := summary.stage(commit, result); err != nil {
		return none, err
	}
	if err := commit.Publish(); err != nil {
		return none, err
	}
	return result, nil
}
