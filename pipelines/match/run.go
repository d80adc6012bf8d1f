package match

import (
	"context"
	"time"

	"github.com/skybeam-project/skybeam/internal/match/report"
	"github.com/skybeam-project/skybeam/internal/storage/publish"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/pipelines/internal/crossmatch"
	"github.com/skybeam-project/skybeam/pipelines/internal/launch"
	"github.com/skybeam-project/skybeam/schema"
)

// Result is what a cross-match came to. Its fields are the keys of the summary file.
type Result = schema.MatchSummary

// Run does a cross-match. Its output appears whole, or not at all.
func Run(ctx context.Context, job Job) (Result, error) {
	return launch.Committed(ctx, job, job.Options, stage)
}

func stage(ctx context.Context, commit *publish.Commit, job Job) (Result, error) {
	start := time.Now()
	request, err := job.check()
	if err != nil {
		return Result{}, err
	}
	work := crossmatch.Job{
		Name: "match", Request: request, Recipe: job, InOrder: job.KeepOrder, AnyOrder: job.AnyOrder,
		Output: job.Output, Stdout: job.Stdout, BlockRows: job.BlockRows, CellOrder: job.Order, Options: job.Options,
	}
	for _, c := range job.Catalogs {
		work.Inputs = append(work.Inputs, c.Input)
	}
	if job.Report != "" {
		work.Companions = []string{job.Report}
	}
	finished, err := work.Stage(ctx, commit)
	if err != nil || finished == nil {
		return Result{Summary: pipelines.Summary{Skipped: err == nil, Seconds: time.Since(start).Seconds()}}, err
	}
	result := finished.Match(job.Wording.OrFlags())
	result.Seconds = time.Since(start).Seconds()
	if job.Report == "" {
		return result, nil
	}
	page := report.NewPage(&result, finished.Diagnosis, job.Command)
	return result, commit.Companion(publish.Target{Path: job.Report, Overwrite: job.Overwrite}, "", page.Write)
}
