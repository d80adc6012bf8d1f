package transforms

import (
	"context"
	"fmt"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/swath"
	"github.com/skybeam-project/skybeam/schema"
)

func init() {
	beam.RegisterType(reflect.TypeFor[schema.Tile]())
	register.DoFn4x1[context.Context, int64, func(schema.Tile), func(schema.Tally), error](&warpFn{})
	register.DoFn1x2[schema.Tile, int64, schema.Tile](&keyTileFn{})
	register.DoFn6x1[context.Context, int64, func(*schema.Tile) bool, func(schema.Tile), func(schema.Tile), func(schema.Tally), error](&composeFn{})
	register.DoFn3x1[context.Context, int, func(*schema.Tile) bool, error](&gatherFn{})
	register.Emitter1[schema.Tile]()
	register.Iter1[schema.Tile]()
}

// Warp puts the numbered scenes (int64) on the map. It returns each one's part
// of each tile (schema.Tile), and tallies.
func Warp(s beam.Scope, dir string, scenes beam.PCollection) (fragments, reports beam.PCollection) {
	return beam.ParDo2(s.Scope("Warp"), &warpFn{Dir: dir}, scenes)
}

type warpFn struct {
	Dir   string
	lanes lanes[int64, *swath.Projector]
}

func (f *warpFn) ProcessElement(ctx context.Context, scene int64, _ func(schema.Tile), _ func(schema.Tally)) error {
	return f.lanes.submit(ctx, f.Dir, scene, swath.NewProjector)
}

func (f *warpFn) FinishBundle(ctx context.Context, emit func(schema.Tile), emitReport func(schema.Tally)) error {
	return finishTiles(ctx, &f.lanes, emit, emit, emitReport)
}

// Compose groups fragments (schema.Tile) by tile, and encodes the tiles and their
// overviews, whose list it leaves in staging for the launcher. It returns tallies.
func Compose(s beam.Scope, dir string, fragments beam.PCollection) (reports []beam.PCollection) {
	s = s.Scope("Compose")
	var finished []beam.PCollection
	for _, top := range swath.Rounds {
		round := s.Scope(fmt.Sprint("UpToLevel", top))
		groups := beam.GroupByKey(round, beam.ParDo(round, &keyTileFn{top}, fragments))
		next, tiles, report := beam.ParDo3(round, &composeFn{Dir: dir}, groups)
		fragments, finished, reports = next, append(finished, tiles), append(reports, report)
	}
	beam.ParDo0(s, &gatherFn{dir}, beam.GroupByKey(s, beam.AddFixedKey(s, beam.Flatten(s, finished...))))
	return reports
}

type keyTileFn struct{ Top int64 }

func (f *keyTileFn) ProcessElement(t schema.Tile) (int64, schema.Tile) {
	return swath.GroupOf(t, f.Top), t
}

type composeFn struct {
	Dir   string
	lanes lanes[[]schema.Tile, *swath.Composer]
}

func (f *composeFn) ProcessElement(ctx context.Context, _ int64, next func(*schema.Tile) bool, _, _ func(schema.Tile), _ func(schema.Tally)) error {
	return f.lanes.submit(ctx, f.Dir, collect(next), swath.NewComposer)
}

func (f *composeFn) FinishBundle(ctx context.Context, emitFragment, emitFinished func(schema.Tile), emitReport func(schema.Tally)) error {
	return finishTiles(ctx, &f.lanes, emitFragment, emitFinished, emitReport)
}

// tiler is a worker that stages tiles.
type tiler[In any] interface {
	reporter[In]
	Tiles() []schema.Tile
}

func finishTiles[In any, W tiler[In]](ctx context.Context, l *lanes[In, W], emitFragment, emitFinished func(schema.Tile), emitReport func(schema.Tally)) error {
	return l.finish(ctx, func(w W) (func(), error) {
		tiles, report := w.Tiles(), w.Report()
		return func() {
			for _, t := range tiles {
				if swath.IsFinished(t) {
					emitFinished(t)
				} else {
					emitFragment(t)
				}
			}
			emitReport(report)
		}, nil
	})
}

type gatherFn struct{ Dir string }

func (f *gatherFn) ProcessElement(ctx context.Context, _ int, next func(*schema.Tile) bool) error {
	tiles := collect(next)
	if err := ctx.Err(); err != nil {
		return err // the list may be cut short
	}
	return work(f.Dir, func(area *staging.Area) error { return swath.Gather(area, tiles) })
}
