package diagnosis

import (
	"math"

	"github.com/skybeam-project/skybeam/healpix"
)

// histogram counts pairs by separation, in eight bins for each doubling.
type histogram map[bin]float64

// A bin is the exponent of a separation, and the first three bits of its mantissa.
type bin int

const binShift = 52 - 3

func binOf(sep healpix.Angle) bin { return bin(math.Float64bits(sep.Degrees()) >> binShift) }

// end returns the separation at which the next bin starts.
func (b bin) end() healpix.Angle { return healpix.Angle(math.Float64frombits(uint64(b+1) << binShift)) }

func (h histogram) add(sep healpix.Angle, pairs float64) { h[binOf(sep)] += pairs }

// first returns the nearest bin that has pairs, or that of furthest if it is nearer.
func (h histogram) first(furthest healpix.Angle) bin {
	first := binOf(furthest)
	for b := range h {
		first = min(first, b)
	}
	return first
}

// within returns about how many pairs are no further apart than sep.
func (h histogram) within(sep healpix.Angle) (pairs float64) {
	last := binOf(sep)
	for b, n := range h {
		if b <= last {
			pairs += n
		}
	}
	return pairs
}
