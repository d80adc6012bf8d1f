package index

import (
	"math"
	"slices"

	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/engine/budget"
	"github.com/skybeam-project/skybeam/internal/engine/pack"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/source/hats"
	"github.com/skybeam-project/skybeam/internal/source/partition"
	"github.com/skybeam-project/skybeam/internal/table/format"
	"github.com/skybeam-project/skybeam/internal/table/output"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Writer sorts each leaf's rows, and encodes them as its leaf and its margin.
type Writer struct {
	work    *engine.Workspace
	plan    *Plan
	leaves  *Leaves
	columns *columns
	inputs  [2]*pack.Reader
	old     *partition.Fetcher
	sink    *output.Sink
	tally   schema.Tally
	skyMap  hats.SkyMap // of the new rows

	parts                  []part
	rowSize, usualSize     int
	entries, margin, spare []entry
	rows, order            []int32
	merged                 schema.Batch
	inGroup                int
}

// A part is as many of the old or the new rows as fit in memory.
type part struct {
	origin int
	pack.Range
}

// The kinds of a block's pieces. A piece's sequence is its block times two, plus its kind.
const (
	leafPiece = iota
	marginPiece
)

// A lane holds a part of the old and of the new rows, which may have grown to twice its size and has its
// packs beside it, then twice as much of merged rows, the entries and the sink.
func partBytes(b budget.Budget) int64 { return min(b.Lane/12, 512<<20) }

// NewWriter returns one lane's writer.
func NewWriter(work *engine.Workspace, plan *Plan, leaves *Leaves, census *partition.Census) (_ *Writer, err error) {
	w := &Writer{work: work, plan: plan, leaves: leaves, skyMap: hats.NewSkyMap()}
	if w.columns, err = plan.columns(census); err != nil {
		return nil, err
	}
	w.inputs[fromNew] = pack.NewReader(work, plan.Catalog.Packed().Fields, partBytes(work.Budget))
	if old := plan.Old; old != nil {
		w.inputs[fromOld] = pack.NewReader(work, old.Packed().Fields, partBytes(work.Budget))
		s := old.NewScanner()
		w.old = &partition.Fetcher{Catalog: old, Scanner: s, Layout: &leaves.Layout, Copied: true, Take: s.Take}
	}
	w.merged = schema.NewBatch(w.columns.fields)
	w.sink = output.NewSink(work, format.Parquet, w.columns.fields, work.Lane/4)
	return w, nil
}

// Do writes a leaf.
func (w *Writer) Do(task schema.Task) error {
	block := int(task.Number)
	if err := w.open(block, task.Packs); err != nil {
		return err
	}
	var rows int64
	for _, p := range w.parts {
		rows += p.End - p.Start
	}
	free := func() { w.entries, w.margin, w.spare, w.order = nil, nil, nil, nil }
	tooLarge := option.Errorf("a leaf of %d rows is too large to sort; lower %s or %s", rows, option.Margin, option.LeafRows)
	return w.work.Hold(w.work.Context, rows*entrySize, func() error { return w.writeBlock(task) }, free, tooLarge)
}

func (w *Writer) writeBlock(task schema.Task) error {
	block := int(task.Number)
	if err := w.list(block); err != nil {
		return err
	}
	for kind, entries := range [][]entry{leafPiece: w.entries, marginPiece: w.margin} {
		// A leaf whose margin alone has grown stays as it is.
		if kind == leafPiece && !slices.Contains(w.leaves.Cut, task.Number) &&
			!slices.ContainsFunc(entries, func(e entry) bool { return w.parts[e.part].origin == fromNew }) {
			continue
		}
		w.spare = slices.Grow(w.spare[:0], len(entries))[:len(entries)]
		sortEntries(entries, w.spare)
		if err := w.write(entries); err != nil {
			return err
		}
		if err := w.sink.EndPiece(2*task.Number+int64(kind), &w.tally); err != nil {
			return err
		}
	}
	w.work.Progress.Advance(Sorting, w.inputs[fromNew].Rows())
	return nil
}

// open finds a block's parts: the old rows first, as they have the lower numbers.
func (w *Writer) open(block int, packs []schema.Pack) error {
	w.parts = w.parts[:0]
	add := func(origin int) {
		for _, r := range w.inputs[origin].Windows {
			w.parts = append(w.parts, part{origin, r})
		}
	}
	if w.old != nil {
		if err := w.old.Fetch(w.work.Context, w.inputs[fromOld], block); err != nil {
			return err
		}
		add(fromOld)
	}
	if err := w.inputs[fromNew].Open(packs, 0); err != nil {
		return err
	}
	add(fromNew)
	return nil
}

// entrySize is what sorting takes for each row: its entry twice over, with room to grow, and its place in order.
const entrySize = 56

// Reserve returns the most memory that a lane may need to borrow, for a leaf that cannot be cut as small as the others.
func (p *Plan) Reserve() int64 {
	if p.Old != nil {
		return entrySize * (p.Catalog.Rows + p.Old.Rows)
	}
	return entrySize * p.Catalog.Rows
}

func (w *Writer) load(p part) (schema.Batch, error) {
	return w.inputs[p.origin].Window, w.inputs[p.origin].Load(p.Range)
}

// list sets the entries of the block's own rows, and of its margin.
func (w *Writer) list(block int) error {
	w.entries, w.margin, w.rowSize, w.usualSize = w.entries[:0], w.margin[:0], 0, 1
	for i, p := range w.parts {
		window, err := w.load(p)
		if err != nil {
			return err
		}
		w.rowSize, w.usualSize = max(w.rowSize, window.MaxRowSize()), max(w.usualSize, window.Size()/window.Len())
		points := source.PointsOf(window)
		if block == w.leaves.noPosition() {
			for row := range points.Len() {
				w.entries = append(w.entries, entry{math.MaxUint64, int32(i), int32(row)}) // written as -1
			}
			continue
		}
		own := w.leaves.Cells[block].Span()
		for row, fineCell := range points.FineCells() {
			if e := (entry{uint64(fineCell), int32(i), int32(row)}); own.Holds(fineCell) {
				w.entries = append(w.entries, e)
				if p.origin == fromNew {
					w.skyMap.Count(fineCell)
				}
			} else {
				w.margin = append(w.margin, e)
			}
		}
	}
	return nil
}

// write encodes rows in the order of the entries.
func (w *Writer) write(entries []entry) error {
	w.inGroup = 0
	if len(w.parts) == 1 {
		p := w.parts[0]
		w.order = w.order[:0]
		for _, e := range entries {
			w.order = append(w.order, e.row)
		}
		return w.emit(entries, func(rows []int32) error {
			return w.columns.gather(w.sink.Rows, p.origin, w.inputs[p.origin].Window, rows)
		})
	}
	for window := range slices.Chunk(entries, max(int(2*partBytes(w.work.Budget))/w.usualSize, 1)) {
		if err := w.merge(window); err != nil {
			return err
		}
		err := w.emit(window, func(rows []int32) error {
			w.sink.Rows[1:].AppendRows(w.merged[1:], rows)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// merge collects the rows of some entries from all the parts, and sets order to the place of each.
func (w *Writer) merge(entries []entry) error {
	w.merged.Reset()
	w.order = slices.Grow(w.order[:0], len(entries))[:len(entries)]
	for i, p := range w.parts {
		w.rows = w.rows[:0]
		before := w.merged[1].Len()
		for at, e := range entries {
			if int(e.part) == i {
				w.order[at], w.rows = int32(before+len(w.rows)), append(w.rows, e.row)
			}
		}
		if len(w.rows) == 0 {
			continue
		}
		window, err := w.load(p)
		if err != nil {
			return err
		}
		if err := w.columns.gather(w.merged, p.origin, window, w.rows); err != nil {
			return err
		}
	}
	return nil
}

// emit passes the entries to the sink in row groups. gather adds the other columns of some of order.
func (w *Writer) emit(entries []entry, gather func(rows []int32) error) error {
	for lo := 0; lo < len(entries); {
		hi := min(lo+w.sink.Room(w.rowSize), lo+hats.GroupRows-w.inGroup, len(entries))
		for i, keys := 0, schema.Extend[uint64](&w.sink.Rows[0], hi-lo); i < len(keys); i++ {
			keys[i] = entries[lo+i].key
		}
		if err := gather(w.order[lo:hi]); err != nil {
			return err
		}
		w.columns.noteRanges(&w.tally, w.sink.Rows, w.sink.Rows.Len()-(hi-lo))
		end := w.sink.Added
		w.inGroup, lo = (w.inGroup+hi-lo)%hats.GroupRows, hi
		if w.inGroup == 0 {
			end = w.sink.EndGroup
		}
		if err := end(); err != nil {
			return err
		}
	}
	return nil
}

// Finish returns a tally of the lane's pieces, with its sky map.
func (w *Writer) Finish() (schema.Tally, error) {
	name, err := w.work.Store.PutNew(skyMapKind, &w.skyMap)
	w.tally.Values = append(w.tally.Values, name)
	return w.tally, err
}

// Close discards an unfinished piece.
func (w *Writer) Close() {
	w.sink.Close()
	if w.old != nil {
		w.old.Scanner.Close()
	}
}
