package output

import (
	"bytes"
	"io"
	"iter"
	"slices"

	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/engine/budget"
	"github.com/skybeam-project/skybeam/internal/engine/store"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/format"
	"github.com/skybeam-project/skybeam/schema"
)

// Unencoded is the format of a table that stays in memory, as batches.
const Unencoded format.Extension = ""

// batchKeeper makes each piece a list of batches, which count against the pool.
type batchKeeper struct {
	work    *engine.Workspace
	fields  []schema.Field
	batches []schema.Batch
	bytes   int64
}

func (k *batchKeeper) write(rows schema.Batch) error {
	if left := k.work.Slabs.Charge(int64(rows.Size())); left < 0 {
		return budget.ErrShort
	}
	kept := schema.NewBatch(k.fields)
	kept.AppendRange(rows, 0, rows.Len())
	k.batches, k.bytes = append(k.batches, kept), k.bytes+int64(rows.Size())
	return nil
}

func (k *batchKeeper) end() (name string, bytes int64, err error) {
	name, err = k.work.Store.PutNew("batches", new(k.batches))
	bytes, k.batches, k.bytes = k.bytes, nil, 0
	return name, bytes, err
}

func (k *batchKeeper) abort() {}

// Batches returns the rows of an Unencoded table.
func (t Table) Batches(work *engine.Workspace) (all []schema.Batch, err error) {
	for _, piece := range t.ordered() {
		batches, err := store.Take[[]schema.Batch](work.Store, piece.Object)
		if err != nil {
			return nil, err
		}
		all = append(all, *batches...)
	}
	return all, nil
}

// Encode writes rows that are in memory as one file.
func Encode(w io.Writer, writer table.Writer, fields []schema.Field, batches []schema.Batch) error {
	const encoderMemory = 64 << 20
	return EncodeThrough(w, new(inMemory), writer, fields, slices.Values(batches), encoderMemory)
}

// Scratch holds encoded rows until the header that comes before them is known.
type Scratch interface {
	io.Writer
	Size() int64
	CopyTo(w io.Writer, offset, size int64) error
}

type inMemory struct{ bytes.Buffer }

func (m *inMemory) Size() int64 { return int64(m.Len()) }

func (m *inMemory) CopyTo(w io.Writer, offset, size int64) error {
	_, err := w.Write(m.Bytes()[offset : offset+size])
	return err
}

// EncodeThrough is Encode for a caller that bounds its memory: the encoder holds about so many bytes, beside an empty scratch.
func EncodeThrough(w io.Writer, scratch Scratch, writer table.Writer, fields []schema.Field, batches iter.Seq[schema.Batch], memory int) error {
	var encoder table.Encoder
	var rows int64
	for batch := range batches {
		if batch.Len() == 0 {
			continue
		}
		if rows == 0 {
			encoder = writer.NewEncoder(fields, memory)
			encoder.Begin(scratch)
		}
		rows += int64(batch.Len())
		if err := encoder.Write(batch); err != nil {
			return err
		}
	}
	if rows == 0 {
		return writer.Join(w, fields, nil)
	}
	if err := encoder.End(); err != nil {
		return err
	}
	return writer.Join(w, fields, []table.Piece{{Rows: rows, Size: scratch.Size(), CopyTo: scratch.CopyTo}})
}
