package fits

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

// binaryTable is one BINTABLE extension.
type binaryTable struct {
	src     *table.Source
	fields  []schema.Field
	columns []column

	rows, rowSize         int64
	start, heap, heapSize int64
}

// Open implements table.Opener.
func Open(src *table.Source, wanted func([]schema.Field) bool) (table.Table, error) {
	stream, err := src.Stream(0)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	var first *binaryTable
	for offset := int64(0); ; {
		h, err := readHeader(stream)
		if errors.Is(err, io.EOF) && first != nil {
			return first, nil
		} else if errors.Is(err, io.EOF) {
			return nil, errors.New("it is a FITS file with no binary table")
		} else if err != nil {
			return nil, err
		}
		size, err := h.dataSize()
		if offset += h.size; err != nil {
			return nil, err
		}
		if !src.Packed() && offset+size > src.Size {
			return nil, table.ErrTruncated
		}
		if h.values["XTENSION"] == "BINTABLE" {
			t, err := newBinaryTable(src, h, offset, size)
			if err != nil || wanted(t.fields) {
				return t, err
			}
			if first == nil || len(t.fields) > len(first.fields) {
				first = t
			}
		}
		size = (size + blockSize - 1) / blockSize * blockSize
		if err := stream.Skip(size); err != nil {
			return nil, err
		}
		offset += size
	}
}

func newBinaryTable(src *table.Source, h *header, start, size int64) (*binaryTable, error) {
	rowSize, err1 := h.count("NAXIS1", required)
	rows, err2 := h.count("NAXIS2", required)
	columns, err3 := h.count("TFIELDS", required)
	heap, err4 := h.count("THEAP", rowSize*rows)
	if err := cmp.Or(err1, err2, err3, err4); err != nil {
		return nil, err
	}
	if float64(rowSize)*float64(rows) > float64(size) {
		return nil, errors.New("its header gives two sizes for the table")
	}
	t := &binaryTable{src: src, rows: rows, rowSize: rowSize, start: start, heap: start + heap, heapSize: size - heap}
	offset := 0
	for n := range int(columns) {
		c, field, err := parseColumn(h, n+1, offset)
		if err != nil {
			return nil, err
		}
		t.columns, t.fields, offset = append(t.columns, c), append(t.fields, field), offset+c.size
	}
	if int64(offset) > rowSize {
		return nil, fmt.Errorf("its columns take %d bytes, and its header says that a row has %d", offset, rowSize)
	}
	table.NameApart(t.fields)
	return t, nil
}

func (t *binaryTable) Info() table.Info {
	return table.Info{Format: "FITS", Fields: t.fields, Rows: t.rows}
}

func (t *binaryTable) Parts(size int64) []table.Part {
	if t.src.Packed() {
		return []table.Part{{End: t.rows, Bytes: t.src.Size}}
	}
	return table.EvenParts(0, t.rows, t.rows*t.rowSize+max(t.heapSize, 0), size)
}

func (t *binaryTable) ReaderMemory(columns []int) int64 {
	memory := 4 * max(table.BatchBytes, t.rowSize)
	if t.src.Packed() && t.usesHeap(columns) {
		memory += t.heapSize
	}
	return memory
}

func (t *binaryTable) usesHeap(columns []int) bool {
	for _, n := range columns {
		if t.columns[n].descriptor > 0 {
			return true
		}
	}
	return false
}

func (t *binaryTable) Read(part table.Part, columns []int) (table.Reader, error) {
	if t.rowSize > table.MaxRowSize {
		return nil, fmt.Errorf("its rows are longer than %d MiB", table.MaxRowSize>>20)
	}
	r := &reader{table: t, columns: columns, row: part.Start, end: part.End}
	var err error
	if t.usesHeap(columns) {
		if r.heap, err = t.openHeap(); err != nil {
			return nil, err
		}
	}
	r.stream, err = t.src.Stream(t.start + part.Start*t.rowSize)
	return r, err
}
