package schema

import (
	"math"
	"slices"
	"unsafe"
)

// Column holds one field's values for some rows. It has no pointers for the
// garbage collector to follow, and keeps its memory across Reset.
type Column struct {
	Width   int      // bytes for each value, or 0 if that varies
	Data    []byte   // the values; a null takes Width bytes, of no meaning
	Offsets []uint32 // if Width is 0, row i is Data[Offsets[i]:Offsets[i+1]]
	Nulls   []bool   // rows past its end are not null
}

// NewColumn returns an empty column for f.
func NewColumn(f *Field) Column {
	c := Column{Width: f.Width()}
	c.Reset()
	return c
}

// Reset empties c.
func (c *Column) Reset() {
	c.Data, c.Nulls, c.Offsets = c.Data[:0], c.Nulls[:0], c.Offsets[:0]
	if c.Width == 0 {
		c.Offsets = append(c.Offsets, 0)
	}
}

// Len returns the number of rows.
func (c *Column) Len() int {
	if c.Width == 0 {
		return len(c.Offsets) - 1
	}
	return len(c.Data) / c.Width
}

// Size returns the bytes that the rows take.
func (c *Column) Size() int { return len(c.Data) + 4*len(c.Offsets) + len(c.Nulls) }

// IsNull reports whether a row is null.
func (c *Column) IsNull(row int) bool { return row < len(c.Nulls) && c.Nulls[row] }

// Value returns a row's bytes, without copying them.
func (c *Column) Value(row int) []byte {
	if c.Width == 0 {
		return c.Data[c.Offsets[row]:c.Offsets[row+1]]
	}
	return c.Data[row*c.Width : (row+1)*c.Width]
}

// AppendValue adds a row.
func (c *Column) AppendValue(value []byte) {
	c.Data = append(c.Data, value...)
	c.EndValue()
}

// EndValue adds a row from the bytes that were appended to Data since the last.
func (c *Column) EndValue() {
	if c.Width == 0 {
		c.Offsets = append(c.Offsets, uint32(len(c.Data)))
	}
}

// AppendNull adds a null row.
func (c *Column) AppendNull() { c.AppendNulls(1) }

// AppendNulls adds n null rows.
func (c *Column) AppendNulls(n int) {
	clear(extend(&c.Data, n*c.Width))
	for range n {
		c.EndValue()
	}
	for i, nulls := 0, c.NullsOfLast(n); i < n; i++ {
		nulls[i] = true
	}
}

// SetNull marks a row as null.
func (c *Column) SetNull(row int) {
	c.padNulls(row + 1)
	c.Nulls[row] = true
}

// NullsOfLast returns the null marks of the last n rows, for the caller to set.
func (c *Column) NullsOfLast(n int) []bool {
	c.padNulls(c.Len())
	return c.Nulls[len(c.Nulls)-n:]
}

func (c *Column) padNulls(rows int) {
	if rows > len(c.Nulls) {
		c.Nulls = append(c.Nulls, make([]bool, rows-len(c.Nulls))...)
	}
}

// AppendRange adds the rows of src from lo up to hi.
func (c *Column) AppendRange(src *Column, lo, hi int) {
	if lo < len(src.Nulls) {
		c.padNulls(c.Len())
		c.Nulls = append(c.Nulls, src.Nulls[lo:min(hi, len(src.Nulls))]...)
	}
	if c.Width > 0 {
		copy(extend(&c.Data, (hi-lo)*c.Width), src.Data[lo*c.Width:])
		return
	}
	shift := uint32(len(c.Data)) - src.Offsets[lo]
	copy(extend(&c.Data, int(src.Offsets[hi]-src.Offsets[lo])), src.Data[src.Offsets[lo]:])
	ends := extend(&c.Offsets, hi-lo)
	for i, end := range src.Offsets[lo+1 : hi+1] {
		ends[i] = end + shift
	}
}

// AppendRows adds the given rows of src, in that order.
func (c *Column) AppendRows(src *Column, rows []int32) {
	switch c.Width {
	case 8:
		pick(Extend[uint64](c, len(rows)), Values[uint64](src), rows)
	case 4:
		pick(Extend[uint32](c, len(rows)), Values[uint32](src), rows)
	case 1:
		pick(Extend[uint8](c, len(rows)), src.Data, rows)
	case 0:
		c.pickVarying(src, rows)
	default:
		for _, row := range rows {
			c.Data = append(c.Data, src.Value(int(row))...)
		}
	}
	switch {
	case len(src.Nulls) == 0:
	case len(src.Nulls) == src.Len():
		c.padNulls(c.Len() - len(rows))
		pick(extend(&c.Nulls, len(rows)), src.Nulls, rows)
	default:
		nulls := c.NullsOfLast(len(rows))
		for i, row := range rows {
			nulls[i] = src.IsNull(int(row))
		}
	}
}

func pick[T any](dst, src []T, rows []int32) {
	dst = dst[:len(rows)]
	for i, row := range rows {
		dst[i] = src[row]
	}
}

func (c *Column) pickVarying(src *Column, rows []int32) {
	at := uint32(len(c.Data))
	ends, end := extend(&c.Offsets, len(rows)), at
	for i, row := range rows {
		end += src.Offsets[row+1] - src.Offsets[row]
		ends[i] = end
	}
	extend(&c.Data, int(end-at))
	for i, row := range rows {
		// Most texts are short, and moving a fixed length needs no call. The next overwrites what is too much.
		const short = 32
		if to, from := c.Data[at:], src.Data[src.Offsets[row]:]; ends[i]-at <= short && len(to) >= short && len(from) >= short {
			moved := [short]byte(from)
			*(*[short]byte)(to) = moved
		} else {
			copy(c.Data[at:ends[i]], from)
		}
		at = ends[i]
	}
}

// Number is a type that a Column's values can be seen as.
type Number interface {
	~uint8 | ~int32 | ~uint32 | ~int64 | ~uint64 | ~float32 | ~float64
}

// Values returns c's values as numbers of c's width, without copying them.
func Values[T Number](c *Column) []T { return Cast[T](c.Data) }

// Extend adds n rows to a column of T, and returns them for the caller to fill.
func Extend[T Number](c *Column, n int) []T { return Cast[T](extend(&c.Data, n*c.Width)) }

// Append adds one number to a column of T.
func Append[T Number](c *Column, value T) { Extend[T](c, 1)[0] = value }

// AppendFloats appends to dst the values of a numeric column of type t, with NaN for null.
func (c *Column) AppendFloats(dst []float64, t Type) []float64 {
	floats := extend(&dst, c.Len())
	switch t {
	case Float64:
		copy(floats, Values[float64](c))
	case Float32:
		convert(floats, Values[float32](c))
	case Int64:
		convert(floats, Values[int64](c))
	case Uint64:
		convert(floats, Values[uint64](c))
	case Uint32:
		convert(floats, Values[uint32](c))
	default:
		convert(floats, Values[int32](c))
	}
	for row, null := range c.Nulls {
		if null {
			floats[row] = math.NaN()
		}
	}
	return dst
}

func convert[T Number](dst []float64, src []T) {
	for i, v := range src {
		dst[i] = float64(v)
	}
}

// Cast returns the memory of s as a slice of another type. Skybeam runs on
// little-endian processors, where this is also the order of the bytes in a pack.
func Cast[To, From Number | bool](s []From) []To {
	var to To
	var from From
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), uintptr(len(s))*unsafe.Sizeof(from)/unsafe.Sizeof(to))
}

// extend lengthens *s by n elements that are not cleared, and returns them.
func extend[T any](s *[]T, n int) []T {
	old := len(*s)
	grow(s, n)
	*s = (*s)[:old+n]
	return (*s)[old:]
}

// grow doubles the memory, since append's smaller steps copy a large column many times.
// A column that is filled at once gets room to spare, for the next batch that is a little longer.
func grow[T any](s *[]T, n int) {
	if cap(*s)-len(*s) < n {
		*s = slices.Grow(*s, max(n+n/4, len(*s)))
	}
}
