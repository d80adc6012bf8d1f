package report

import (
	"math"

	"gonum.org/v1/plot"

	"github.com/skybeam-project/skybeam/internal/match/diagnosis"
)

// plainTicks has numbers as people write them: with commas, and with no exponent or trailing zeros.
var plainTicks = ticksOf(func(value float64) float64 { return value })

// ticksOf labels the usual ticks with what shown makes of their values.
func ticksOf(shown func(float64) float64) plot.TickerFunc {
	return func(from, to float64) []plot.Tick {
		ticks := plot.DefaultTicks{}.Ticks(from, to)
		for i, tick := range ticks {
			if math.Abs(tick.Value) < 1e-9*(to-from) {
				tick.Value = 0
			}
			if tick.Label != "" {
				ticks[i].Label = diagnosis.Rounded(shown(tick.Value), 10)
			}
		}
		return ticks
	}
}

// logTicks is for an axis whose values are logarithms.
var logTicks = plot.TickerFunc(func(from, to float64) (ticks []plot.Tick) {
	if to-from < 0.8 { // too few round numbers lie within it
		ticks = plainTicks(math.Pow(10, from), math.Pow(10, to))
		for i := range ticks {
			ticks[i].Value = math.Log10(ticks[i].Value)
		}
		return ticks
	}
	for power := math.Floor(from); power <= to; power++ {
		for digit := 1.0; digit < 10; digit++ {
			tick := plot.Tick{Value: power + math.Log10(digit)}
			if digit == 1 || to-from < 2.5 && (digit == 2 || digit == 5) {
				tick.Label = diagnosis.Rounded(math.Pow(10, tick.Value), 1)
			}
			if tick.Value >= from && tick.Value <= to {
				ticks = append(ticks, tick)
			}
		}
	}
	return ticks
})
