package textvalue

import (
	"math"

	"github.com/skybeam-project/skybeam/schema"
)

// A 64-bit integer is exactly the sum of the float64 nearest to it and a small rest.
// Such pairs compare as the integers do, and also with any other number.

func split(high, low float64) (value, rest float64) {
	value = high*(1<<32) + low
	return value, high*(1<<32) - value + low
}

// SplitInt returns n as a value and a rest.
func SplitInt(n int64) (value, rest float64) { return split(float64(n>>32), float64(uint32(n))) }

func splitUint(n uint64) (value, rest float64) { return split(float64(n>>32), float64(uint32(n))) }

// RestOf returns what ParseFloat's value for s has lost, if s is an integer.
func RestOf(s []byte, value float64) float64 {
	if math.Abs(value) < 1<<53 {
		return 0
	}
	n, negative, ok := parseInteger(s)
	if _, rest := splitUint(n); ok && negative {
		return -rest
	} else if ok {
		return rest
	}
	return 0
}

// AppendRests appends what Column.AppendFloats loses of each row. It appends nothing for a type that loses none.
func AppendRests(dst []float64, c *schema.Column, t schema.Type) []float64 {
	for row := 0; row < c.Len() && t.IsInteger() && t.Bits() == 64; row++ {
		_, rest := splitUint(schema.Values[uint64](c)[row])
		if t.IsSigned() {
			_, rest = SplitInt(schema.Values[int64](c)[row])
		}
		dst = append(dst, rest)
	}
	return dst
}
