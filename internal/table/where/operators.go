package where

import (
	"cmp"
	"math"

	"github.com/skybeam-project/skybeam/internal/table/textvalue"
)

// sum keeps what rounding would lose of whole numbers (Knuth's two-sum), so that differences of ids are exact.
func sum(x, y *term) *term {
	t := &term{operands: []*term{x, y}}
	t.fill = func(*batch) {
		for row, a := range x.values {
			b := y.values[row]
			value, rest := a+b, 0.0
			if size := max(math.Abs(a), math.Abs(b)); size >= 1<<52 && size <= 1<<64 {
				part := value - a
				rest = (a - (value - part)) + (b - part) + x.rest(row) + y.rest(row)
				value, rest = value+rest, rest-(value+rest-value)
			}
			t.values[row], t.rests = value, append(t.rests, rest)
		}
	}
	return t
}

func negative(x *term) *term {
	t := &term{operands: []*term{x}}
	t.fill = func(*batch) {
		for row, value := range x.values {
			t.values[row], t.rests = -value, append(t.rests, -x.rest(row))
		}
	}
	return t
}

func connective(decider float64, x, y *term) *term {
	return rowwise(func(row int) float64 {
		if x.values[row] == decider || y.values[row] == decider {
			return decider
		}
		return (x.values[row] + y.values[row]) / 2
	}, x, y)
}

func areWhole(a, b float64) bool { return a == math.Trunc(a) && b == math.Trunc(b) }

// isLong reports whether a value may be a 64-bit integer that has a rest.
func isLong(value float64) bool { return math.Abs(value) >= 1<<53 && math.Abs(value) <= 1<<64 }

// settled moves into a value as much of its rest as it can hold.
func settled(value, rest float64) (float64, float64) {
	return value + rest, rest - (value + rest - value)
}

func product(x, y *term) *term {
	return exact(func(row int) (float64, float64) {
		a, b := x.values[row], y.values[row]
		value := float64(a * b)
		if !isLong(value) || !areWhole(a, b) {
			return value, 0
		}
		return settled(value, math.FMA(a, b, -value)+a*y.rest(row)+b*x.rest(row))
	}, x, y)
}

// quotient keeps enough for floor to take the high digits of an id.
func quotient(x, y *term) *term {
	return exact(func(row int) (float64, float64) {
		a, b := x.values[row], y.values[row]
		value := a / b
		if !isLong(a) || !areWhole(a, b) || b == 0 || math.IsInf(b, 0) {
			return value, 0
		}
		return settled(value, (math.FMA(-value, b, a)+x.rest(row)-value*y.rest(row))/b)
	}, x, y)
}

func floor(x *term) *term {
	return exact(func(row int) (float64, float64) {
		value := math.Floor(x.values[row])
		if value != x.values[row] || x.rest(row) == 0 {
			return value, 0
		}
		return settled(value, math.Floor(x.rest(row)))
	}, x)
}

func absolute(x *term) *term {
	return exact(func(row int) (float64, float64) {
		return math.Abs(x.values[row]), math.Copysign(1, x.values[row]) * x.rest(row)
	}, x)
}

// remainder takes in all 64 bits of an id.
func remainder(x, y *term) *term {
	return exact(func(row int) (float64, float64) {
		a, b := x.values[row], y.values[row]
		switch {
		case !areWhole(a, b) || b == 0 || max(math.Abs(a), math.Abs(b)) > 1<<64:
			return math.Mod(a, b), 0
		case math.Abs(b) < 1<<51:
			return math.Mod(math.Mod(a, b)+math.Mod(x.rest(row), b)+math.Copysign(b, a), b), 0
		}
		size := x.size(row) % cmp.Or(y.size(row), math.MaxUint64) // 2^64 itself has no bits
		value, rest := settled(float64(size>>32<<32), float64(uint32(size)))
		return math.Copysign(value, a), math.Copysign(1, a) * rest
	}, x, y)
}

// size returns the absolute value of a row's integer.
func (t *term) size(row int) uint64 {
	if t.values[row] < 0 {
		return uint64(-t.integer(row))
	}
	return uint64(t.integer(row))
}

// bitAnd keeps all 64 bits of its operands and of its result.
func bitAnd(x, y *term) *term {
	t := &term{operands: []*term{x, y}}
	t.fill = func(*batch) {
		for row, a := range x.values {
			value, rest := math.NaN(), 0.0
			if areWhole(a, y.values[row]) {
				value, rest = textvalue.SplitInt(x.integer(row) & y.integer(row))
			}
			t.values[row], t.rests = value, append(t.rests, rest)
		}
	}
	return t
}

// oneOf is the value of x in the rows where it is preferred, and that of y in the others.
func oneOf(x, y *term, prefersX func(row int) bool) *term {
	return exact(func(row int) (float64, float64) {
		if prefersX(row) {
			return x.values[row], x.rest(row)
		}
		return y.values[row], y.rest(row)
	}, x, y)
}

func coalesce(x, y *term) *term {
	return oneOf(x, y, func(row int) bool { return !math.IsNaN(x.values[row]) })
}

// least is null if either operand is.
func least(x, y *term) *term {
	return oneOf(x, y, func(row int) bool {
		a, b := x.values[row], y.values[row]
		return a < b || math.IsNaN(a) || a == b && x.rest(row) < y.rest(row)
	})
}
