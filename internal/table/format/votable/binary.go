package votable

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"unicode/utf16"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
)

var big = binary.BigEndian

// binaryReader reads BINARY, and BINARY2, whose rows start with a bit for each value that is null.
type binaryReader struct {
	batch
	flagBytes int
	before    int64 // rows before the batch
	encoded   []byte
	elements  schema.Column
}

func newBinaryReader(b batch) *binaryReader {
	r := &binaryReader{batch: b}
	if b.serialization == "BINARY2" {
		r.flagBytes = (len(b.columns) + 7) / 8
	}
	return r
}

func (r *binaryReader) Next() (int, error) {
	r.before += int64(r.rows)
	return r.next(r.parseRow, r.fill)
}

// fill decodes some base64. The few characters after its last whole group wait in r.encoded.
func (r *binaryReader) fill(p []byte) (int, bool, error) {
	kept := len(r.encoded)
	text := slices.Grow(r.encoded, len(p))[:len(p)]
	n, end, err := r.stream.Fill(text[kept:])
	text, after, closed := bytes.Cut(text[:kept+n], []byte("<"))
	if closed {
		r.trailer = append([]byte("<"), after...)
	}
	if err != nil {
		return 0, false, err
	} else if end && !closed {
		return 0, false, table.ErrTruncated
	}
	packed := text[:0]
	for line := range bytes.Lines(text) {
		packed = append(packed, bytes.TrimSpace(line)...)
	}
	if bytes.IndexByte(packed, ' ') >= 0 || bytes.IndexByte(packed, '\r') >= 0 {
		packed = bytes.Join(bytes.Fields(packed), nil)
	}
	whole := len(packed) &^ 3
	n, err = base64.StdEncoding.Decode(p, packed[:whole])
	if err != nil || (closed && whole < len(packed)) {
		return 0, false, errors.New("its STREAM is not valid base64")
	}
	r.encoded = append(text[:0], packed[whole:]...)
	return n, closed, nil
}

func (r *binaryReader) parseRow() error {
	r.ended = r.final && r.at == len(r.data)
	if r.ended {
		return nil
	}
	at := r.at + r.flagBytes
	for i := range r.columns {
		c, start := &r.columns[i], at
		count := int64(c.count)
		if c.varying {
			at += 4
			if at > len(r.data) {
				return errIncomplete
			}
			count *= int64(big.Uint32(r.data[start:]))
		}
		size := count * int64(c.size)
		if c.size == 0 {
			size = (count + 7) / 8
		}
		if size > table.MaxRowSize {
			return fmt.Errorf("%s: %w", r.Where(r.rows), table.ErrLongRow)
		}
		at += int(size)
		r.values = append(r.values, span{uint32(start), uint32(at)})
	}
	if at > len(r.data) || at == r.at {
		return errIncomplete
	}
	r.at = at
	r.rows++
	return nil
}

func (r *binaryReader) Append(dst *schema.Column, n int, _ schema.Type, rows []int32) error {
	column := r.chosen[n]
	c := &r.columns[column]
	null, err := strconv.ParseInt(c.null, 10, 64)
	isNull := func(n int64) bool { return n == null && err == nil }
	r.elements.Width = (&schema.Field{Type: c.as}).Width()
	for _, row := range table.AllRows(rows, r.rows) {
		data, count := r.value(row, column), c.count
		if c.varying {
			data, count = data[4:], count*int(big.Uint32(data))
		}
		flags := r.data[int(r.values[int(row)*len(r.columns)].start)-r.flagBytes:]
		switch flagged := r.flagBytes > 0 && flags[column/8]<<(column%8)&0x80 != 0; {
		case flagged && c.list:
			dst.AppendNullList()
		case flagged:
			dst.AppendNull()
		case c.width > 0:
			if err := c.appendStrings(dst, &r.elements, slices.Chunk(data, c.width*c.size), c.characters); err != nil {
				return &table.ValueError{Row: int(row), Err: err}
			}
		case c.as == schema.String:
			if err := textvalue.Append(dst, schema.String, c.characters(data)); err != nil {
				return &table.ValueError{Row: int(row), Err: err}
			}
		case c.list:
			r.elements.Reset()
			for i := range count {
				c.appendElement(&r.elements, data, i, isNull)
			}
			dst.AppendList(&r.elements, 0, count)
		default:
			c.appendElement(dst, data, 0, isNull)
		}
	}
	return nil
}

// characters returns a string as UTF-8, without what pads it.
func (c *column) characters(data []byte) []byte {
	if c.size == 2 {
		units := make([]uint16, len(data)/2)
		for i := range units {
			units[i] = big.Uint16(data[2*i:])
		}
		data = []byte(string(utf16.Decode(units)))
	}
	data, _, _ = bytes.Cut(data, []byte{0})
	if !c.varying || c.width > 0 {
		data = bytes.TrimRight(data, " ")
	}
	if string(data) == c.null {
		return nil
	}
	return data
}

// appendElement adds the ith element of a value. NaN is null, as it is in TABLEDATA.
func (c *column) appendElement(dst *schema.Column, data []byte, i int, isNull func(int64) bool) {
	var n int64
	switch at := data[i*c.size:]; c.size {
	case 0:
		n = int64(data[i/8] >> (7 - i%8) & 1)
		if !c.list && data[0] != 0 {
			n = 1 // astropy sets another bit of the byte
		}
	case 1:
		n = int64(at[0])
	case 2:
		n = int64(int16(big.Uint16(at)))
	case 4:
		n = int64(int32(big.Uint32(at)))
	default:
		n = int64(big.Uint64(at))
	}
	null := false
	switch {
	case c.as == schema.Float64:
		null = math.IsNaN(math.Float64frombits(uint64(n)))
	case c.as == schema.Float32:
		null = math.IsNaN(float64(math.Float32frombits(uint32(n))))
	case c.as.IsInteger():
		null = isNull(n)
	case c.size == 1:
		place := bytes.IndexByte([]byte("FTft01"), byte(n))
		n, null = int64(place&1), place < 0
	}
	switch {
	case null:
		dst.AppendNull()
	case dst.Width == 8:
		schema.Append(dst, n)
	case dst.Width == 4:
		schema.Append(dst, int32(n))
	default:
		schema.Append(dst, byte(n))
	}
}

func (r *binaryReader) Where(row int) string { return fmt.Sprint("row ", r.before+int64(row)+1) }
