package where

import (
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

// remainder takes in all 64 bits of an id.
func remainder(x, y *term) *term {
	return rowwise(func(row int) float64 {
		a, b := x.values[row], y.values[row]
		if !areWhole(a, b) || b == 0 {
			return math.Mod(a, b)
		}
		return math.Mod(math.Mod(a, b)+math.Mod(x.rest(row), b)+math.Copysign(b, a), b)
	}, x, y)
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

func coalesce(a, b float64) float64 {
	if math.IsNaN(a) {
		return b
	}
	return a
}
