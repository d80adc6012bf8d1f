// Package synth writes two synthetic catalogues whose true matches are known.
package synth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/skybeam-project/skybeam/internal/graph"
	"github.com/skybeam-project/skybeam/internal/source/sky"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/storage/publish"
	"github.com/skybeam-project/skybeam/internal/table/format"
	"github.com/skybeam-project/skybeam/internal/table/output"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/pipelines/internal/launch"
	"github.com/skybeam-project/skybeam/runners"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Job makes Dir/a.FORMAT and Dir/b.FORMAT, with columns id, ra and dec. A also
// has counterpart: the id of the same object in B, or null.
type Job struct {
	Dir          string
	RowsA, RowsB int64
	Sky          string  // galaxy (the default), uniform, field or pole
	Footprint    float64 // the share of the sky that A covers; by default all
	Wide         bool    // adds twenty columns of several types
	Format       string  // an extension without its dot; by default parquet
	Seed         uint64

	pipelines.Options
}

// Result is what was written.
type Result struct {
	Skipped      bool      `json:"skipped"`
	Paths        [2]string `json:"paths"`
	Rows         [2]int64  `json:"rows"`
	Counterparts int64     `json:"counterparts"`
	Seconds      float64   `json:"seconds"`
}

const maxRows = 1e12

func (j *Job) plan() (*sky.Plan, error) {
	model := sky.Model{
		Kind: cmp.Or(sky.Kind(j.Sky), sky.Galaxy), Rows: [2]int64{j.RowsA, j.RowsB},
		Footprint: cmp.Or(j.Footprint, 1), Seed: j.Seed, Wide: j.Wide,
	}
	switch {
	case j.Dir == "":
		return nil, errors.New("the name of the folder is empty")
	case !slices.Contains(sky.Kinds, model.Kind):
		return nil, option.Errorf("%s is %q; it must be one of %v", option.Sky, j.Sky, sky.Kinds)
	case min(j.RowsA, j.RowsB) < 0 || max(j.RowsA, j.RowsB) > maxRows:
		return nil, fmt.Errorf("a catalogue has from 0 to %g rows", maxRows)
	case !(model.Footprint >= 0.01 && model.Footprint <= 1):
		return nil, option.Errorf("%s must be from 0.01 to 1", option.Footprint)
	}
	extension, err := format.ForOutput("a." + cmp.Or(j.Format, "parquet"))
	return &sky.Plan{Model: model, Format: extension}, cmp.Or(err, j.Runner.Validate())
}

// Run writes the catalogues. Both appear whole, or not at all.
func Run(ctx context.Context, job Job) (Result, error) {
	return launch.Committed(ctx, job, job.Options, stage)
}

func stage(ctx context.Context, commit *publish.Commit, job Job) (Result, error) {
	start := time.Now()
	plan, err := job.plan()
	if err != nil {
		return Result{}, pipelines.Usage(err)
	}
	result := Result{Rows: plan.Rows, Skipped: true}
	var outs [2]*launch.Output
	for i, name := range []string{"a", "b"} {
		result.Paths[i] = storage.Join(job.Dir, name+string(plan.Format))
		if outs[i], err = launch.NewOutput(ctx, result.Paths[i], job.Options, launch.Recipe{Options: []any{"synth", plan}}); err != nil {
			return Result{}, err
		}
		result.Skipped = result.Skipped && outs[i].Unchanged
	}
	if !result.Skipped {
		result.Counterparts, err = job.execute(ctx, commit, plan, outs)
	}
	result.Seconds = time.Since(start).Seconds()
	return result, err
}

func (j *Job) execute(ctx context.Context, commit *publish.Commit, plan *sky.Plan, outs [2]*launch.Output) (counterparts int64, err error) {
	runner, err := runners.Connect(ctx, j.Runner)
	if err != nil {
		return 0, err
	}
	generating := launch.Stage{Name: sky.Generating, Total: j.RowsA + j.RowsB, Weight: 0.9}
	l, err := launch.Start(ctx, j.Options, runner, launch.Job{Output: outs[0].Path, Provenance: outs[0].Provenance, Stages: []launch.Stage{generating}})
	if err != nil {
		return 0, err
	}
	defer l.Close()
	tally, err := l.Run("synth", plan, func(s beam.Scope, dir string) []beam.PCollection {
		_, all := plan.Pieces(1)
		return []beam.PCollection{graph.Generate(s, dir, graph.Numbers(s, all))}
	})
	if err != nil {
		return 0, err
	}
	var tables [2]output.Table
	for i := range tables {
		first, end := plan.Pieces(i)
		others := func(p schema.Piece) bool { return p.Sequence < first || p.Sequence >= end }
		tables[i] = output.Table{Format: plan.Format, Fields: plan.Fields(i), Pieces: slices.DeleteFunc(slices.Clone(tally.Pieces), others)}
	}
	l.BeginCommit(tables[:]...)
	for i, out := range outs {
		if !out.Unchanged {
			if err := tables[i].StageIn(commit, &l.Workspace, out.Target, out.Fingerprint); err != nil {
				return 0, err
			}
		}
	}
	return tally.Counts[sky.Counterparts], nil
}
