package join

import (
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/engine/budget"
	"github.com/skybeam-project/skybeam/internal/match/find"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/table/output"
	"github.com/skybeam-project/skybeam/schema"
)

// picks is what one catalogue gives to some output rows.
type picks struct {
	window  schema.Batch
	rowSize int     // the most that a row of the window takes
	rows    []int32 // negative for an output row that has nothing from this catalogue
	gaps    bool    // some are
	filled  []int32 // if so, the rows with 0 in the gaps

	sep   []healpix.Angle // from the first catalogue's row
	score []float64
	// chances is set for the first catalogue, where the choice Weighs.
	chances []find.Chance
}

func picksOf(window schema.Batch) picks { return picks{window: window, rowSize: window.MaxRowSize()} }

func (p picks) slice(lo, hi int) picks {
	p.rows = p.rows[lo:hi]
	if p.sep != nil {
		p.sep, p.score = p.sep[lo:hi], p.score[lo:hi]
	}
	if p.chances != nil {
		p.chances = p.chances[lo:hi]
	}
	p.gaps = slices.Min(p.rows) < 0
	return p
}

// rowWriter gathers the columns of the rows that were chosen, and passes them to the output.
type rowWriter struct {
	work       *engine.Workspace
	catalogues int
	columns    []column
	sink       *output.Sink
	toSort     *sortRun // if set, rows go there in place of the sink

	// These are for the first catalogue's loaded window.
	candidates candidates
	members    *find.Members

	// objects has those of the rows that are being written, and inputs the part of those rows from first on.
	objects find.Objects
	first   int
	inputs  []picks
	nothing []int32
	filled  [plan.MaxCatalogs][]int32
}

// sinkBytes is what a lane's sink may hold.
func sinkBytes(b budget.Budget) int64 { return b.Lane / 4 }

func newRowWriter(work *engine.Workspace, k *plan.Known) *rowWriter {
	w := &rowWriter{work: work, catalogues: len(k.Catalogs), columns: columnsOf(k)}
	fields := fieldsOf(w.columns)
	w.sink = output.NewSink(work, k.Format, fields, sinkBytes(work.Budget))
	if k.KeepOrder {
		w.toSort = newSortRun(work, k, fields)
	}
	return w
}

// writeAlone writes rows of one catalogue's window with nothing from the others.
func (w *rowWriter) writeAlone(catalogue int, window schema.Batch, rows []int32) error {
	if len(rows) == 0 {
		return nil
	}
	for len(w.nothing) < len(rows) {
		w.nothing = append(w.nothing, -1)
	}
	inputs := slices.Repeat([]picks{{rows: w.nothing[:len(rows)]}}, w.catalogues)
	inputs[catalogue] = picksOf(window)
	inputs[catalogue].rows = rows
	return w.write(inputs)
}

// write takes the picks of each catalogue.
func (w *rowWriter) write(inputs []picks) error {
	rowSize, dst := 8*len(w.columns), w.sink.Rows
	for i := range inputs {
		rowSize += inputs[i].rowSize
	}
	if w.toSort != nil {
		dst = w.toSort.run.Rows
	}
	for lo, n, room := 0, len(inputs[0].rows), w.sink.Room(rowSize); lo < n; lo += room {
		w.inputs, w.first = w.inputs[:0], lo
		for i := range inputs {
			p := inputs[i].slice(lo, min(lo+room, n))
			if p.gaps {
				p.filled = append(w.filled[i][:0], p.rows...)
				for j, row := range p.filled {
					p.filled[j] = max(row, 0)
				}
				w.filled[i] = p.filled
			}
			w.inputs = append(w.inputs, p)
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
	if w.toSort != nil {
		return w.toSort.added(w.inputs)
	}
	if err := w.sink.Added(); err != nil {
		return err
	}
	return w.work.Err()
}

func (w *rowWriter) close() {
	w.sink.Close()
	if w.toSort != nil {
		w.toSort.writer.Release()
	}
}
