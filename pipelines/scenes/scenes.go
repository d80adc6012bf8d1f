// Package scenes cuts Meteor-M bit streams into scenes, each a self-contained Avro file.
package scenes

import (
	"context"
	"fmt"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/skybeam-project/skybeam/internal/graph"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/storage/publish"
	"github.com/skybeam-project/skybeam/internal/swath"
	"github.com/skybeam-project/skybeam/internal/swath/meteor"
	"github.com/skybeam-project/skybeam/internal/table/output"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/pipelines/internal/launch"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Job writes the scenes of some recordings to a folder.
type Job struct {
	pipelines.Recordings
	Dir string

	pipelines.Options
}

// Result is what was found and written.
type Result struct {
	Skipped bool `json:"skipped"`
	pipelines.Reception
	Seconds float64 `json:"seconds"`
}

func build(s beam.Scope, dir string, plan *swath.Plan) []beam.PCollection {
	scenes := graph.FindScenes(s, dir, plan)
	return []beam.PCollection{graph.CutScenes(s, dir, scenes)}
}

// Run writes the scenes. Their folder appears whole, or not at all.
func Run(ctx context.Context, job Job) (Result, error) {
	return launch.Committed(ctx, job, job.Options, stage)
}

func stage(ctx context.Context, commit *publish.Commit, job Job) (Result, error) {
	start := time.Now()
	err := job.Runner.Validate()
	if job.Dir == "" {
		err = option.Errorf("give the folder for the scenes with %s", option.Output)
	}
	if err != nil {
		return Result{}, pipelines.Usage(err)
	}
	if !storage.HasTrailingSlash(job.Dir) {
		job.Dir += "/"
	}
	plan, recipe, err := launch.PlanSwath(ctx, job.Recordings)
	if err != nil {
		return Result{}, err
	}
	if len(plan.Scenes) > 0 {
		return Result{}, fmt.Errorf("%s: it is an Avro file, not a bit stream; skybeam geotiff reads scenes", storage.Redact(plan.Scenes[0].Path))
	}
	recipe.Options = append(recipe.Options, "scenes", schema.SceneVersion)
	out, err := launch.NewOutput(ctx, job.Dir, job.Options, recipe)
	if err != nil || out.Unchanged {
		return Result{Skipped: err == nil}, err
	}
	reception, err := job.execute(ctx, commit, plan, out)
	return Result{Reception: reception, Seconds: time.Since(start).Seconds()}, err
}

func (j *Job) execute(ctx context.Context, commit *publish.Commit, plan *swath.Plan, out *launch.Output) (none pipelines.Reception, err error) {
	l, err := launch.StartSwath(ctx, j.Options, out, plan, launch.Stage{Name: swath.Cutting, Total: swath.StageTotal, Weight: 0.8})
	if err != nil {
		return none, err
	}
	defer l.Close()
	tally, err := l.Run("scenes", plan, func(s beam.Scope, dir string) []beam.PCollection { return build(s, dir, plan) })
	if err != nil {
		return none, err
	}
	layout, reception, err := l.Reception(tally)
	if err != nil {
		return none, err
	}
	files := output.Table{Pieces: tally.Pieces}
	l.BeginCommit(files)
	shards := files.Shards(&l.Workspace, func(i int) string { return nameOf(&layout.Sources[i].Scene, i) })
	return reception, commit.Folder(out.Target, out.Fingerprint, shards)
}

// nameOf gives names that sort by time, such as 20260214T183746Z-n2-3-lrpt-00000.avro.
func nameOf(s *schema.Scene, number int) string {
	return fmt.Sprintf("%s-%05d.avro", swath.NameOf(meteor.UTC(s.Start), s.Satellite, swath.KindOf(s)), number)
}
