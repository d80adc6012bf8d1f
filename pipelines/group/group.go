// Package group finds friends of friends within one catalogue.
package group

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
	"github.com/skybeam-project/skybeam/schema"
)

// Job adds group_id and group_size to a catalogue's rows. Two rows are in one
// group if steps of at most Radius lead from one to the other.
type Job struct {
	pipelines.Input
	Radius healpix.Angle // by default 1 arcsecond
	// Link is a condition that each step must meet, either way round. It may name a.COLUMN, b.COLUMN and sep_arcsec.
	// The Input's Where selects the rows.
	Link string
	// Keep is the rows to write: all (the default), singles, or of each group the first, min:COLUMN or max:COLUMN.
	// With mean, each group gives a row of its mean position.
	Keep string
	// Aggregate lists statistics to add, as in mean(mag),std(mag): count, mean, median, std, min or max.
	Aggregate string
	// ID names a column whose value in a group's first row becomes its group_id.
	ID string
	// SourceColumn, if set, names a column to add with each row's file.
	SourceColumn string
	// KeepOrder and AnyOrder are as in a match: a single table comes in the input's order by default.
	KeepOrder, AnyOrder bool

	// Output, Stdout and BlockRows are as in a match.
	Output    string    `json:"-"`
	Stdout    io.Writer `json:"-"`
	BlockRows int64     `json:"-"`

	pipelines.Options `json:"-"`
}

// GroupOptions returns the options with which package catalog finds the same groups in memory.
func (j *Job) GroupOptions() catalog.GroupOptions {
	return catalog.GroupOptions{Radius: j.Radius, Keep: j.Keep, SourceColumn: j.SourceColumn, Where: j.Link, Aggregate: j.Aggregate, ID: j.ID}
}

// Result is what a job came to. Its fields are the keys of the summary file.
type Result = schema.GroupSummary

// Run finds the groups. Its output appears whole, or not at all.
func Run(ctx context.Context, job Job) (Result, error) {
	return launch.Committed(ctx, job, job.Options, stage)
}

func stage(ctx context.Context, commit *publish.Commit, job Job) (Result, error) {
	start := time.Now()
	request, err := new(plan.GroupOptions(job.GroupOptions())).Check()
	if err != nil {
		return Result{}, err
	}
	work := crossmatch.Job{
		Name: "group", Request: request, Inputs: []pipelines.Input{job.Input}, Recipe: job, InOrder: job.KeepOrder, AnyOrder: job.AnyOrder,
		Output: job.Output, Stdout: job.Stdout, BlockRows: job.BlockRows, Options: job.Options,
	}
	finished, err := work.Stage(ctx, commit)
	if err != nil || finished == nil {
		return Result{Summary: pipelines.Summary{Skipped: err == nil, Seconds: time.Since(start).Seconds()}}, err
	}
	result := finished.Group()
	result.Seconds = time.Since(start).Seconds()
	return result, nil
}
