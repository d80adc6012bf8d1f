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
	arrays  []*column // those of columns that are in the heap

	row, end int64
	rows     int
	data     []byte // the batch's rows, and then any that were read but did not fit it
	buffer   []byte // holds data
	array    []byte
	elements schema.Column
}

func (t *extension) Read(part table.Part, columns []int) (table.Reader, error) {
	r, err := t.readRows(part, columns)
	if err != nil {
		return nil, err
	}
	if len(r.arrays) > 0 {
		if r.heap, err = t.openHeap(); err != nil {
			_ = r.Close()
			return nil, err
		}
	}
	return r, nil
}

// readRows returns a reader without the heap.
func (t *extension) readRows(part table.Part, columns []int) (r *reader, err error) {
	if t.rowSize > table.MaxRowSize {
		return nil, fmt.Errorf("its rows are longer than %d MiB", table.MaxRowSize>>20)
	} else if t.rowSize == 0 && t.rows > 0 {
		return nil, errors.New("its rows have no bytes")
	}
	r = &reader{table: t, columns: columns, row: part.Start, end: part.End}
	for _, n := range columns {
		if c := &t.columns[n]; c.descriptor > 0 {
			r.arrays = append(r.arrays, c)
		}
	}
	r.stream, err = t.src.Stream(t.start + part.Start*t.rowSize)
	return r, err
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
	r.row += int64(r.rows)
	if r.row >= r.end {
		r.rows = 0
		return 0, r.stream.Drain()
	}
	r.data = r.data[r.rows*int(t.rowSize):]
	if len(r.data) == 0 {
		size := int(min(int64(table.RowsPerBatch(t.rowSize)), r.end-r.row) * t.rowSize)
		r.buffer = slices.Grow(r.buffer[:0], size)[:size]
		_, end, err := r.stream.Fill(r.buffer)
		if end {
			err = table.ErrTruncated
		}
		r.rows = 0
		if err != nil {
			return 0, err
		}
		r.data = r.buffer
	}
	r.rows = r.rowsThatFit()
	return r.rows, nil
}

// rowsThatFit goes by each row's own arrays. Rows may share an array, so the heap's size is no guide.
func (r *reader) rowsThatFit() int {
	rows := len(r.data) / int(r.table.rowSize)
	for row, size := 0, int64(0); row < rows && len(r.arrays) > 0; row++ {
		size += r.arrayBytes(row)
		if size > 2*table.BatchBytes {
			return max(row, 1)
		}
	}
	return rows
}

// arrayBytes returns what the arrays of a row of data take once they are decoded.
func (r *reader) arrayBytes(row int) (bytes int64) {
	for _, c := range r.arrays {
		if count, size, _ := c.locate(r.data[row*int(r.table.rowSize)+c.offset:]); size <= table.MaxRowSize { // else it is refused
			bytes += c.decodedSize(count)
		}
	}
	return bytes
}

func (r *reader) Append(dst *schema.Column, n int, _ schema.Type, rows []int32) error {
	c, stride := &r.table.columns[r.columns[n]], int(r.table.rowSize)
	rows = table.AllRows(rows, r.rows)
	if !c.list && c.descriptor == 0 {
		return c.decode(dst, r.data[c.offset:], stride, rows)
	}
	for _, row := range rows {
		if err := r.appendArray(dst, c, r.data[int(row)*stride+c.offset:]); err != nil {
			return &table.ValueError{Row: int(row), Err: err}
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
	dst.Data = slices.Grow(dst.Data, int(c.decodedSize(count))) // at once, as growing by steps leaves garbage
	dst.AppendList(&r.elements, 0, count)
	return nil
}

// locate returns the elements and the bytes of the array that a descriptor names, and its place in the heap.
func (c *column) locate(descriptor []byte) (count, size int, offset uint64) {
	repeat, offset := uint64(big.Uint32(descriptor)), uint64(big.Uint32(descriptor[4:]))
	if c.descriptor == 8 {
		repeat, offset = big.Uint64(descriptor), big.Uint64(descriptor[8:])
	}
	count, size = c.extent(int(min(repeat, 8*table.MaxRowSize+8)))
	return count, size, offset
}

func (r *reader) readHeap(c *column, descriptor []byte) (data []byte, count int, err error) {
	count, size, offset := c.locate(descriptor)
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
