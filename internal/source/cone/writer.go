package cone

import (
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/engine/layout"
	"github.com/skybeam-project/skybeam/internal/engine/pack"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/source/partition"
	"github.com/skybeam-project/skybeam/internal/table/format"
	"github.com/skybeam-project/skybeam/internal/table/output"
	"github.com/skybeam-project/skybeam/schema"
)

// Plan is a catalogue whose region has a cone, and the format to write its rows in.
type Plan struct {
	Catalog *source.Catalog
	Format  format.Extension
}

// Fields returns the output's columns.
func (p *Plan) Fields(census *partition.Census) []schema.Field {
	return columnsOf(p.Catalog, census.Kinds[0], false).fields
}

// NewPartitioner returns one lane's reader. Rows wait in blocks of consecutive
// splits, because the types of text columns are open until all are read.
func NewPartitioner(work *engine.Workspace, plan *Plan) *partition.Partitioner {
	splits := int64(len(plan.Catalog.Splits))
	blocks := min(splits, 256)
	p := partition.NewForOne(work, plan.Catalog, int(blocks), func(dst []layout.Placement, split int64, points healpix.Points, first int32) []layout.Placement {
		for i := range int32(points.Len()) {
			dst = append(dst, layout.Placement{Row: first + i, Block: int32(split * blocks / splits)})
		}
		return dst
	})
	p.Scanners[0].Unnumbered = true // so that they come in the order in which they are stored
	return p
}

// Writer encodes the rows that were found.
type Writer struct {
	centre   healpix.Point
	columns  columns
	in       *pack.Reader
	sink     *output.Sink
	counting counting
	tally    schema.Tally
}

// NewWriter returns one lane's writer.
func NewWriter(work *engine.Workspace, plan *Plan, census *partition.Census) *Writer {
	c := plan.Catalog
	w := &Writer{centre: c.Region.Cone.Centre, columns: columnsOf(c, census.Kinds[0], false), in: pack.NewReader(work, c.Packed().Fields, min(work.Lane/8, 16<<20))}
	w.sink = output.NewSink(work, plan.Format, w.columns.fields, work.Lane/4)
	return w
}

// Do encodes a block as a piece.
func (w *Writer) Do(task schema.Task) error {
	if err := w.in.Open(task.Packs, 0); err != nil {
		return err
	}
	for _, window := range w.in.Windows {
		if err := w.in.Load(window); err != nil {
			return err
		}
		for rows := range slices.Chunk(w.counting.upTo(w.in.Window.Len()), w.sink.Room(w.in.Window.MaxRowSize())) {
			if err := w.columns.add(w.sink.Rows, w.in.Window, rows, w.centre); err != nil {
				return err
			}
			if err := w.sink.Added(); err != nil {
				return err
			}
		}
	}
	return w.sink.EndPiece(task.Number, &w.tally)
}

// Finish returns a tally of the lane's pieces.
func (w *Writer) Finish() (schema.Tally, error) { return w.tally, nil }

// Close discards an unfinished piece.
func (w *Writer) Close() { w.sink.Close() }
