// Package group finds friends of friends within one catalogue.
package group

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/internal/match/xmatch"
	"github.com/skybeam-project/skybeam/internal/storage/publish"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/pipelines/internal/crossmatch"
	"github.com/skybeam-project/skybeam/pipelines/internal/launch"
)

// Job adds group_id and group_size to a catalogue's rows. Two rows are in one
// group if steps of at most Radius lead from one to the other.
type Job struct {
	pipelines.Input
	Radius healpix.Angle // by default 1 arcsecond
	// Keep is the rows to write: all (the default), singles, or of each group the first, min:COLUMN or max:COLUMN.
	Keep string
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

// Result is what a job came to.
type Result struct {
	pipelines.Summary
	// Groups have two rows or more. Singles are the rows in none.
	Groups  int64 `json:"groups"`
	Singles int64 `json:"singles"`
	// Largest is the rows of the largest group.
	Largest int64 `json:"largest_group"`
}

// Run finds the groups. Its output appears whole, or not at all.
func Run(ctx context.Context, job Job) (Result, error) {
	return launch.Committed(ctx, job, job.Options, stage)
}

func stage(ctx context.Context, commit *publish.Commit, job Job) (Result, error) {
	word, rank, _ := strings.Cut(cmp.Or(job.Keep, string(xmatch.KeepAll)), ":")
	keep := xmatch.Keep(word)
	ranked := keep == xmatch.KeepMin || keep == xmatch.KeepMax
	if ranked != (rank != "") || (!ranked && keep != xmatch.KeepAll && keep != xmatch.KeepSingles && keep != xmatch.KeepFirst) {
		return Result{}, pipelines.Usage(fmt.Errorf("--keep is %q; it must be all, singles, first, min:COLUMN or max:COLUMN", job.Keep))
	}
	builder, err := rule.NewBuilder(job.Radius, 0, "", make([]rule.Options, 1))
	if err != nil {
		return Result{}, pipelines.Usage(err)
	}
	work := crossmatch.Job{
		Name: "group", Inputs: []pipelines.Input{job.Input}, Rule: builder, Rank: rank, Recipe: job,
		Mode: xmatch.Mode{
			Find: xmatch.Friends, Join: xmatch.Join{A: true}, Suffixes: []string{"_1"},
			Keep: keep, SourceColumn: job.SourceColumn,
		},
		KeepOrder: job.KeepOrder, AnyOrder: job.AnyOrder, Output: job.Output, Stdout: job.Stdout, BlockRows: job.BlockRows, Options: job.Options,
	}
	outcome, err := work.Stage(ctx, commit)
	return Result{outcome.Summary, outcome.Counts[xmatch.Groups], outcome.Counts[xmatch.Singles], int64(outcome.Maxima[xmatch.LargestGroup])}, err
}
