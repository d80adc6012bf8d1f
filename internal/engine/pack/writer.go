// Package pack moves rows from the splits that they are read in to the blocks that they are matched in.
//
// A pack is a range of a staged object. It starts with a directory, and goes on
// with segments: encoded batches, each from consecutive rows of one split.
package pack

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/engine/layout"
	"github.com/skybeam-project/skybeam/internal/engine/store"
	"github.com/skybeam-project/skybeam/schema"
)

// entrySize is a segment's line in a directory: its first row number, its rows and its bytes.
const entrySize = 16

// Writer gathers one lane's rows by block, across splits. When its part of the
// pool is used up it spills them all to one file.
type Writer struct {
	work      *engine.Workspace
	allowance int64

	slabs    []*store.Slab
	open     [mostBands]*store.Slab // the one that each band is filling
	held     int64
	segments []pending
	unfilled []unfilled

	ends, rows []int32

	packs   []schema.Pack
	spilled int64
}

type pending struct {
	key   schema.BlockKey
	first schema.RowNumber
	rows  int
	store.Part
}

// pendingSize is about the memory that keeping track of a segment takes.
const pendingSize = 128

// NewWriter returns an empty writer.
func NewWriter(work *engine.Workspace) *Writer {
	return &Writer{work: work, allowance: work.Pool / int64(work.Lanes)}
}

// Run is consecutive rows of one split, with the blocks that they go to.
type Run struct {
	Catalogue  int
	Rows       schema.Batch
	Numbers    int // the column of row numbers, or Unnumbered
	Placements []layout.Placement
	// Beyond is the block of the key for rows that are placed after the last block.
	Beyond int64
}

// Unnumbered is for rows that may be read back in any order.
const Unnumbered = -1

// NewRun returns an empty run of a catalogue's rows.
func NewRun(catalogue int, fields []schema.Field, numbers int) *Run {
	return &Run{Catalogue: catalogue, Rows: schema.NewBatch(fields), Numbers: numbers}
}

// AddIfFull adds a run that is large enough. A run is sorted by block in the processor's
// cache, and must give each block more rows than it has columns to describe.
func (w *Writer) AddIfFull(run *Run, blocks int) error {
	if int64(run.Rows.Size()+8*len(run.Placements)) < min(max(1<<20, int64(blocks*len(run.Rows))<<9), w.work.Lane/12) {
		return nil
	}
	return w.Add(run, blocks)
}

// Add takes a run, for a layout of the given number of blocks, and empties it.
func (w *Writer) Add(run *Run, blocks int) error {
	defer func() {
		run.Rows.Reset()
		run.Placements = run.Placements[:0]
	}()
	if len(run.Placements) == 0 {
		return nil
	}
	w.sortByBlock(run.Placements, blocks+1)
	// Small segments waste little at the end of a slab.
	most := int32(max(w.work.Slabs.SlabSize()/8/(run.Rows.Size()/run.Rows.Len()), 1))
	start := int32(0)
	for block, end := range w.ends {
		for start < end {
			rows := w.rows[start:min(start+most, end)]
			part, err := w.allocate(run, run.Rows.EncodedSizeOf(rows), w.bandOf(block, blocks))
			if err != nil {
				return err
			}
			key := schema.BlockKey{Block: int64(block), Catalogue: int64(run.Catalogue)}
			if block == blocks {
				key.Block = run.Beyond
			}
			next := pending{key: key, rows: len(rows), Part: part}
			if run.Numbers != Unnumbered {
				next.first = schema.Values[uint64](&run.Rows[run.Numbers])[rows[0]]
			}
			w.segments, w.unfilled = append(w.segments, next), append(w.unfilled, unfilled{rows, run.Rows.NewEncoder(part.Data)})
			start += int32(len(rows))
		}
	}
	w.fill(run)
	return nil
}

// unfilled is a segment that has its memory, but not yet its rows.
type unfilled struct {
	rows []int32
	schema.Encoder
}

// fill goes a column at a time, which then stays in the processor's cache.
func (w *Writer) fill(run *Run) {
	for column := range run.Rows {
		for i := range w.unfilled {
			u := &w.unfilled[i]
			u.AddRows(&run.Rows[column], u.rows)
		}
	}
	clear(w.unfilled)
	w.unfilled = w.unfilled[:0]
}

// sortByBlock sets rows to the placed rows in the order of their blocks, and ends to where each block ends.
func (w *Writer) sortByBlock(placements []layout.Placement, blocks int) {
	w.ends = append(w.ends[:0], make([]int32, blocks)...)
	w.rows = slices.Grow(w.rows[:0], len(placements))[:len(placements)]
	ends, rows, total := w.ends, w.rows, int32(0)
	for _, p := range placements {
		ends[p.Block]++
	}
	for block, n := range ends {
		ends[block], total = total, total+n
	}
	for _, p := range placements {
		rows[ends[p.Block]] = p.Row
		ends[p.Block]++
	}
}

// A band is consecutive blocks whose segments share slabs, so that those are free again once the blocks have been read.
const mostBands = 16

// bandOf starts with one band, and halves them as the slabs that they leave part empty come to matter less.
func (w *Writer) bandOf(block, blocks int) int {
	const slabsEach = 3
	bands := min(max(len(w.slabs)/slabsEach, 1), mostBands)
	width := mostBands >> (bits.Len(uint(bands)) - 1)
	return block * mostBands / (blocks + 1) / width * width
}

func (w *Writer) allocate(run *Run, size, band int) (store.Part, error) {
	w.held += pendingSize
	slab := w.open[band]
	if slab == nil || cap(slab.Data)-len(slab.Data) < size {
		slab = &store.Slab{}
		if w.held+int64(size) < w.allowance || !w.work.Store.CanSpill() {
			slab.Data = w.work.Slabs.Get(size)
		}
		if slab.Data == nil {
			w.fill(run)
			if err := w.spill(); err != nil {
				return store.Part{}, err
			}
			slab.Data = w.work.Slabs.Overdraw(size)
		}
		w.slabs, w.open[band], w.held = append(w.slabs, slab), slab, w.held+int64(cap(slab.Data))
	}
	slab.Data = slab.Data[:len(slab.Data)+size]
	return store.Part{Data: slab.Data[len(slab.Data)-size:], Slab: slab}, nil
}

// arrange turns the segments into packs, and returns the parts of the object that they name.
func (w *Writer) arrange() (name string, parts []store.Part, size int64) {
	name = w.work.Store.NewName("rows")
	slices.SortStableFunc(w.segments, func(a, b pending) int {
		return cmp.Or(cmp.Compare(a.key.Block, b.key.Block), cmp.Compare(a.key.Catalogue, b.key.Catalogue))
	})
	for segments := w.segments; len(segments) > 0; {
		pack := schema.Pack{Key: segments[0].key, Object: name, Offset: size}
		directory := len(parts)
		parts = append(parts, store.Part{})
		for ; len(segments) > 0 && segments[0].key == pack.Key; segments = segments[1:] {
			s := segments[0]
			entry := binary.LittleEndian.AppendUint64(parts[directory].Data, s.first)
			parts[directory].Data = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(entry, uint32(s.rows)), uint32(len(s.Data)))
			parts = append(parts, s.Part)
			pack.Segments++
			pack.Rows += int64(s.rows)
			pack.Size += entrySize + int64(len(s.Data))
		}
		w.packs, size = append(w.packs, pack), size+pack.Size
	}
	clear(w.segments) // a slab for a long row is not reused, and must be free to be collected
	w.segments, w.held = w.segments[:0], 0
	return name, parts, size
}

func (w *Writer) spill() error {
	if len(w.segments) == 0 {
		return nil
	}
	name, parts, size := w.arrange()
	w.spilled += size
	defer w.Release()
	data := make([][]byte, len(parts))
	for i, part := range parts {
		data[i] = part.Data
	}
	return w.work.Store.Spill(name, data)
}

// Finish adds some last runs, makes packs of the rows that are left, and returns all the packs.
// Where the workers are one process, those last rows stay in memory.
func (w *Writer) Finish(tally *schema.Tally, blocks int, runs ...*Run) ([]schema.Pack, error) {
	for _, run := range runs {
		if err := w.Add(run, blocks); err != nil {
			return nil, err
		}
	}
	if w.work.Store.InProcess() {
		name, parts, _ := w.arrange()
		w.work.Store.Keep(name, parts)
		w.slabs, w.open = nil, [mostBands]*store.Slab{}
	} else if err := w.spill(); err != nil {
		return nil, err
	}
	tally.Count(SpilledBytes, w.spilled)
	return w.packs, nil
}

// SpilledBytes is the counter of the bytes that went to files.
const SpilledBytes = "spilled_bytes"

// Release returns to the pool the memory that no pack names.
func (w *Writer) Release() {
	for _, slab := range w.slabs {
		w.work.Slabs.Put(slab.Data)
	}
	w.slabs, w.open = nil, [mostBands]*store.Slab{}
}

// Free gives up the memory of packs that no task will read again.
func Free(work *engine.Workspace, packs []schema.Pack) {
	for _, p := range packs {
		work.Store.Free(p.Object, p.Offset, p.Size)
	}
}
