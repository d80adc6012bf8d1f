package geotiff

import (
	"cmp"
	"context"
	"io"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"golang.org/x/sync/errgroup"

	"github.com/skybeam-project/skybeam/internal/graph"
	"github.com/skybeam-project/skybeam/internal/storage/publish"
	"github.com/skybeam-project/skybeam/internal/swath"
	"github.com/skybeam-project/skybeam/internal/table/output"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/pipelines/internal/launch"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// build adds the making of a map to s. It is the same graph on every runner.
func build(s beam.Scope, dir string, plan *swath.Plan) []beam.PCollection {
	scenes := graph.FindScenes(s, dir, plan)
	fragments, warped := graph.Warp(s, dir, scenes) // schema.Tile
	composed := graph.Compose(s, dir, fragments)
	return append(composed, warped)
}

// Run makes the map. It appears whole, or not at all.
func Run(ctx context.Context, job Job) (Result, error) {
	return launch.Committed(ctx, job, job.Options, writing{}.stage)
}

// writing is how a folder of maps, whose quicklooks follow their maps, departs from the job's Overwrite.
type writing struct{ keepMap, replaceQuicklook bool }

func (w writing) stage(ctx context.Context, commit *publish.Commit, job Job) (Result, error) {
	start := time.Now()
	options, err := job.mapOptions()
	if err := cmp.Or(job.checkNames(), err); err != nil {
		return Result{}, pipelines.Usage(err)
	}
	plan, recipe, err := launch.PlanSwath(ctx, job.Recordings)
	if err != nil {
		return Result{}, err
	}
	plan.Map, recipe.Options = options, append(recipe.Options, "geotiff", options)
	if job.Coastline != "" {
		if plan.Coast, err = launch.ReadCoastline(ctx, &recipe, job.Coastline); err != nil {
			return Result{}, err
		}
	}
	tiffOptions, quicklookOptions := job.Options, job.Options
	tiffOptions.Overwrite, quicklookOptions.Overwrite = job.Overwrite || w.keepMap, job.Overwrite || w.replaceQuicklook
	tiff, err := launch.NewOutput(ctx, job.Output, tiffOptions, recipe)
	if err != nil {
		return Result{}, err
	}
	tiff.Unchanged = tiff.Unchanged || w.keepMap
	quicklook := &launch.Output{Unchanged: true}
	if job.Quicklook != "" {
		if quicklook, err = launch.NewOutput(ctx, job.Quicklook, quicklookOptions, recipe); err != nil {
			return Result{}, err
		}
	}
	if tiff.Unchanged && quicklook.Unchanged {
		return Result{Skipped: true}, nil
	}
	result, err := job.execute(ctx, commit, plan, tiff, quicklook)
	result.Seconds = time.Since(start).Seconds()
	return result, err
}

func (j *Job) execute(ctx context.Context, commit *publish.Commit, plan *swath.Plan, tiff, quicklook *launch.Output) (Result, error) {
	l, err := launch.StartSwath(ctx, j.Options, tiff, plan,
		launch.Stage{Name: swath.Warping, Total: swath.StageTotal, Weight: 0.4},
		launch.Stage{Name: swath.Composing, Total: swath.StageTotal, Weight: 0.4})
	if err != nil {
		return Result{}, err
	}
	defer l.Close()
	tally, err := l.Run("geotiff", plan, func(s beam.Scope, dir string) []beam.PCollection { return build(s, dir, plan) })
	if err != nil {
		return Result{}, err
	}
	layout, reception, err := l.Reception(tally)
	if err != nil {
		return Result{}, err
	}
	grid, box := layout.Grid, layout.Grid.Box()
	result := Result{
		Reception: reception, Width: grid.Width, Height: grid.Height, Resolution: grid.Resolution,
		Box: [4]float64{box.West, box.South, box.East, box.North}, Channels: layout.Channels, Pixels: tally.Counts[swath.Pixels], Coast: layout.Coast,
		Dark: layout.Unlit(),
	}
	if result.Pixels == 0 {
		return Result{}, option.Errorf("no pixel of the map was received in all its channels; pass fewer %s, or another %s", option.Channels, option.BBox)
	}
	finished, err := swath.MapOf(l.Area, plan, layout)
	if err != nil {
		return Result{}, err
	}
	l.BeginCommit(output.Table{Pieces: []schema.Piece{{Bytes: finished.Bytes()}}})
	var both errgroup.Group
	if !tiff.Unchanged {
		both.Go(func() error { return commit.File(tiff.Target, tiff.Fingerprint, finished.WriteGeoTIFF) })
	}
	if !quicklook.Unchanged {
		both.Go(func() error {
			return commit.Companion(quicklook.Target, quicklook.Fingerprint, func(w io.Writer) (err error) {
				result.Dark, err = finished.WriteQuicklook(w)
				return err
			})
		})
	}
	err = both.Wait()
	return result, err
}
