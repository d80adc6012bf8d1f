// Package transforms lets another Beam pipeline cross-match its own rows.
package transforms

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"math"
	"reflect"
	"runtime"
	"sync"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine/budget"
	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/graph"
	"github.com/skybeam-project/skybeam/internal/graph/foreign"
	"github.com/skybeam-project/skybeam/internal/match/find"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/storage/lease"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

func init() {
	beam.RegisterType(reflect.TypeFor[healpix.Point]())
	beam.RegisterType(reflect.TypeFor[schema.Piece]())
	register.DoFn3x1[healpix.Point, beam.T, func(schema.Tally), error](&stageRowsFn{})
	register.DoFn3x1[int, func(*schema.Tally) bool, func([]byte), error](&planRowsFn{})
	register.Function2x0(piecesOf)
	register.DoFn2x1[schema.Piece, func(beam.X, beam.Y), error](&readPairsFn{})
	register.Emitter2[int64, schema.Piece]()
	register.Emitter2[beam.X, beam.Y]()
}

// MatchOptions says how a CrossMatch pairs rows.
type MatchOptions struct {
	// Staging is a folder that the launching program and all the workers share. The match keeps its rows under it.
	Staging string
	Radius  healpix.Angle // by default 1 arcsecond
	// Find is all (the default), best1, best2, mutual or best. A PCollection has no order, so a tie may go either way.
	Find string
	// Workers is about how many the pipeline has; by default, this machine's cores.
	Workers int
	// Memory is the budget of each worker process, which it holds its garbage collector to; by default half of its machine's.
	Memory int64
}

// CrossMatch matches two PCollections of another pipeline's own rows. It holds
// a staging folder, so it must stay open until that pipeline has run.
type CrossMatch struct {
	job     foreign.Job
	shape   plan.Shape
	lease   *lease.Lease
	area    *staging.Area
	applied bool
	closing sync.Once
}

// NewCrossMatch makes the staging for one use of Apply.
func NewCrossMatch(ctx context.Context, o MatchOptions) (*CrossMatch, error) {
	if o.Staging == "" {
		return nil, errors.New("a CrossMatch needs a Staging folder")
	}
	c := &CrossMatch{job: foreign.Job{Radius: o.Radius, Find: find.Name(o.Find), Workers: cmp.Or(max(o.Workers, 0), runtime.GOMAXPROCS(0))}}
	request, err := c.job.Check()
	if err != nil {
		return nil, option.Fields.Wrap(err)
	}
	c.shape = request.Shape()
	c.shape.Workers = c.job.Workers
	parent, err := storage.Abs(o.Staging)
	if err != nil {
		return nil, err
	}
	if c.lease, err = lease.Acquire(ctx, parent); err != nil {
		return nil, err
	}
	if c.area, err = staging.HostCluster(ctx, c.lease.Dir(), staging.Cluster{Memory: o.Memory, Needs: budget.Needs{Reserve: request.Reserve(math.MaxInt32)}}); err != nil {
		return nil, errors.Join(err, c.lease.Release())
	}
	return c, nil
}

// Close removes the staging. It may be called more than once.
func (c *CrossMatch) Close() error {
	c.closing.Do(c.area.Close)
	return c.lease.Release()
}

// Apply takes a KV<healpix.Point, A> and a KV<healpix.Point, B>, both bounded and in the
// global window, and returns the pairs as KV<A, B>. A row whose point has a NaN is in none.
func (c *CrossMatch) Apply(s beam.Scope, a, b beam.PCollection) beam.PCollection {
	if c.applied {
		panic("a skybeam CrossMatch is applied once; make another for each match")
	}
	c.applied = true
	s, dir := s.Scope("skybeam.CrossMatch"), c.area.Dir()
	var types [2]beam.EncodedType
	var staged []beam.PCollection
	for i, rows := range []beam.PCollection{a, b} {
		_, row := beam.ValidateKVType(rows)
		types[i].T = row.Type()
		staged = append(staged, beam.ParDo(s, &stageRowsFn{Dir: dir, Catalogue: int64(i), Type: types[i]}, rows))
	}
	planned := beam.ParDo(s, &planRowsFn{dir, c.job}, beam.GroupByKey(s, beam.AddFixedKey(s, beam.Flatten(s, staged...))))
	tallies := beam.Flatten(s, graph.Match(s, dir, c.shape, planned)...)
	return beam.ParDo(s, &readPairsFn{dir, types[0], types[1]}, graph.Spread(s, beam.ParDo(s, piecesOf, tallies)),
		beam.TypeDefinition{Var: beam.XType, T: types[0].T}, beam.TypeDefinition{Var: beam.YType, T: types[1].T})
}

type stageRowsFn struct {
	Dir       string
	Catalogue int64
	Type      beam.EncodedType

	writer  *foreign.Writer
	encoder beam.ElementEncoder
	encoded bytes.Buffer
}

func (f *stageRowsFn) ProcessElement(p healpix.Point, row beam.T, _ func(schema.Tally)) error {
	if f.writer == nil {
		area, err := staging.Join(f.Dir)
		if err != nil {
			return err
		}
		f.writer, f.encoder = new(foreign.NewWriter(area)), beam.NewElementEncoder(f.Type.T)
	}
	f.encoded.Reset()
	if err := f.encoder.Encode(row, &f.encoded); err != nil {
		return err
	}
	return f.writer.Add(p, f.encoded.Bytes())
}

func (f *stageRowsFn) FinishBundle(ctx context.Context, emit func(schema.Tally)) error {
	writer := f.writer
	f.writer = nil
	if writer == nil {
		return nil
	}
	defer writer.Close()
	var tally schema.Tally
	err := cmp.Or(ctx.Err(), writer.Finish(f.Catalogue, &tally))
	if err == nil {
		emit(tally)
	}
	return err
}

type planRowsFn struct {
	Dir string
	Job foreign.Job
}

func (f *planRowsFn) ProcessElement(_ int, next func(*schema.Tally) bool, ready func([]byte)) error {
	staged := graph.AddUp(next)
	var planned bool
	err := graph.Do(f.Dir, func(area *staging.Area) (err error) {
		planned, err = f.Job.Plan(area, staged)
		return err
	})
	if planned && err == nil {
		ready([]byte{})
	}
	return err
}

func piecesOf(tally schema.Tally, emit func(int64, schema.Piece)) {
	for _, piece := range tally.Pieces {
		emit(piece.Sequence>>32, piece)
	}
}

type readPairsFn struct {
	Dir  string
	A, B beam.EncodedType
}

func (f *readPairsFn) ProcessElement(piece schema.Piece, emit func(beam.X, beam.Y)) error {
	area, err := staging.Join(f.Dir)
	if err != nil {
		return err
	}
	decodeA, decodeB := beam.NewElementDecoder(f.A.T), beam.NewElementDecoder(f.B.T)
	return foreign.EachPair(area, piece, func(encodedA, encodedB []byte) error {
		a, errA := decodeA.Decode(bytes.NewReader(encodedA))
		b, errB := decodeB.Decode(bytes.NewReader(encodedB))
		if errA == nil && errB == nil {
			emit(a, b)
		}
		return cmp.Or(errA, errB)
	})
}
