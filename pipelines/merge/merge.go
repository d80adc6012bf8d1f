// Package merge puts the rows of several catalogues in objects, with no catalogue as the master.
package merge

import (
	"context"
	"io"
	"time"

	"github.com/skybeam-project/skybeam/catalog"
	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/storage/publish"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/pipelines/internal/crossmatch"
	"github.com/skybeam-project/skybeam/pipelines/internal/launch"
	"github.com/skybeam-project/skybeam/pipelines/match"
	"github.com/skybeam-project/skybeam/schema"
)

// Job writes a row for each object, which has at most one row from each catalogue.
type Job struct {
	// Catalogs are two or more. Either all have errors or none has.
	Catalogs []match.Catalog
	// Radius is the greatest separation of two rows that are linked: by default 1 arcsecond.
	Radius healpix.Angle
	// Sigma, with a Radius, links only rows within so many standard deviations. Without it, errors only weigh the mean position.
	Sigma float64
	// Epoch is the date that positions with proper motions are moved to.
	Epoch string
	// Suffixes, one for each catalogue, are added to names that clash. By default they are _1, _2 and so on.
	Suffixes []string
	// KeepOrder and AnyOrder are as in a match: a single table comes in the order of the inputs by default.
	KeepOrder, AnyOrder bool

	// Output, Stdout and BlockRows are as in a match.
	Output    string    `json:"-"`
	Stdout    io.Writer `json:"-"`
	BlockRows int64     `json:"-"`

	pipelines.Options `json:"-"`
}

// MergeOptions returns the options with which package catalog makes the same merge in memory.
func (j *Job) MergeOptions() catalog.MergeOptions {
	return catalog.MergeOptions{Radius: j.Radius, Sigma: j.Sigma, Epoch: j.Epoch, Suffixes: j.Suffixes}
}

// Result is what a merge came to. Its fields are the keys of the summary file.
type Result = schema.MergeSummary

// Run does a merge. Its output appears whole, or not at all.
func Run(ctx context.Context, job Job) (Result, error) {
	return launch.Committed(ctx, job, job.Options, stage)
}

func stage(ctx context.Context, commit *publish.Commit, job Job) (_ Result, err error) {
	start := time.Now()
	work := crossmatch.Job{
		Name: "merge", Recipe: job, InOrder: job.KeepOrder, AnyOrder: job.AnyOrder,
		Output: job.Output, Stdout: job.Stdout, BlockRows: job.BlockRows, Options: job.Options,
	}
	var astrometry []match.Astrometry
	for _, c := range job.Catalogs {
		work.Inputs, astrometry = append(work.Inputs, c.Input), append(astrometry, c.Astrometry)
	}
	if work.Request, err = new(plan.MergeOptions(job.MergeOptions())).Check(astrometry); err != nil {
		return Result{}, err
	}
	finished, err := work.Stage(ctx, commit)
	if err != nil || finished == nil {
		return Result{Summary: pipelines.Summary{Skipped: err == nil, Seconds: time.Since(start).Seconds()}}, err
	}
	result := finished.Merge()
	result.Seconds = time.Since(start).Seconds()
	return result, nil
}
