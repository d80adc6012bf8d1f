// Package cone is the work of each stage of a cone search, in plain Go.
package cone

import (
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine/layout"
	"github.com/skybeam-project/skybeam/internal/engine/shuffle"
	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/source/scatter"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/format"
	"github.com/skybeam-project/skybeam/internal/table/output"
	"github.com/skybeam-project/skybeam/schema"
)

// Plan is a catalogue whose region has a cone, and the format to write its rows in.
type Plan struct {
	Catalog *source.Catalog
	Format  format.Extension
}

const planName = "cone"

// Share makes the plan known to the workers.
func (p *Plan) Share(area *staging.Area) error { return area.Put(planName, p) }

// NewReader returns one lane's reader. Rows wait in blocks of consecutive
// splits, because the types of text columns are open until all are read.
func NewReader(area *staging.Area) (*scatter.Reader, error) {
	plan, err := staging.Get[Plan](area, planName)
	if err != nil {
		return nil, err
	}
	splits := int64(len(plan.Catalog.Splits))
	blocks := min(splits, 256)
	return scatter.NewReader(area, plan.Catalog, int(blocks),
		func(dst []layout.Placement, split int64, points healpix.Points, first int32) []layout.Placement {
			for i := range int32(points.Len()) {
				dst = append(dst, layout.Placement{Row: first + i, Block: int32(split * blocks / splits)})
			}
			return dst
		}), nil
}

var separation = schema.Field{
	Name: "sep_arcsec", Type: schema.Float64, Unit: "arcsec", UCD: "pos.angDistance",
	Description: "Great-circle distance from the centre of the cone",
}

// Fields returns the output's columns: the catalogue's, then the separation. All splits must have been read.
func (p *Plan) Fields(area *staging.Area) ([]schema.Field, error) {
	packed, err := scatter.Fields(area, p.Catalog)
	var fields []schema.Field
	for _, column := range p.Catalog.Packed().Chosen {
		fields = append(fields, packed[column])
	}
	for i := range fields {
		if strings.EqualFold(fields[i].Name, separation.Name) {
			fields[i].Name += "_1"
		}
	}
	return table.NameApart(append(fields, separation)), err
}

// Writer encodes the rows that were found.
type Writer struct {
	centre  healpix.Point
	fields  []schema.Field
	sources []scatter.Source
	side    *shuffle.Side
	sink    *output.Sink
	rows    []int32
	report  schema.Tally
}

// NewWriter returns one lane's writer.
func NewWriter(area *staging.Area) (*Writer, error) {
	plan, err := staging.Get[Plan](area, planName)
	if err != nil {
		return nil, err
	}
	packed := plan.Catalog.Packed()
	w := &Writer{centre: plan.Catalog.Region.Cone.Centre, side: shuffle.NewSide(area, packed.Fields, min(area.Lane/8, 16<<20))}
	if w.fields, err = plan.Fields(area); err != nil {
		return nil, err
	}
	for _, column := range packed.Chosen {
		w.sources = append(w.sources, scatter.Source{Column: column, Text: packed.Fields[column].Type == schema.Text})
	}
	w.sink = output.NewSink(area, plan.Format, w.fields, area.Lane/4)
	return w, nil
}

// Do encodes a block as a piece.
func (w *Writer) Do(group schema.BlockGroup) error {
	if err := w.side.Open(group.Packs, 0); err != nil {
		return err
	}
	for _, tile := range w.side.All {
		if err := w.side.Load(tile); err != nil {
			return err
		}
		for len(w.rows) < w.side.Tile.Len() {
			w.rows = append(w.rows, int32(len(w.rows)))
		}
		for rows := range slices.Chunk(w.rows[:w.side.Tile.Len()], w.sink.Room(w.side.Tile.MaxRowSize())) {
			if err := w.write(rows); err != nil {
				return err
			}
		}
	}
	return w.sink.EndPiece(group.Block, &w.report)
}

func (w *Writer) write(rows []int32) error {
	out, points := w.sink.Rows, source.PointsOf(w.side.Tile)
	for i, source := range w.sources {
		if err := source.Gather(&out[i], &w.fields[i], w.side.Tile, rows); err != nil {
			return err
		}
	}
	for _, row := range rows {
		schema.Append(&out[len(out)-1], healpix.Separation(w.centre, points.At(int(row))).Arcsec())
	}
	return w.sink.Added()
}

// Finish returns a report of the lane's pieces.
func (w *Writer) Finish() ([]schema.Pack, schema.Tally, error) { return nil, w.report, nil }

// Close discards an unfinished piece.
func (w *Writer) Close() { w.sink.Close() }
