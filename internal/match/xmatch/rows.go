package xmatch

import (
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/table/output"
	"github.com/skybeam-project/skybeam/schema"
)

// picks is what one catalogue gives to some output rows.
type picks struct {
	tile    schema.Batch
	rowSize int     // the most that a row of the tile takes
	rows    []int32 // negative for an output row that has nothing from this catalogue
	gaps    bool    // some are

	sep   []healpix.Angle // from the first catalogue's row
	score []float64
}

func picksOf(tile schema.Batch) picks { return picks{tile: tile, rowSize: tile.MaxRowSize()} }

func (p picks) slice(lo, hi int) picks {
	if p.rows = p.rows[lo:hi]; p.sep != nil {
		p.sep, p.score = p.sep[lo:hi], p.score[lo:hi]
	}
	p.gaps = slices.Min(p.rows) < 0
	return p
}

// rowWriter gathers the columns of the rows that were chosen, and passes them to the output.
type rowWriter struct {
	block   *block
	columns []column
	sink    *output.Sink
	order   *orderPost // if set, rows go there in place of the sink

	// These are for the first catalogue's loaded tile.
	candidates   candidates
	groups       []group
	completeness float64

	sides   []picks
	nothing []int32
}

func newRowWriter(b *block) (w *rowWriter, err error) {
	w = &rowWriter{block: b, columns: b.facts.columns()}
	fields := fieldsOf(w.columns)
	w.sink = output.NewSink(b.area, b.plan.Format, fields, sinkBytes(b.area.Budget))
	if b.plan.KeepOrder {
		w.order = newOrderPost(b, fields)
	}
	w.completeness, err = CompletenessOf(b.area, b.plan)
	return w, err
}

// writeAlone writes rows of one catalogue's tile with nothing from the others.
func (w *rowWriter) writeAlone(catalogue int, tile schema.Batch, rows []int32) error {
	if len(rows) == 0 {
		return nil
	}
	for len(w.nothing) < len(rows) {
		w.nothing = append(w.nothing, -1)
	}
	sides := slices.Repeat([]picks{{rows: w.nothing[:len(rows)]}}, len(w.block.sides))
	sides[catalogue] = picksOf(tile)
	sides[catalogue].rows = rows
	return w.write(sides)
}

// write takes the picks of each catalogue.
func (w *rowWriter) write(sides []picks) error {
	rowSize, dst := 8*len(w.columns), w.sink.Rows
	for i := range sides {
		rowSize += sides[i].rowSize
	}
	if w.order != nil {
		dst = w.order.run.Rows
	}
	for lo, n, room := 0, len(sides[0].rows), w.sink.Room(rowSize); lo < n; lo += room {
		w.sides = w.sides[:0]
		for i := range sides {
			w.sides = append(w.sides, sides[i].slice(lo, min(lo+room, n)))
		}
		for i := range w.columns {
			if err := w.columns[i].append(&dst[i], w); err != nil {
				return err
			}
		}
		if err := w.pass(); err != nil {
			return err
		}
	}
	return nil
}

func (w *rowWriter) pass() error {
	if w.order != nil {
		return w.order.added(w.sides)
	}
	if err := w.sink.Added(); err != nil {
		return err
	}
	return w.block.area.Err()
}

func (w *rowWriter) endPiece(order int64, report *schema.Tally) error {
	return w.sink.EndPiece(order, report)
}

func (w *rowWriter) finish(report schema.Tally) ([]schema.Pack, schema.Tally, error) {
	if w.order != nil {
		packs, report, err := w.order.finish(report, w.order.run)
		report.Count(Packs, -int64(len(packs))) // the summary counts those that bring rows to blocks
		return packs, report, err
	}
	return nil, report, nil
}

func (w *rowWriter) close() {
	if w.sink.Close(); w.order != nil {
		w.order.writer.Release()
	}
}
