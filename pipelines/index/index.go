// Package index stores a catalogue as a HATS collection, which later jobs read a part of the sky at a time.
package index

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine/pack"
	"github.com/skybeam-project/skybeam/internal/graph"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/source/index"
	"github.com/skybeam-project/skybeam/internal/source/partition"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/storage/publish"
	"github.com/skybeam-project/skybeam/internal/table/output"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/pipelines/internal/launch"
	"github.com/skybeam-project/skybeam/runners"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// DefaultMargin is the margin of a new index whose Job gives none.
const DefaultMargin = 5 * healpix.Arcsec

// Job indexes a catalogue.
type Job struct {
	Input pipelines.Input
	// Output is the collection's folder.
	Output string
	// Margin is how far around each leaf its neighbours' rows are copied.
	Margin healpix.Angle
	// LeafRows is about the most rows of a leaf; 0 to choose.
	LeafRows int64
	// Append adds the input's rows to the index at Output, if there is one.
	Append bool

	pipelines.Options
}

// Result is what indexing came to.
type Result struct {
	// Skipped says that the index was up to date, and was left as it was.
	Skipped bool `json:"skipped"`
	// AlreadyHeld names the files that were left out, because the index has their rows.
	AlreadyHeld []string `json:"already_held,omitempty"`
	// HeldAs is the name under which each of those was indexed.
	HeldAs []string `json:"held_as,omitempty"`

	RowsAdded int64 `json:"rows_added"`
	// FilesWritten of the leaves and margins are new.
	FilesWritten int   `json:"files_written"`
	SpilledBytes int64 `json:"spilled_bytes"`
	schema.Faults

	// These are of the whole index.
	Rows                int64   `json:"rows"`
	RowsWithoutPosition int64   `json:"rows_without_position"`
	Leaves              int     `json:"leaves"`
	Bytes               int64   `json:"bytes"`
	MarginRows          int64   `json:"margin_rows"`
	MarginBytes         int64   `json:"margin_bytes"`
	MarginArcsec        float64 `json:"margin_arcsec"`

	Seconds float64 `json:"seconds"`
}

func (j *Job) check() error {
	switch {
	case j.Input.Path == "":
		return errors.New("the name of the catalogue is empty")
	case j.Output == "":
		return option.Errorf("name the folder to write with %s", option.Output)
	case !(j.Margin >= 0 && j.Margin <= healpix.Degree):
		return option.Errorf("%s must be at most 1deg; a match with a larger radius works all the same", option.Margin)
	case j.LeafRows < 0:
		return option.Errorf("%s must not be negative", option.LeafRows)
	case j.Append && j.Overwrite:
		return option.Errorf("%s keeps the index's rows and %s discards them; pass only one", option.Append, option.Overwrite)
	}
	return cmp.Or(j.Input.Check(1), j.Runner.Validate())
}

// Run writes the index. It appears, or changes, whole or not at all.
func Run(ctx context.Context, job Job) (Result, error) {
	return launch.Committed(ctx, job, job.Options, stage)
}

func stage(ctx context.Context, commit *publish.Commit, job Job) (Result, error) {
	start := time.Now()
	if err := job.check(); err != nil {
		return Result{}, pipelines.Usage(err)
	}
	spec := source.Spec{Input: job.Input, Number: 1}
	if err := spec.FindFiles(ctx); err != nil {
		return Result{}, err
	}
	options := job.Options
	options.Overwrite = job.Overwrite || job.Append
	recipe := launch.Recipe{Inputs: spec.Files, Options: []any{"index", job.Input, job.Margin, job.LeafRows, job.Append}}
	out, err := launch.NewCollection(ctx, job.Output, options, recipe)
	if err != nil || out.Unchanged {
		return Result{Skipped: err == nil}, err
	}
	specs := []source.Spec{spec}
	release, err := launch.CopyStreams(ctx, job.Options, job.Output, specs)
	defer release()
	if err != nil {
		return Result{}, err
	}
	result, err := job.Stage(ctx, commit, specs[0], out)
	result.Seconds = time.Since(start).Seconds()
	return result, err
}

// Stage is Run for another job, which has found the input's files and checked the output, and will publish the commit.
func (j *Job) Stage(ctx context.Context, commit *publish.Commit, spec source.Spec, out *launch.Collection) (result Result, err error) {
	plan := &index.Plan{Margin: cmp.Or(j.Margin, DefaultMargin), LeafRows: j.LeafRows}
	update := index.Commit{In: commit, Fingerprint: out.Fingerprint}
	if j.Append {
		// The first of two runs that start an index must not be replaced by the second.
		out.Extends, out.Overwrite = out.Version, out.Version != ""
		if out.Overwrite {
			if err := j.openOld(ctx, plan, &spec); err != nil {
				return result, err
			}
		}
	}
	if update.Sources, result.AlreadyHeld, result.HeldAs, err = plan.NewSources(ctx, &spec, j.Append); err != nil {
		return result, err
	}
	result.Skipped = len(update.Sources) == 0
	if result.Skipped {
		return result, nil
	}
	runner, err := runners.Connect(ctx, j.Runner)
	if err != nil {
		return result, err
	}
	if err := plan.Open(ctx, spec, runner.Capacity().Workers); err != nil {
		return result, err
	}
	if err := plan.CheckColumns(); err != nil {
		return result, fmt.Errorf("%s: %w", storage.Redact(spec.Path), err)
	}
	if err := plan.ChooseLeafRows(); err != nil {
		return result, pipelines.Usage(err)
	}
	err = j.execute(ctx, runner, plan, update, out, &result)
	return result, err
}

// openOld plans to add to the index that is there, whose position columns become the input's default.
func (j *Job) openOld(ctx context.Context, plan *index.Plan, spec *source.Spec) (err error) {
	old := source.Spec{Input: pipelines.Input{Path: j.Output}, Number: 1}
	if err := old.FindFiles(ctx); err != nil {
		return err
	}
	if old.Index == nil || old.Index.Margin == 0 {
		return fmt.Errorf("%s: it has changed since Skybeam wrote it; index it into another folder, and append to that", storage.Redact(j.Output))
	}
	plan.Margin = old.Index.Margin
	if j.Margin != 0 && j.Margin.String() != plan.Margin.String() {
		return pipelines.Usage(option.Errorf("the index has a margin of %s, which %s cannot change", plan.Margin, option.Append))
	}
	if spec.RA == "" && spec.Dec == "" && spec.Index == nil && !slices.Contains(old.Index.Manifest.Added, old.Index.RA) {
		spec.RA, spec.Dec = old.Index.RA, old.Index.Dec
	}
	if old.Index.AllRows() == 0 { // it starts again, since no rows gave it its types
		plan.LeafRows = cmp.Or(plan.LeafRows, old.Index.Manifest.LeafRows)
		return nil
	}
	if plan.Old, err = source.Open(ctx, old, 1); err != nil {
		return err
	}
	spec.Follow(plan.Old)
	return nil
}

func (j *Job) execute(ctx context.Context, runner runners.Runner, plan *index.Plan, update index.Commit, out *launch.Collection, r *Result) error {
	c := plan.Catalog
	job := launch.Reading(partition.Catalogs{c}, out.Path, out.Provenance,
		launch.Stage{Name: index.Sampling, Total: c.Rows, Weight: 0.1},
		launch.Stage{Name: partition.Reading, Total: c.Rows, Weight: 0.35},
		launch.Stage{Name: index.Sorting, Total: c.Rows, Weight: 0.45},
	)
	job.Needs.Reserve = plan.Reserve()
	l, err := launch.Start(ctx, j.Options, runner, job)
	if err != nil {
		return err
	}
	defer l.Close()
	tally, err := l.Run("index", plan, graph.Index)
	if err != nil {
		return err
	}
	leaves, err := graph.LeavesOf(l.Area, tally.Values)
	if err != nil {
		return err
	}
	census, err := graph.CensusOf(l.Area, tally.Values)
	if err != nil {
		return err
	}
	l.BeginCommit(output.Table{Pieces: tally.Pieces})
	update.Pieces, update.Maxima, update.RowsAdded = tally.Pieces, tally.Maxima, tally.Counts[partition.Kept.Of(0)]
	update.Values = tally.Values
	m, err := update.Stage(&l.Workspace, plan, leaves, census, out.Tree)
	if err != nil {
		return err
	}
	r.Faults = tally.FaultsOf(0)
	r.RowsAdded, r.FilesWritten, r.SpilledBytes = update.RowsAdded, len(tally.Pieces), tally.Counts[pack.SpilledBytes]
	r.Rows, r.RowsWithoutPosition, r.MarginArcsec = m.Rows+m.NoPosition.Rows, m.NoPosition.Rows, m.MarginArcsec
	for _, t := range m.Leaves {
		r.Leaves, r.Bytes = r.Leaves+int(min(t.Own.Rows, 1)), r.Bytes+t.Own.Bytes
		r.MarginRows, r.MarginBytes = r.MarginRows+t.Margin.Rows, r.MarginBytes+t.Margin.Bytes
	}
	return nil
}
