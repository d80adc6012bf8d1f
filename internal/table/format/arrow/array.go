package arrow

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
)

// array is one field of a record batch, unpacked.
type array struct {
	*storedType
	length   int
	hasNulls bool
	data     [][]byte // its buffers, of which the first marks the values that are not null
	elements []array
	known    *dictionary
	scratch  []byte
}

func bit(bits []byte, i int) byte { return bits[i/8] >> (i % 8) & 1 }

func (a *array) isNull(row int) bool {
	if row < 0 || row >= a.length {
		panic("a list has elements that its column lacks")
	}
	return a.layout == nothing || a.hasNulls && bit(a.data[0], row) == 0 || a.known != nil && a.known.values.IsNull(int(a.integer(row)))
}

// integer returns the nth number of the second buffer.
func (a *array) integer(n int) int64 {
	var wide [8]byte
	copy(wide[:], a.data[1][n*a.size:(n+1)*a.size])
	if spare := 64 - 8*a.size; a.signed {
		return int64(little.Uint64(wide[:])) << spare >> spare
	}
	return int64(little.Uint64(wide[:]))
}

func (a *array) bytes() (size int) {
	for _, buffer := range a.data {
		size += len(buffer)
	}
	for i := range a.elements {
		size += a.elements[i].bytes()
	}
	return size
}

// rowSize is the mean, or the most where rows may share a long value.
func (a *array) rowSize() (size int) {
	switch {
	case a.known != nil:
		return a.known.longest
	case a.layout == views:
		for view := range slices.Chunk(a.data[1], 16) {
			size = max(size, int(little.Uint32(view)))
		}
		return min(size, a.bytes())
	case a.children != nil:
		return 4 * a.bytes() / max(a.length, 1)
	}
	return a.bytes() / max(a.length, 1)
}

// value returns one that is not null as a Column holds it, until the next call.
func (a *array) value(row int) []byte {
	switch {
	case a.known != nil:
		return a.known.values.Value(int(a.integer(row)))
	case a.layout == bits:
		a.scratch = append(a.scratch[:0], bit(a.data[1], row))
	case a.layout == varying:
		return a.data[2][a.integer(row):a.integer(row+1)]
	case a.layout == views:
		view := a.data[1][16*row : 16*row+16]
		if length := little.Uint32(view); length <= 12 {
			return view[4 : 4+length]
		}
		return a.data[2+int(little.Uint32(view[8:]))][little.Uint32(view[12:]):][:little.Uint32(view)]
	case a.seconds:
		a.scratch = little.AppendUint64(a.scratch[:0], uint64(1000*a.integer(row)))[:a.size]
	case a.size < a.field.Width():
		a.scratch = little.AppendUint32(a.scratch[:0], uint32(a.integer(row)))
	case a.reversed:
		a.scratch = append(a.scratch[:0], a.data[1][row*a.size:(row+1)*a.size]...)
		slices.Reverse(a.scratch)
	default:
		return a.data[1][row*a.size : (row+1)*a.size]
	}
	return a.scratch
}

func (a *array) checked(row int) ([]byte, error) {
	value := a.value(row)
	if len(value) > table.MaxRowSize {
		return nil, errLongValue
	} else if a.field.Type == schema.String && a.known == nil && !utf8.Valid(value) {
		return nil, textvalue.Mismatch(schema.String, value)
	}
	return value, nil
}

var errLongValue = fmt.Errorf("is longer than %d MiB", table.MaxRowSize>>20)

func (a *array) appendValue(dst *schema.Column, row int) error {
	if a.isNull(row) {
		dst.AppendNull()
		return nil
	}
	value, err := a.checked(row)
	dst.AppendValue(value)
	return err
}

// appendPlain adds the chosen ones of n rows from first on, if they are stored as a Column holds them.
func (a *array) appendPlain(dst *schema.Column, first, n int, rows []int32) bool {
	if a.layout != fixed || a.size != dst.Width || a.seconds || a.reversed || a.known != nil {
		return false
	}
	stored := &schema.Column{Width: a.size, Data: a.data[1][first*a.size : (first+n)*a.size]}
	if rows == nil {
		dst.AppendRange(stored, 0, n)
	} else {
		dst.AppendRows(stored, rows)
	}
	if a.hasNulls {
		rows = table.AllRows(rows, n)
		for i, nulls := 0, dst.NullsOfLast(len(rows)); i < len(rows); i++ {
			nulls[i] = bit(a.data[0], first+int(rows[i])) == 0
		}
	}
	return true
}

// appendNested adds a row's entries, for each primitive in turn.
func (a *array) appendNested(dst *schema.Column, row int, primitives []schema.Primitive, limit int) error {
	for i := range primitives {
		s := shredder{dst, &primitives[i], limit}
		if err := s.add(a, row, i, schema.Entry{}, 0); err != nil {
			return err
		}
	}
	dst.EndValue()
	return nil
}

// shredder writes the entries of one primitive.
type shredder struct {
	dst       *schema.Column
	primitive *schema.Primitive
	limit     int
}

// add writes the entries of a's nth primitive in a row, given the levels so far and the number of lists around it.
func (s shredder) add(a *array, row, n int, e schema.Entry, lists byte) (err error) {
	if len(s.dst.Data) > s.limit {
		return errLongValue
	}
	if !a.isNull(row) {
		e.Definition++
		switch a.layout {
		case structure:
			child := 0
			for ; n >= a.children[child].primitives; child++ {
				n -= a.children[child].primitives
			}
			return s.add(&a.elements[child], row, n, e, lists)
		case list, fixedList:
			lo, hi := row*a.size, (row+1)*a.size
			if a.layout == list {
				lo, hi = int(a.integer(row)), int(a.integer(row+1))
			}
			for element := (schema.Entry{Repetition: e.Repetition, Definition: e.Definition + 1}); lo < hi; element.Repetition = lists + 1 {
				if err = s.add(&a.elements[0], lo, n, element, lists+1); err != nil || lo+1 == hi {
					return err
				}
				lo++
			}
		default:
			e.Value, err = a.checked(row)
		}
	}
	s.dst.Data = s.primitive.AppendEntry(s.dst.Data, e)
	return err
}
