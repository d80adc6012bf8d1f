package graph

import (
	"context"
	"fmt"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/skybeam-project/skybeam/internal/engine"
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
func Warp(s beam.Scope, dir string, scenes beam.PCollection) (fragments, tallies beam.PCollection) {
	return beam.ParDo2(s.Scope("Warp"), &warpFn{Dir: dir}, scenes)
}

type warpFn struct {
	Dir   string
	lanes bundle[int64, swath.Tiles]
}

func (f *warpFn) ProcessElement(ctx context.Context, scene int64, _ func(schema.Tile), _ func(schema.Tally)) error {
	return f.lanes.submit(ctx, f.Dir, scene, func(area *staging.Area, _ int64) (engine.Worker[int64, swath.Tiles], error) {
		return swath.NewProjector(area)
	})
}

func (f *warpFn) FinishBundle(ctx context.Context, emit func(schema.Tile), emitTally func(schema.Tally)) error {
	return finishTiles(ctx, &f.lanes, emit, emit, emitTally)
}

// Compose groups fragments (schema.Tile) by tile, and encodes the tiles and their
// overviews, whose list it leaves in staging for the launcher. It returns tallies.
func Compose(s beam.Scope, dir string, fragments beam.PCollection) (tallies []beam.PCollection) {
	s = s.Scope("Compose")
	var finished []beam.PCollection
	for _, top := range swath.Rounds {
		round := s.Scope(fmt.Sprint("UpToLevel", top))
		groups := beam.GroupByKey(round, beam.ParDo(round, &keyTileFn{top}, fragments))
		next, tiles, tally := beam.ParDo3(round, &composeFn{Dir: dir}, groups)
		fragments, finished, tallies = next, append(finished, tiles), append(tallies, tally)
	}
	beam.ParDo0(s, &gatherFn{dir}, beam.GroupByKey(s, beam.AddFixedKey(s, beam.Flatten(s, finished...))))
	return tallies
}

type keyTileFn struct{ Top int64 }

func (f *keyTileFn) ProcessElement(t schema.Tile) (int64, schema.Tile) {
	return swath.GroupOf(t, f.Top), t
}

type composeFn struct {
	Dir   string
	lanes bundle[[]schema.Tile, swath.Tiles]
}

func (f *composeFn) ProcessElement(ctx context.Context, _ int64, next func(*schema.Tile) bool, _, _ func(schema.Tile), _ func(schema.Tally)) error {
	return f.lanes.submit(ctx, f.Dir, collect(next), func(area *staging.Area, _ []schema.Tile) (engine.Worker[[]schema.Tile, swath.Tiles], error) {
		return swath.NewComposer(area)
	})
}

func (f *composeFn) FinishBundle(ctx context.Context, emitFragment, emitFinished func(schema.Tile), emitTally func(schema.Tally)) error {
	return finishTiles(ctx, &f.lanes, emitFragment, emitFinished, emitTally)
}

func finishTiles[In any](ctx context.Context, b *bundle[In, swath.Tiles], emitFragment, emitFinished func(schema.Tile), emitTally emitTally) error {
	lanes, err := b.finish(ctx)
	for _, lane := range lanes {
		for _, t := range lane.Tiles {
			if swath.IsFinished(t) {
				emitFinished(t)
			} else {
				emitFragment(t)
			}
		}
		emitTally(lane.Tally)
	}
	return err
}

type gatherFn struct{ Dir string }

func (f *gatherFn) ProcessElement(ctx context.Context, _ int, next func(*schema.Tile) bool) error {
	tiles := collect(next)
	if err := ctx.Err(); err != nil {
		return err // the list may be cut short
	}
	return Do(f.Dir, func(area *staging.Area) error { return swath.Gather(area, tiles) })
}
