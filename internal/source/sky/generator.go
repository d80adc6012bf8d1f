package sky

import (
	"fmt"
	"math"
	"strconv"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/table/format"
	"github.com/skybeam-project/skybeam/internal/table/output"
	"github.com/skybeam-project/skybeam/schema"
)

// Plan is a model, and the format to write it in.
type Plan struct {
	Model
	Format format.Extension
}

const (
	// Generating names the stage in a job's progress, which counts rows.
	Generating = "generating"
	// Counterparts names the count of A's rows that have one.
	Counterparts = "counterparts"

	pieceRows = 1 << 19

	wideMagnitudes, wideFluxes = 12, 6
)

// Pieces returns the numbers of a catalogue's pieces: first up to end.
func (m *Model) Pieces(catalogue int) (first, end int64) {
	for _, rows := range m.Rows[:catalogue+1] {
		first, end = end, end+max((rows+pieceRows-1)/pieceRows, 1)
	}
	return first, end
}

// Fields returns a catalogue's columns.
func (m *Model) Fields(catalogue int) []schema.Field {
	fields := []schema.Field{
		{Name: "id", Type: schema.Int64},
		{Name: "ra", Type: schema.Float64, Unit: "deg"},
		{Name: "dec", Type: schema.Float64, Unit: "deg"},
	}
	if m.Wide {
		for i := range wideMagnitudes {
			fields = append(fields, schema.Field{Name: fmt.Sprint("mag", i), Type: schema.Float32})
		}
		for i := range wideFluxes {
			fields = append(fields, schema.Field{Name: fmt.Sprint("flux", i), Type: schema.Float64, Nullable: true})
		}
		fields = append(fields, schema.Field{Name: "flags", Type: schema.Int32}, schema.Field{Name: "name", Type: schema.String})
	}
	if catalogue == 0 {
		fields = append(fields, schema.Field{Name: "counterpart", Type: schema.Int64, Nullable: true, Description: "The id of the same object in B"})
	}
	return fields
}

// Generator writes pieces of the catalogues in one lane.
type Generator struct {
	area  *staging.Area
	model *Model
	dice  *dice
	sinks [2]*output.Sink
	tally schema.Tally
}

// NewGenerator returns a generator for the plan that was shared.
func NewGenerator(area *staging.Area) (*Generator, error) {
	plan, err := staging.PlanOf[Plan](area)
	if err != nil {
		return nil, err
	}
	g := &Generator{area: area, model: &plan.Model, dice: newDice()}
	for i := range g.sinks {
		g.sinks[i] = output.NewSink(&area.Workspace, plan.Format, plan.Fields(i), area.Lane/3)
	}
	return g, nil
}

// Do writes one piece.
func (g *Generator) Do(piece int64) error {
	catalogue, first := 0, piece*pieceRows
	if firstB, _ := g.model.Pieces(1); piece >= firstB {
		catalogue, first = 1, (piece-firstB)*pieceRows
	}
	sink, end := g.sinks[catalogue], min(first+pieceRows, g.model.Rows[catalogue])
	const step = 1024
	for row := first; row < end && g.area.Err() == nil; row += step {
		g.appendRows(sink.Rows, catalogue, row, min(row+step, end))
		if err := sink.Added(); err != nil {
			return err
		}
	}
	if err := g.area.Err(); err != nil {
		return err
	}
	g.area.Progress.Advance(Generating, end-first)
	return sink.EndPiece(piece, &g.tally)
}

func (g *Generator) appendRows(dst schema.Batch, catalogue int, first, end int64) {
	var counterparts int64
	for row := first; row < end; row++ {
		var p healpix.Point
		if catalogue == 1 {
			p = healpix.PointOf(g.model.vectorB(g.dice, row))
		} else {
			var counterpart int64
			p, counterpart = g.model.rowA(g.dice, row)
			if counterpart < 0 {
				dst[len(dst)-1].AppendNull()
			} else {
				schema.Append(&dst[len(dst)-1], firstID[1]+counterpart)
				counterparts++
			}
		}
		schema.Append(&dst[0], firstID[catalogue]+row)
		schema.Append(&dst[1], p.RA)
		schema.Append(&dst[2], p.Dec)
		if g.model.Wide {
			appendExtras(dst[3:], g.dice.reset(g.model.Seed, streamExtras+catalogue, row))
		}
	}
	g.tally.Count(Counterparts, counterparts)
}

func appendExtras(dst schema.Batch, d *dice) {
	for i := range wideMagnitudes {
		schema.Append(&dst[i], float32(18+2*d.NormFloat64()))
	}
	dst = dst[wideMagnitudes:]
	for i := range wideFluxes {
		if d.IntN(10) == 0 {
			dst[i].AppendNull()
		} else {
			schema.Append(&dst[i], math.Exp(d.NormFloat64()))
		}
	}
	flags, name := &dst[wideFluxes], &dst[wideFluxes+1]
	schema.Append(flags, d.Int32N(1<<12))
	name.Data = strconv.AppendInt(append(name.Data, "SKY "...), 1e9+d.Int64N(9e9), 10)
	name.EndValue()
}

// Finish returns the lane's pieces and counts.
func (g *Generator) Finish() (schema.Tally, error) { return g.tally, nil }

// Close discards unfinished pieces.
func (g *Generator) Close() {
	g.sinks[0].Close()
	g.sinks[1].Close()
}
