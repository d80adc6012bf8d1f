package tabletest

import (
	"math/rand/v2"
	"strings"

	"github.com/skybeam-project/skybeam/schema"
)

// PlainFields returns a nullable field of each type from Bool to String, named after it.
func PlainFields() (fields []schema.Field) {
	for t := schema.Bool; t <= schema.String; t++ {
		fields = append(fields, schema.Field{Name: t.String(), Type: t, Nullable: true})
	}
	return fields
}

// Random returns n rows in which about a share of the values that may be null are.
// Lists must be those of schema.ListOf. No string is empty, and no float is NaN.
func Random(r *rand.Rand, fields []schema.Field, n int, nulls float64) schema.Batch {
	batch := schema.NewBatch(fields)
	for i := range fields {
		for range n {
			appendRandom(r, &batch[i], &fields[i], nulls)
		}
	}
	return batch
}

func appendRandom(r *rand.Rand, c *schema.Column, f *schema.Field, nulls float64) {
	bits := r.Uint64()
	switch element, list := f.Element(); {
	case f.Nullable && r.Float64() < nulls:
		c.AppendNull()
	case list:
		n := r.IntN(4)
		if len(f.Shape) > 0 {
			n = f.Shape[0]
		}
		c.AppendList(&Random(r, []schema.Field{*element}, n, nulls)[0], 0, n)
	case f.Type == schema.Bool:
		schema.Append(c, byte(bits&1))
	case f.Type == schema.Float32:
		schema.Append(c, float32(r.NormFloat64()))
	case f.Type == schema.Float64:
		schema.Append(c, r.NormFloat64())
	case f.Type.IsInteger() && c.Width == 8:
		schema.Append(c, bits)
	case f.Type.IsSigned():
		schema.Append(c, int32(bits)>>(32-f.Type.Bits()))
	case f.Type.IsInteger():
		schema.Append(c, uint32(bits)>>(32-f.Type.Bits()))
	case c.Width > 0:
		for range c.Width {
			c.Data = append(c.Data, byte(r.Uint32()))
		}
	default:
		words := []string{"a", "NGC 1", "β", `"`, ",", "x\ny", "<&>", "#", "'"}
		c.AppendValue([]byte(strings.Repeat(words[r.IntN(len(words))], 1+r.IntN(3)) + words[r.IntN(len(words))]))
	}
}
