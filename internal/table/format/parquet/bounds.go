package parquet

import (
	"math"

	"github.com/skybeam-project/skybeam/schema"
)

// bounds is the least and the greatest number in a column chunk, by which readers skip row groups.
type bounds struct {
	pair    schema.Column // empty until there is a value
	unknown bool          // there is a NaN, which readers order differently
}

func (b *bounds) add(values *schema.Column, t schema.Type) {
	b.pair.Width = values.Width
	switch {
	case t == schema.Float64:
		widen[float64](b, values)
	case t == schema.Float32:
		widen[float32](b, values)
	case t == schema.Int64:
		widen[int64](b, values)
	case t == schema.Uint64:
		widen[uint64](b, values)
	case t.IsSigned():
		widen[int32](b, values)
	case t.IsInteger():
		widen[uint32](b, values)
	}
}

func widen[T schema.Number](b *bounds, column *schema.Column) {
	values := schema.Values[T](column)
	if len(values) == 0 || b.unknown {
		return
	}
	if len(b.pair.Data) == 0 {
		schema.Append(&b.pair, values[0])
		schema.Append(&b.pair, values[0])
	}
	pair := schema.Values[T](&b.pair)
	least, greatest := pair[0], pair[1]
	for _, v := range values {
		if v >= least && v <= greatest {
			continue
		}
		if v != v {
			b.unknown = true
			return
		}
		least, greatest = min(least, v), max(greatest, v)
	}
	pair[0], pair[1] = least, greatest
}

func (b *bounds) encode(t schema.Type) (least, greatest []byte) {
	if b.unknown || len(b.pair.Data) == 0 {
		return nil, nil
	}
	switch t {
	case schema.Float64:
		signZeros(schema.Values[float64](&b.pair))
	case schema.Float32:
		signZeros(schema.Values[float32](&b.pair))
	}
	return b.pair.Value(0), b.pair.Value(1)
}

// signZeros makes a bound of zero take in both zeros, as the format asks.
func signZeros[T float32 | float64](pair []T) {
	for i, sign := range []float64{-1, 1} {
		if pair[i] == 0 {
			pair[i] = T(math.Copysign(0, sign))
		}
	}
}
