package fits

import (
	"bytes"
	"encoding/binary"
	"math"
	"unicode/utf8"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
)

var big = binary.BigEndian

// decode appends to dst the elements at data[row*stride:] for each of rows.
func (c *column) decode(dst *schema.Column, data []byte, stride int, rows []int32) error {
	first := dst.Len()
	switch plain := c.scale == 0 && c.zero == 0 && c.flip == 0; {
	case c.ascii != nil:
		return c.decodeASCII(dst, data, stride, rows)
	case c.code == 'A':
		return c.decodeStrings(dst, data, stride, rows)
	case c.as == schema.Bool:
		c.decodeBools(dst, data, stride, rows)
	case plain && c.element == 8:
		out := schema.Extend[uint64](dst, len(rows))
		for i, row := range rows {
			out[i] = big.Uint64(data[int(row)*stride:])
		}
	case plain && c.element == 4:
		out := schema.Extend[uint32](dst, len(rows))
		for i, row := range rows {
			out[i] = big.Uint32(data[int(row)*stride:])
		}
	case dst.Width == 4 && c.as.IsInteger():
		out := schema.Extend[int32](dst, len(rows))
		for i, row := range rows {
			out[i] = int32(c.integer(data[int(row)*stride:]))
		}
	case c.as.IsInteger():
		out := schema.Extend[int64](dst, len(rows))
		for i, row := range rows {
			out[i] = c.integer(data[int(row)*stride:])
		}
	default:
		out := schema.Extend[float64](dst, len(rows))
		for i, row := range rows {
			out[i] = c.zero + float64(c.scale*c.real(data[int(row)*stride:]))
		}
	}
	switch c.as {
	case schema.Float64:
		markNaNs[float64](dst, first)
	case schema.Float32:
		markNaNs[float32](dst, first)
	}
	if c.hasNull {
		for i, row := range rows {
			if c.stored(data[int(row)*stride:]) == c.null {
				dst.SetNull(first + i)
			}
		}
	}
	return nil
}

// markNaNs makes them null from a row on, since FITS has no other null for a float.
func markNaNs[T float32 | float64](dst *schema.Column, first int) {
	for i, v := range schema.Values[T](dst)[first:] {
		if v != v {
			dst.SetNull(first + i)
		}
	}
}

// stored returns an integer as the file has it.
func (c *column) stored(b []byte) int64 {
	switch c.element {
	case 1:
		return int64(b[0])
	case 2:
		return int64(int16(big.Uint16(b)))
	case 4:
		return int64(int32(big.Uint32(b)))
	}
	return int64(big.Uint64(b))
}

// integer returns a stored integer with TZERO added.
func (c *column) integer(b []byte) int64 {
	if c.as == schema.Int8 {
		return c.stored(b) - int64(c.flip)
	}
	return c.stored(b) + int64(c.flip) + int64(c.zero)
}

func (c *column) real(b []byte) float64 {
	switch c.code {
	case 'E', 'C':
		return float64(math.Float32frombits(big.Uint32(b)))
	case 'D', 'M':
		return math.Float64frombits(big.Uint64(b))
	}
	return float64(c.stored(b))
}

func (c *column) decodeBools(dst *schema.Column, data []byte, stride int, rows []int32) {
	for _, row := range rows {
		switch b := data[int(row)*stride]; {
		case c.code == 'X':
			schema.Append(dst, b>>7)
		case b == 'T':
			schema.Append(dst, byte(1))
		case b == 'F':
			schema.Append(dst, byte(0))
		default:
			dst.AppendNull()
		}
	}
}

func (c *column) decodeStrings(dst *schema.Column, data []byte, stride int, rows []int32) error {
	for _, row := range rows {
		if err := appendString(dst, data[int(row)*stride:][:c.element]); err != nil {
			return &table.ValueError{Row: int(row), Err: err}
		}
	}
	return nil
}

// appendString adds characters up to the first NUL, without the spaces that pad them.
func appendString(dst *schema.Column, text []byte) error {
	if end := bytes.IndexByte(text, 0); end >= 0 {
		text = text[:end]
	}
	for len(text) > 0 && text[len(text)-1] == ' ' {
		text = text[:len(text)-1]
	}
	if !utf8.Valid(text) {
		return textvalue.Mismatch(schema.String, text)
	}
	dst.AppendValue(text)
	return nil
}

// decodeList appends to elements the count elements that data starts with.
func (c *column) decodeList(elements *schema.Column, data []byte, count int) error {
	if c.code == 'X' {
		for i := range count {
			schema.Append(elements, data[i/8]>>(7-i%8)&1)
		}
		return nil
	}
	for done := 0; done < count; done += table.BatchRows {
		if err := c.decode(elements, data[done*c.element:], c.element, table.AllRows(nil, min(count-done, table.BatchRows))); err != nil {
			return err
		}
	}
	return nil
}
