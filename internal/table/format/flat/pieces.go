package flat

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"slices"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

// Summary is what a header must know of a column's values.
type Summary struct {
	// Least and Most bound the integers. A uint64 counts with its top bit
	// flipped, which keeps the order. Least is above Most if there are none.
	Least, Most int64
	// Shortest and Longest are in elements for lists that are not null, and Longest is in bytes for strings.
	Shortest, Longest, Elements int64
	NullValues, NullLists       bool
	BeyondASCII                 bool
}

var nothing = Summary{Least: math.MaxInt64, Most: math.MinInt64, Shortest: math.MaxInt64}

// FitsInt64 reports whether an int64 holds all the values of a Uint64 column.
func (s *Summary) FitsInt64() bool { return s.Most < 0 }

func (s *Summary) merge(o Summary) {
	*s = Summary{
		min(s.Least, o.Least), max(s.Most, o.Most), min(s.Shortest, o.Shortest), max(s.Longest, o.Longest), s.Elements + o.Elements,
		s.NullValues || o.NullValues, s.NullLists || o.NullLists, s.BeyondASCII || o.BeyondASCII,
	}
}

func (s *Summary) add(c Column, t schema.Type) {
	v := c.Values
	s.NullValues = s.NullValues || slices.Contains(v.Nulls, true)
	switch {
	case t == schema.String:
		for row := range v.Len() {
			s.Longest = max(s.Longest, int64(v.Offsets[row+1]-v.Offsets[row]))
		}
		s.BeyondASCII = s.BeyondASCII || slices.ContainsFunc(v.Data, func(c byte) bool { return c >= 0x80 })
	case t == schema.Uint64:
		bound(s, v, schema.Values[int64](v), math.MinInt64)
	case t == schema.Int64:
		bound(s, v, schema.Values[int64](v), 0)
	case t == schema.Uint32:
		bound(s, v, schema.Values[uint32](v), 0)
	case t.IsInteger():
		bound(s, v, schema.Values[int32](v), 0)
	}
	if c.Lists == nil {
		return
	}
	s.Elements += int64(v.Len())
	for row := range c.Lists.Len() {
		if lo, hi := c.Range(row); c.Lists.IsNull(row) {
			s.NullLists = true
		} else {
			s.Shortest, s.Longest = min(s.Shortest, int64(hi-lo)), max(s.Longest, int64(hi-lo))
		}
	}
}

func bound[T int32 | uint32 | int64](s *Summary, c *schema.Column, values []T, flip int64) {
	least, most := s.Least, s.Most
	for row, value := range values {
		if !c.IsNull(row) {
			least, most = min(least, int64(value)^flip), max(most, int64(value)^flip)
		}
	}
	s.Least, s.Most = least, most
}

// Encode appends to dst some rows, in the form that a piece has them.
type Encode func(dst []byte, columns []Column, rows int) ([]byte, error)

// NewEncoder returns an encoder whose pieces end with the summaries of their columns.
func NewEncoder(fields []schema.Field, encode Encode) table.Encoder {
	e := &encoder{encode: encode, simple: Fields(fields), columns: make([]Column, len(fields))}
	for i := range fields {
		e.converters = append(e.converters, converterFor(&fields[i], &e.simple[i]))
	}
	return e
}

type encoder struct {
	encode     Encode
	simple     []schema.Field
	converters []converter

	w         io.Writer
	columns   []Column
	summaries []Summary
	encoded   []byte
}

func (e *encoder) Begin(w io.Writer) {
	e.w, e.summaries = w, slices.Repeat([]Summary{nothing}, len(e.simple))
}

func (e *encoder) Write(rows schema.Batch) (err error) {
	for i, convert := range e.converters {
		e.columns[i] = convert(&rows[i])
		e.summaries[i].add(e.columns[i], Type(&e.simple[i]))
	}
	if e.encoded, err = e.encode(e.encoded[:0], e.columns, rows.Len()); err == nil {
		_, err = e.w.Write(e.encoded)
	}
	return err
}

func (e *encoder) End() error { return binary.Write(e.w, binary.LittleEndian, e.summaries) }

// Summarize returns the summaries of the whole table, and its pieces without their own.
func Summarize(columns int, pieces []table.Piece) ([]Summary, []table.Piece, error) {
	all, own := slices.Repeat([]Summary{nothing}, columns), make([]Summary, columns)
	pieces, size := slices.Clone(pieces), int64(binary.Size(own))
	for i := range pieces {
		pieces[i].Size -= size
		var encoded bytes.Buffer
		if err := pieces[i].CopyTo(&encoded, pieces[i].Size, size); err != nil {
			return nil, nil, err
		}
		if err := binary.Read(&encoded, binary.LittleEndian, own); err != nil {
			return nil, nil, err
		}
		for j := range all {
			all[j].merge(own[j])
		}
	}
	return all, pieces, nil
}
