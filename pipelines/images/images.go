// Package images draws Meteor-M passes as they were scanned, as PNG files. It needs no date and no orbit.
package images

import (
	"cmp"
	"context"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/skybeam-project/skybeam/internal/graph"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/storage/publish"
	"github.com/skybeam-project/skybeam/internal/swath"
	"github.com/skybeam-project/skybeam/internal/table/output"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/pipelines/internal/launch"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Job writes to a folder, for each pass, a picture of each channel and one in colour.
type Job struct {
	pipelines.Recordings
	Dir string

	// RGB is the channels of red, green and blue. By default the last, middle and first of the first three with contrast.
	RGB []int
	// Rectify corrects for the Earth's curve, which squeezes the edges of a scan.
	Rectify bool
	// Flip turns the passes whose orbit is not known upside down. The others have north up.
	Flip bool

	pipelines.Options
}

// Picture is one of the files.
type Picture = swath.Picture

// Result is what was found and written.
type Result struct {
	Skipped bool `json:"skipped"`
	pipelines.Reception
	Pictures []Picture `json:"pictures"`
	// Unplaced says why the TLEs that were given did not serve a pass.
	Unplaced []string `json:"unplaced"`
	Seconds  float64  `json:"seconds"`
}

// Run writes the pictures. Their folder appears whole, or not at all.
func Run(ctx context.Context, job Job) (Result, error) {
	return launch.Committed(ctx, job, job.Options, stage)
}

func (j *Job) check() error {
	if j.Dir == "" {
		return option.Errorf("give the folder for the pictures with %s", option.Output)
	}
	return cmp.Or(launch.CheckRGB(j.RGB), j.Runner.Validate())
}

func stage(ctx context.Context, commit *publish.Commit, job Job) (Result, error) {
	start := time.Now()
	if err := job.check(); err != nil {
		return Result{}, pipelines.Usage(err)
	}
	if !storage.HasTrailingSlash(job.Dir) {
		job.Dir += "/"
	}
	plan, recipe, err := launch.PlanSwath(ctx, job.Recordings)
	if err != nil {
		return Result{}, err
	}
	plan.Hints.Unplaced, plan.Pictures = true, &swath.PictureOptions{RGB: job.RGB, Rectify: job.Rectify, Flip: job.Flip}
	recipe.Options = append(recipe.Options, "images", plan.Pictures)
	out, err := launch.NewOutput(ctx, job.Dir, job.Options, recipe)
	if err != nil || out.Unchanged {
		return Result{Skipped: err == nil}, err
	}
	result, err := job.execute(ctx, commit, plan, out)
	result.Seconds = time.Since(start).Seconds()
	return result, err
}

func (j *Job) execute(ctx context.Context, commit *publish.Commit, plan *swath.Plan, out *launch.Output) (Result, error) {
	l, err := launch.StartSwath(ctx, j.Options, out, plan,
		launch.Stage{Name: swath.Cutting, Total: swath.StageTotal, Weight: 0.2}, launch.Stage{Name: swath.Drawing, Total: swath.StageTotal, Weight: 0.6})
	if err != nil {
		return Result{}, err
	}
	defer l.Close()
	tally, err := l.Run("images", plan, func(s beam.Scope, dir string) []beam.PCollection {
		return []beam.PCollection{graph.Paint(s, dir, graph.FindScenes(s, dir, plan))}
	})
	if err != nil {
		return Result{}, err
	}
	layout, reception, err := l.Reception(tally)
	if err != nil {
		return Result{}, err
	}
	pictures, files, err := swath.PicturesOf(l.Area, layout, tally.Pieces)
	if err != nil {
		return Result{}, err
	}
	l.BeginCommit(output.Table{Pieces: tally.Pieces})
	return Result{Reception: reception, Pictures: pictures, Unplaced: option.Flags.Texts(layout.Unplaced)}, commit.Folder(out.Target, out.Fingerprint, files)
}
