package textvalue

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/google/uuid"
	"github.com/x448/float16"

	"github.com/skybeam-project/skybeam/schema"
)

// Formatter appends the text for one value that is not null.
type Formatter func(dst, value []byte) []byte

// FormatterFor returns the formatter for f's values. Numbers read back to the
// same bits, times are ISO 8601, bytes are hexadecimal, and nested values are JSON.
func FormatterFor(f *schema.Field) Formatter {
	if f.IsNested() {
		return newJSONFormatter(f).format
	}
	return primitiveFormatter(f)
}

var little = binary.LittleEndian

func primitiveFormatter(f *schema.Field) Formatter {
	if format := logicalFormatter(f); format != nil {
		return format
	}
	switch t := f.Type; {
	case t == schema.Float64:
		return func(dst, v []byte) []byte {
			if text, ok := appendShortest(dst, little.Uint64(v), 52, 11); ok {
				return text
			}
			return appendFloat(dst, math.Float64frombits(little.Uint64(v)), 64)
		}
	case t == schema.Float32:
		return func(dst, v []byte) []byte {
			if text, ok := appendShortest(dst, uint64(little.Uint32(v)), 23, 8); ok {
				return text
			}
			return appendFloat(dst, float64(math.Float32frombits(little.Uint32(v))), 32)
		}
	case t.IsSigned():
		return func(dst, v []byte) []byte {
			if n := signed(v); n >= 100 {
				return appendWhole(dst, uint64(n))
			}
			return strconv.AppendInt(dst, signed(v), 10)
		}
	case t == schema.Uint64:
		return func(dst, v []byte) []byte { return appendWhole(dst, little.Uint64(v)) }
	case t.IsInteger():
		return func(dst, v []byte) []byte { return appendWhole(dst, uint64(little.Uint32(v))) }
	case t == schema.Bool:
		return func(dst, v []byte) []byte { return strconv.AppendBool(dst, v[0] != 0) }
	case t == schema.Bytes:
		return hex.AppendEncode
	}
	return func(dst, v []byte) []byte { return append(dst, v...) }
}

// Renaming gives other names to the nan, inf and -inf of a formatter of floats.
func Renaming(format Formatter, names map[string]string) Formatter {
	return func(dst, v []byte) []byte {
		text := format(dst, v)
		if text[len(text)-1] > '9' {
			return append(dst, names[string(text[len(dst):])]...)
		}
		return text
	}
}

func signed(v []byte) int64 {
	if len(v) == 4 {
		return int64(int32(little.Uint32(v)))
	}
	return int64(little.Uint64(v))
}

func appendFloat(dst []byte, f float64, bits int) []byte {
	size := math.Abs(f)
	switch {
	case math.IsNaN(f):
		return append(dst, "nan"...)
	case math.IsInf(f, 1):
		return append(dst, "inf"...)
	case math.IsInf(f, -1):
		return append(dst, "-inf"...)
	case size >= 1e16 || (size < 1e-4 && size > 0):
		return strconv.AppendFloat(dst, f, 'e', -1, bits)
	}
	dst = strconv.AppendFloat(dst, f, 'f', -1, bits)
	if f == math.Trunc(f) {
		dst = append(dst, ".0"...) // so that readers see a float column
	}
	return dst
}

const (
	secondsPerDay = 86400
	unixJulianDay = 2440588
	clockLayout   = "15:04:05.999999999"
)

func logicalFormatter(f *schema.Field) Formatter {
	l := f.Logical
	layout := time.DateOnly + "T" + clockLayout
	if l.Kind == schema.Time {
		layout = clockLayout
	} else if l.UTC {
		layout += "Z"
	}
	switch l.Kind {
	case schema.Date:
		return func(dst, v []byte) []byte {
			return time.Unix(signed(v)*secondsPerDay, 0).UTC().AppendFormat(dst, time.DateOnly)
		}
	case schema.Time, schema.Timestamp:
		perSecond := int64(powersOfTen[l.Scale])
		return func(dst, v []byte) []byte {
			return time.Unix(signed(v)/perSecond, signed(v)%perSecond*(1e9/perSecond)).UTC().AppendFormat(dst, layout)
		}
	case schema.Int96:
		return func(dst, v []byte) []byte {
			return time.Unix((signed(v[8:])-unixJulianDay)*secondsPerDay, signed(v[:8])).UTC().AppendFormat(dst, layout)
		}
	case schema.Decimal:
		return decimalFormatter(f.Type == schema.Bytes, l.Scale)
	case schema.Float16:
		return func(dst, v []byte) []byte {
			return appendFloat(dst, float64(float16.Frombits(little.Uint16(v)).Float32()), 32)
		}
	case schema.UUID:
		return func(dst, v []byte) []byte { return append(dst, uuid.UUID(v).String()...) }
	}
	return nil
}

func decimalFormatter(bigEndian bool, scale int) Formatter {
	divisor := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return func(dst, v []byte) []byte {
		n := new(big.Int)
		if !bigEndian {
			n.SetInt64(signed(v))
		} else {
			n.SetBytes(v)
			if len(v) > 0 && v[0] >= 0x80 {
				n.Sub(n, new(big.Int).SetBytes(append([]byte{1}, bytes.Repeat([]byte{0}, len(v))...)))
			}
		}
		return append(dst, new(big.Rat).SetFrac(n, divisor).FloatString(scale)...)
	}
}
