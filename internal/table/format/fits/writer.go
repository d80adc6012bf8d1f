package fits

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"slices"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/format/flat"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Writer writes one binary table. The width of its rows is known only once all
// are seen, so a piece holds blocks of columns, and Join lays them out in rows.
type Writer struct{ Provenance string }

const (
	maxFields  = 999
	prefixSize = 8 // a block starts with its size
)

func checkFields(n int) error {
	if n > maxFields {
		return option.Errorf("the output has %d columns, and FITS holds %d; choose some with %s and %s, or write Parquet",
			n, maxFields, option.Columns.Of(1), option.Columns.Of(2))
	}
	return nil
}

// NewEncoder implements table.Writer.
func (Writer) NewEncoder(fields []schema.Field, _ int) table.Encoder {
	var block schema.Batch
	return flat.NewEncoder(fields, func(dst []byte, columns []flat.Column, _ int) ([]byte, error) {
		block = block[:0]
		for _, c := range columns {
			block = append(block, *c.Values)
			if c.Lists != nil {
				block = append(block, *c.Lists)
			}
		}
		size := block.EncodedSize()
		dst = slices.Grow(binary.LittleEndian.AppendUint64(dst, uint64(size)), size)[:prefixSize+size]
		block.Encode(dst[prefixSize:])
		return dst, checkFields(len(columns))
	})
}

// Join implements table.Writer.
func (f Writer) Join(w io.Writer, fields []schema.Field, pieces []table.Piece) error {
	if err := checkFields(len(fields)); err != nil {
		return err
	}
	summaries, pieces, err := flat.Summarize(len(fields), pieces)
	if err != nil {
		return err
	}
	l, err := newLayout(fields, summaries)
	if err != nil {
		return err
	}
	var rows int64
	for _, piece := range pieces {
		rows += piece.Rows
	}
	j := &joiner{layout: l, w: w}
	header, err := l.header(rows, f.Provenance)
	if err != nil {
		return err
	}
	if _, err := w.Write(header); err != nil {
		return err
	}
	if err := l.eachBlock(pieces, j.writeRows); err != nil {
		return err
	}
	if l.heapSize > 0 {
		if err := l.eachBlock(pieces, j.writeHeap); err != nil {
			return err
		}
	}
	_, err = w.Write(make([]byte, blockSize-1-(rows*l.rowSize+l.heapSize+blockSize-1)%blockSize))
	return err
}

func (l *layout) eachBlock(pieces []table.Piece, visit func(columns []flat.Column) error) error {
	block, columns := make(schema.Batch, 0, 2*len(l.columns)), make([]flat.Column, len(l.from))
	for i, c := range l.columns[:len(columns)] {
		block = append(block, schema.NewColumn(&schema.Field{Type: l.from[i]}))
		columns[i].Values = &block[len(block)-1]
		if c.list {
			block = append(block, schema.Column{})
			columns[i].Lists = &block[len(block)-1]
		}
	}
	var buffer bytes.Buffer
	for _, piece := range pieces {
		// Each read takes a block and the size of the next. The summaries follow the last.
		for at, size := int64(0), int64(0); at < piece.Size; {
			buffer.Reset()
			if err := piece.CopyTo(&buffer, at, size+prefixSize); err != nil {
				return err
			}
			if size > 0 {
				if err := block.View(buffer.Bytes()[:size]); err != nil {
					return err
				}
				if err := visit(columns); err != nil {
					return err
				}
			}
			at, size = at+size+prefixSize, int64(binary.LittleEndian.Uint64(buffer.Bytes()[size:]))
		}
	}
	return nil
}

type joiner struct {
	*layout
	w      io.Writer
	data   []byte
	heapAt int64 // of the next block's arrays, which lie column after column
}

func (j *joiner) room(size int) []byte {
	j.data = slices.Grow(j.data[:0], size)[:size]
	return j.data
}

func (j *joiner) writeRows(columns []flat.Column) error {
	rows, stride := columns[0].Values.Len(), int(j.rowSize)
	if columns[0].Lists != nil {
		rows = columns[0].Lists.Len()
	}
	heapAt := j.heapAt
	for lo, step := 0, table.RowsPerBatch(j.rowSize); lo < rows; lo += step {
		hi := min(lo+step, rows)
		data := j.room((hi - lo) * stride)
		heapAt = j.heapAt
		for i, values := range columns {
			c := &j.columns[i]
			if !c.list {
				c.encode(data[c.offset:], stride, values.Values, j.from[i], lo, hi)
				continue
			}
			for row := lo; row < hi; row++ {
				c.encodeList(data[(row-lo)*stride+c.offset:], values, j.from[i], row, heapAt)
			}
			if c.descriptor > 0 {
				heapAt += int64(values.Values.Len() * c.element)
			}
		}
		for n, i := range j.masked {
			for row := lo; row < hi; row++ {
				mark := &data[(row-lo)*stride+j.columns[len(columns)+n].offset]
				*mark = 'F'
				if columns[i].Values.IsNull(row) {
					*mark = 'T'
				}
			}
		}
		if _, err := j.w.Write(data); err != nil {
			return err
		}
	}
	j.heapAt = heapAt
	return nil
}

func (j *joiner) writeHeap(columns []flat.Column) error {
	for i, values := range columns {
		if c, n := &j.columns[i], values.Values.Len(); c.descriptor > 0 {
			c.encode(j.room(n*c.element), c.element, values.Values, j.from[i], 0, n)
			if _, err := j.w.Write(j.data); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *column) encodeList(dst []byte, lists flat.Column, t schema.Type, row int, heapAt int64) {
	switch lo, hi := lists.Range(row); {
	case c.descriptor > 0:
		put(dst, c.descriptor, uint64(hi-lo))
		put(dst[c.descriptor:], c.descriptor, uint64(heapAt+int64(lo*c.element)))
	case lo == hi:
		for i := range c.count {
			put(dst[i*c.element:], c.element, c.nullBits())
		}
	default:
		c.encode(dst, c.element, lists.Values, t, lo, hi)
	}
}

// encode writes the values from lo up to hi, which are of type t, at every stride bytes of dst.
func (c *column) encode(dst []byte, stride int, values *schema.Column, t schema.Type, lo, hi int) {
	switch {
	case c.as == schema.String:
		format := textvalue.FormatterFor(&schema.Field{Type: t})
		for row := lo; row < hi; row++ {
			text := dst[(row-lo)*stride:][:c.element]
			clear(text)
			if !values.IsNull(row) {
				format(text[:0], values.Value(row))
			}
		}
		return
	case t == schema.Bool:
		for i, v := range values.Data[lo:hi] {
			dst[i*stride] = "FT"[v&1]
		}
	case values.Width == 8:
		putAll(dst, stride, c, schema.Values[uint64](values)[lo:hi])
	case t == schema.Uint32:
		putAll(dst, stride, c, schema.Values[uint32](values)[lo:hi])
	default:
		putAll(dst, stride, c, schema.Values[int32](values)[lo:hi])
	}
	for row := lo; row < min(hi, len(values.Nulls)); row++ {
		if values.Nulls[row] {
			put(dst[(row-lo)*stride:], c.element, c.nullBits())
		}
	}
}

func (c *column) nullBits() uint64 {
	switch c.as {
	case schema.Float32:
		return uint64(math.Float32bits(float32(math.NaN())))
	case schema.Float64:
		return math.Float64bits(math.NaN())
	}
	return uint64(c.null)
}

func putAll[T int32 | uint32 | uint64](dst []byte, stride int, c *column, values []T) {
	for i, v := range values {
		put(dst[i*stride:], c.element, uint64(v)^c.flip)
	}
}

func put(dst []byte, size int, bits uint64) {
	switch size {
	case 8:
		big.PutUint64(dst, bits)
	case 4:
		big.PutUint32(dst, uint32(bits))
	case 2:
		big.PutUint16(dst, uint16(bits))
	default:
		dst[0] = byte(bits)
	}
}
