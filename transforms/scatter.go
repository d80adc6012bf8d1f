package transforms

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/skybeam-project/skybeam/internal/cone"
	"github.com/skybeam-project/skybeam/internal/index"
	"github.com/skybeam-project/skybeam/internal/scatter"
	"github.com/skybeam-project/skybeam/internal/staging"
	"github.com/skybeam-project/skybeam/schema"
)

func init() {
	register.DoFn4x1[context.Context, int64, func(int64, schema.Pack), func(schema.Report), error](&scatterFn{})
	register.Function2x1(asGroup)
	register.Emitter2[int64, schema.Pack]()
	register.DoFn3x1[context.Context, schema.BlockGroup, func(schema.Report), error](&writeConeFn{})
}

// Blocks says where Scatter sends rows.
type Blocks string

// The kinds of blocks.
const (
	ToTiles  Blocks = "tiles"  // those of Tile, with copies in the margins
	ToSplits Blocks = "splits" // for a cone search, which keeps the rows' order
)

var readers = map[Blocks]func(*staging.Area) (*scatter.Reader, error){ToTiles: index.NewReader, ToSplits: cone.NewReader}

// Scatter reads the splits (int64) of one catalogue. It returns a schema.BlockGroup for each block that has rows, and schema.Reports.
func Scatter(s beam.Scope, dir string, to Blocks, splits beam.PCollection) (groups, reports beam.PCollection) {
	s = s.Scope("Scatter")
	packs, reports := beam.ParDo2(s, &scatterFn{Dir: dir, To: to}, splits)
	return beam.Reshuffle(s, beam.ParDo(s, asGroup, beam.GroupByKey(s, packs))), reports
}

type scatterFn struct {
	Dir   string
	To    Blocks
	lanes lanes[int64, *scatter.Reader]
}

func (f *scatterFn) ProcessElement(ctx context.Context, split int64, _ func(int64, schema.Pack), _ func(schema.Report)) error {
	return f.lanes.submit(ctx, f.Dir, split, readers[f.To])
}

func (f *scatterFn) FinishBundle(ctx context.Context, emitPack func(int64, schema.Pack), emitReport func(schema.Report)) error {
	return f.lanes.finish(ctx, func(r *scatter.Reader) (func(), error) {
		packs, report, err := r.Finish()
		return func() {
			for _, pack := range packs {
				emitPack(pack.Key.Block, pack)
			}
			emitReport(report)
		}, err
	})
}

func asGroup(block int64, next func(*schema.Pack) bool) schema.BlockGroup {
	return schema.BlockGroup{Block: block, Shares: 1, Packs: collect(next)}
}

// WriteCone encodes the rows of each schema.BlockGroup with their distance from a cone's centre.
// It returns schema.Reports, which name the pieces.
func WriteCone(s beam.Scope, dir string, groups beam.PCollection) beam.PCollection {
	return beam.ParDo(s.Scope("WriteCone"), &writeConeFn{Dir: dir}, groups)
}

type writeConeFn struct {
	Dir   string
	lanes lanes[schema.BlockGroup, *cone.Writer]
}

func (f *writeConeFn) ProcessElement(ctx context.Context, group schema.BlockGroup, _ func(schema.Report)) error {
	return f.lanes.submit(ctx, f.Dir, group, cone.NewWriter)
}

func (f *writeConeFn) FinishBundle(ctx context.Context, emit func(schema.Report)) error {
	return finishReports(ctx, &f.lanes, emit)
}
