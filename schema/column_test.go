package schema_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/skybeam-project/skybeam/schema"
)

// everyWidth has a field for each way in which a column copies rows.
var everyWidth = []schema.Field{
	{Type: schema.Float64}, {Type: schema.Int16}, {Type: schema.Bool}, {Type: schema.String}, {Type: schema.Bytes, Size: 3},
}

// values is the plain model of a column, in which nil is a null.
type values [][]byte

// fill appends rows to a column, and returns them. Nulls are absent, frequent, or only among the first rows.
func fill(r *rand.Rand, c *schema.Column, rows int) (model values) {
	nullsUntil := []int{0, rows, rows / 3}[r.IntN(3)]
	for row := range rows {
		if row < nullsUntil && r.IntN(3) == 0 {
			c.AppendNull()
			model = append(model, nil)
			continue
		}
		value := make([]byte, c.Width)
		if c.Width == 0 {
			value = make([]byte, r.IntN(12))
		}
		for i := range value {
			value[i] = byte(r.Uint32())
		}
		c.AppendValue(value)
		model = append(model, value)
	}
	return model
}

func checkColumn(t *testing.T, c *schema.Column, want values) {
	t.Helper()
	if c.Len() != len(want) {
		t.Fatalf("a column of width %d has %d rows, want %d", c.Width, c.Len(), len(want))
	}
	for row, value := range want {
		if c.IsNull(row) != (value == nil) || value != nil && !bytes.Equal(c.Value(row), value) {
			t.Fatalf("width %d, row %d: got %v (null: %v), want %v", c.Width, row, c.Value(row), c.IsNull(row), value)
		}
	}
}

func TestAColumnActsAsAListOfValues(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, field := range everyWidth {
		c, model := schema.NewColumn(&field), values{}
		for range 2000 {
			source := schema.NewColumn(&field)
			from := fill(r, &source, 1+r.IntN(20))
			switch r.IntN(6) {
			case 0:
				model = append(model, fill(r, &c, r.IntN(5))...)
			case 1:
				n := r.IntN(4)
				c.AppendNulls(n)
				model = append(model, make(values, n)...)
			case 2:
				lo := r.IntN(len(from) + 1)
				hi := lo + r.IntN(len(from)-lo+1)
				c.AppendRange(&source, lo, hi)
				model = append(model, from[lo:hi]...)
			case 3:
				rows := make([]int32, r.IntN(30))
				for i := range rows {
					rows[i] = r.Int32N(int32(len(from)))
					model = append(model, from[rows[i]])
				}
				c.AppendRows(&source, rows)
			case 4:
				if len(model) > 0 {
					row := r.IntN(len(model))
					c.SetNull(row)
					model[row] = nil
				}
			case 5: // what follows is written over old values and null marks
				c.Reset()
				model = nil
			}
			checkColumn(t, &c, model)
			checkColumn(t, &source, from)
		}
	}
}

func numbersAndANull[T schema.Number](of schema.Type, numbers ...T) []float64 {
	c := schema.NewColumn(&schema.Field{Type: of})
	schema.Append(&c, numbers[0])
	c.AppendNull()
	copy(schema.Extend[T](&c, len(numbers)-1), numbers[1:])
	return c.AppendFloats([]float64{7}, of)
}

func TestEveryNumericTypeGivesFloats(t *testing.T) {
	nan := math.NaN()
	for name, c := range map[string]struct{ got, want []float64 }{
		"int8":    {numbersAndANull[int32](schema.Int8, -128, 127), []float64{7, -128, nan, 127}},
		"uint16":  {numbersAndANull[int32](schema.Uint16, 65535, 0), []float64{7, 65535, nan, 0}},
		"int32":   {numbersAndANull[int32](schema.Int32, math.MinInt32, 1), []float64{7, -1 << 31, nan, 1}},
		"uint32":  {numbersAndANull[uint32](schema.Uint32, math.MaxUint32, 1), []float64{7, 1<<32 - 1, nan, 1}},
		"int64":   {numbersAndANull[int64](schema.Int64, math.MinInt64, 1), []float64{7, -1 << 63, nan, 1}},
		"uint64":  {numbersAndANull[uint64](schema.Uint64, 1<<63, 1), []float64{7, 1 << 63, nan, 1}},
		"float32": {numbersAndANull[float32](schema.Float32, -0.25, 3), []float64{7, -0.25, nan, 3}},
		"float64": {numbersAndANull(schema.Float64, 0.1, math.Inf(1)), []float64{7, 0.1, nan, math.Inf(1)}},
	} {
		if slices.Compare(c.got, c.want) != 0 { // which takes NaN to equal NaN
			t.Errorf("%s gives %v, want %v", name, c.got, c.want)
		}
	}
}

func TestNumbersAreLittleEndian(t *testing.T) {
	c := schema.NewColumn(&schema.Field{Type: schema.Int32})
	schema.Append[int32](&c, 0x01020304)
	c.AppendValue([]byte{0xfe, 0xff, 0xff, 0xff})
	if got := schema.Values[int32](&c); !bytes.Equal(c.Value(0), []byte{4, 3, 2, 1}) || !slices.Equal(got, []int32{0x01020304, -2}) {
		t.Errorf("the bytes %v are the numbers %v", c.Data, got)
	}
}
