package index

import (
	"fmt"
	"math"
	"slices"

	"github.com/skybeam-project/skybeam/internal/engine/shuffle"
	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/source/hats"
	"github.com/skybeam-project/skybeam/internal/source/scatter"
	"github.com/skybeam-project/skybeam/internal/table/format"
	"github.com/skybeam-project/skybeam/internal/table/output"
	"github.com/skybeam-project/skybeam/schema"
)

// Writer sorts each tile's rows, and encodes them as its leaf and its margin.
type Writer struct {
	area    *staging.Area
	plan    *Plan
	tiles   *tiles
	columns *columns
	sides   [2]*shuffle.Side
	old     *scatter.Fetcher
	sink    *output.Sink
	report  schema.Tally

	parts                  []part
	rowSize, usualSize     int
	entries, margin, spare []entry
	rows, order            []int32
	merged                 schema.Batch
	inGroup                int
}

// A part is as many of a side's rows as fit in memory.
type part struct {
	side int
	shuffle.Range
}

// The kinds of a block's pieces. A piece's order is its block times two, plus its kind.
const (
	leafPiece = iota
	marginPiece
)

// A lane holds a part of each side, which may have grown to twice its size and has its
// packs beside it, then twice as much of merged rows, the entries and the sink.
func partBytes(b staging.Budget) int64 { return min(b.Lane/12, 512<<20) }

// NewWriter returns one lane's writer.
func NewWriter(area *staging.Area) (_ *Writer, err error) {
	w := &Writer{area: area}
	if w.plan, err = planOf(area); err != nil {
		return nil, err
	}
	if w.tiles, err = tilesOf(area); err != nil {
		return nil, err
	}
	if w.columns, err = columnsOf(area, w.plan); err != nil {
		return nil, err
	}
	w.sides[fromNew] = shuffle.NewSide(area, w.plan.Catalog.Packed().Fields, partBytes(area.Budget))
	if old := w.plan.Old; old != nil {
		w.sides[fromOld] = shuffle.NewSide(area, old.Packed().Fields, partBytes(area.Budget))
		s := old.NewScanner()
		w.old = &scatter.Fetcher{Catalog: old, Scanner: s, Layout: &w.tiles.Layout, Copied: true, Take: s.Take}
	}
	w.merged = schema.NewBatch(w.columns.fields)
	w.sink = output.NewSink(area, format.Parquet, w.columns.fields, area.Lane/4)
	return w, nil
}

// Do writes a tile.
func (w *Writer) Do(group schema.BlockGroup) error {
	block := int(group.Block)
	if err := w.open(block, group.Packs); err != nil {
		return err
	}
	var rows int64
	for _, p := range w.parts {
		rows += p.End - p.Start
	}
	free := func() { w.entries, w.margin, w.spare, w.order = nil, nil, nil, nil }
	tooLarge := fmt.Errorf("a leaf of %d rows is too large to sort; lower --margin or --leaf-rows", rows)
	return w.area.Hold(rows*entrySize, func() error { return w.writeBlock(group) }, free, tooLarge)
}

func (w *Writer) writeBlock(group schema.BlockGroup) error {
	block := int(group.Block)
	if err := w.list(block); err != nil {
		return err
	}
	for kind, entries := range [][]entry{leafPiece: w.entries, marginPiece: w.margin} {
		// A leaf whose margin alone has grown stays as it is.
		if kind == leafPiece && !slices.Contains(w.tiles.Cut, group.Block) &&
			!slices.ContainsFunc(entries, func(e entry) bool { return w.parts[e.part].side == fromNew }) {
			continue
		}
		w.spare = slices.Grow(w.spare[:0], len(entries))[:len(entries)]
		sortEntries(entries, w.spare)
		if err := w.write(entries); err != nil {
			return err
		}
		if err := w.sink.EndPiece(2*group.Block+int64(kind), &w.report); err != nil {
			return err
		}
	}
	w.area.Advance(Sorting, w.sides[fromNew].Rows())
	return nil
}

// open finds a block's parts: the old rows first, as they have the lower numbers.
func (w *Writer) open(block int, packs []schema.Pack) error {
	w.parts = w.parts[:0]
	add := func(side int) {
		for _, r := range w.sides[side].All {
			w.parts = append(w.parts, part{side, r})
		}
	}
	if w.old != nil {
		if err := w.old.Fetch(w.area.Context(), w.sides[fromOld], block); err != nil {
			return err
		}
		add(fromOld)
	}
	if err := w.sides[fromNew].Open(packs, 0); err != nil {
		return err
	}
	add(fromNew)
	return nil
}

// entrySize is what sorting takes for each row: its entry twice over, with room to grow, and its place in order.
const entrySize = 56

// Reserve returns the most memory that a lane may need to borrow, for a tile that cannot be cut as small as the others.
func (p *Plan) Reserve() int64 {
	if p.Old != nil {
		return entrySize * (p.Catalog.Rows + p.Old.Rows)
	}
	return entrySize * p.Catalog.Rows
}

func (w *Writer) load(p part) (schema.Batch, error) {
	return w.sides[p.side].Tile, w.sides[p.side].Load(p.Range)
}

// list sets the entries of the block's own rows, and of its margin.
func (w *Writer) list(block int) error {
	w.entries, w.margin, w.rowSize, w.usualSize = w.entries[:0], w.margin[:0], 0, 1
	for i, p := range w.parts {
		tile, err := w.load(p)
		if err != nil {
			return err
		}
		w.rowSize, w.usualSize = max(w.rowSize, tile.MaxRowSize()), max(w.usualSize, tile.Size()/tile.Len())
		points := source.PointsOf(tile)
		if block == w.tiles.noPosition() {
			for row := range points.Len() {
				w.entries = append(w.entries, entry{math.MaxUint64, int32(i), int32(row)}) // written as -1
			}
			continue
		}
		own := w.tiles.Cells[block].Span()
		for row, leaf := range points.FineCells() {
			if e := (entry{uint64(leaf), int32(i), int32(row)}); own.Holds(leaf) {
				w.entries = append(w.entries, e)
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
			return w.columns.gather(w.sink.Rows, p.side, w.sides[p.side].Tile, rows)
		})
	}
	for window := range slices.Chunk(entries, max(int(2*partBytes(w.area.Budget))/w.usualSize, 1)) {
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
		tile, err := w.load(p)
		if err != nil {
			return err
		}
		if err := w.columns.gather(w.merged, p.side, tile, w.rows); err != nil {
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
		end := w.sink.Added
		if w.inGroup, lo = (w.inGroup+hi-lo)%hats.GroupRows, hi; w.inGroup == 0 {
			end = w.sink.EndGroup
		}
		if err := end(); err != nil {
			return err
		}
	}
	return nil
}

// Finish returns a report of the lane's pieces.
func (w *Writer) Finish() ([]schema.Pack, schema.Tally, error) { return nil, w.report, nil }

// Close discards an unfinished piece.
func (w *Writer) Close() {
	if w.sink.Close(); w.old != nil {
		w.old.Scanner.Close()
	}
}
