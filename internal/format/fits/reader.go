package fits

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

type reader struct {
	table   *extension
	columns []int
	stream  *table.Stream
	heap    io.ReaderAt

	row, end int64
	rows     int
	data     []byte // the batch's rows
	array    []byte
	elements schema.Column
}

// openHeap gives access to the arrays of varying length. They follow the rows,
// in any order, so those of a compressed file must be unpacked into memory.
func (t *extension) openHeap() (io.ReaderAt, error) {
	if !t.src.Packed() {
		return io.NewSectionReader(t.src, t.heap, t.heapSize), nil
	}
	stream, err := t.src.Stream(t.heap)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	heap, err := io.ReadAll(io.LimitReader(stream, t.heapSize))
	return bytes.NewReader(heap), err
}

func (r *reader) Next() (int, error) {
	t := r.table
	if r.row += int64(r.rows); r.row >= r.end {
		r.rows = 0
		return 0, r.stream.Drain()
	}
	r.rows = int(min(int64(table.RowsPerBatch(t.rowSize+max(t.heapSize, 0)/t.rows)), r.end-r.row))
	size := r.rows * int(t.rowSize)
	r.data = slices.Grow(r.data[:0], size)[:size]
	_, end, err := r.stream.Fill(r.data)
	if end {
		err = table.ErrTruncated
	}
	return r.rows, err
}

func (r *reader) Append(dst *schema.Column, n int, _ schema.Type, rows []int32) error {
	c, stride := &r.table.columns[r.columns[n]], int(r.table.rowSize)
	rows = table.AllRows(rows, r.rows)
	if !c.list && c.descriptor == 0 {
		return c.decode(dst, r.data[c.offset:], stride, rows)
	}
	start := len(dst.Data)
	for _, row := range rows {
		if err := r.appendArray(dst, c, r.data[int(row)*stride+c.offset:]); err != nil {
			return &table.CellError{Row: int(row), Err: err}
		} else if len(dst.Data)-start > 16*table.MaxRowSize { // rows may share an array, so the heap's size is no bound
			return &table.CellError{Row: int(row), Err: errors.New("has arrays that are far longer than the table's heap")}
		}
	}
	return nil
}

func (r *reader) appendArray(dst *schema.Column, c *column, data []byte) (err error) {
	count := c.count
	if c.descriptor > 0 {
		if data, count, err = r.readHeap(c, data); err != nil {
			return err
		}
	}
	if !c.list {
		return appendString(dst, data)
	}
	r.elements.Width = (&schema.Field{Type: c.as}).Width()
	r.elements.Reset()
	if err := c.decodeList(&r.elements, data, count); err != nil {
		return err
	}
	dst.AppendList(&r.elements, 0, count)
	return nil
}

func (r *reader) readHeap(c *column, descriptor []byte) (data []byte, count int, err error) {
	repeat, offset := uint64(big.Uint32(descriptor)), uint64(big.Uint32(descriptor[4:]))
	if c.descriptor == 8 {
		repeat, offset = big.Uint64(descriptor), big.Uint64(descriptor[8:])
	}
	count, size := c.extent(int(min(repeat, 8*table.MaxRowSize+8)))
	if size > table.MaxRowSize {
		return nil, 0, fmt.Errorf("is longer than %d MiB", table.MaxRowSize>>20)
	}
	r.array = slices.Grow(r.array[:0], size)[:size]
	if n, err := r.heap.ReadAt(r.array, int64(offset)); n < size && errors.Is(err, io.EOF) {
		return nil, 0, errors.New("lies outside the table's heap")
	} else if n < size {
		return nil, 0, err
	}
	return r.array, count, nil
}

func (r *reader) Where(row int) string { return fmt.Sprint("row ", r.row+int64(row)+1) }

func (r *reader) Close() error { return r.stream.Close() }
