package table

import (
	"fmt"
	"io"
	"slices"

	"github.com/skybeam-project/skybeam/schema"
)

// InMemory returns a table of some batches, which it only reads.
func InMemory(info Info, batches []schema.Batch) Table {
	t := &inMemory{info: info, batches: batches, starts: []int64{0}}
	for _, batch := range batches {
		t.starts, t.bytes = append(t.starts, t.starts[len(t.starts)-1]+int64(batch.Len())), t.bytes+int64(batch.Size())
	}
	return t
}

type inMemory struct {
	info    Info
	batches []schema.Batch
	starts  []int64 // of each batch, and then the end
	bytes   int64
}

func (t *inMemory) Info() Info { return t.info }

func (t *inMemory) rows() int64 { return t.starts[len(t.batches)] }

func (t *inMemory) Parts(size int64) []Part { return EvenParts(0, t.rows(), t.bytes, size) }

func (t *inMemory) ReaderMemory([]int) int64 { return 2 * BatchBytes }

func (t *inMemory) Read(part Part, columns []int) (Reader, error) {
	return &memoryReader{table: t, columns: columns, first: part.Start, end: part.End}, nil
}

type memoryReader struct {
	table      *inMemory
	columns    []int
	first, end int64 // of the batch, and of the part

	from        schema.Batch
	offset, n   int
	shiftedRows []int32
}

func (r *memoryReader) Next() (int, error) {
	t := r.table
	r.first += int64(r.n)
	if r.first >= r.end {
		r.n = 0
		return 0, io.EOF
	}
	after, _ := slices.BinarySearch(t.starts, r.first+1)
	r.from, r.offset = t.batches[after-1], int(r.first-t.starts[after-1])
	r.n = int(min(min(r.end, t.starts[after])-r.first, int64(RowsPerBatch(t.bytes/t.rows()))))
	return r.n, nil
}

func (r *memoryReader) Append(dst *schema.Column, n int, _ schema.Type, rows []int32) error {
	src := &r.from[r.columns[n]]
	if rows == nil {
		dst.AppendRange(src, r.offset, r.offset+r.n)
		return nil
	}
	r.shiftedRows = append(r.shiftedRows[:0], rows...)
	for i := range r.shiftedRows {
		r.shiftedRows[i] += int32(r.offset)
	}
	dst.AppendRows(src, r.shiftedRows)
	return nil
}

func (r *memoryReader) Where(row int) string { return fmt.Sprint("row ", r.first+int64(row)+1) }

func (r *memoryReader) Close() error { return nil }
