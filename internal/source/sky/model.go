// Package sky makes synthetic catalogues with a known answer. Each row is a
// function of the seed and its number alone, so any part can be made anywhere.
package sky

import (
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/skybeam-project/skybeam/healpix"
)

// Kind is how objects are spread over the sky.
type Kind string

// The kinds of sky.
const (
	Galaxy  Kind = "galaxy"  // a halo, a tilted disc, a bulge and dense clusters
	Uniform Kind = "uniform" // the same density everywhere
	Field   Kind = "field"   // one deep field, where three HEALPix faces meet at RA 0
	Pole    Kind = "pole"    // one deep field, on the north pole
)

// Kinds lists the kinds of sky.
var Kinds = []Kind{Galaxy, Uniform, Field, Pole}

// Model is a pair of catalogues. B covers the whole of its kind of sky. A covers
// the Footprint, a share of all RA from 0 up, and most of its rows have a counterpart in B.
type Model struct {
	Kind      Kind
	Rows      [2]int64
	Footprint float64
	Seed      uint64
	Wide      bool
}

const (
	// counterpartShare of A's rows get a counterpart, where B has rows enough.
	counterpartShare = 0.7
	// scatter is the standard deviation, on each axis, of a row about its counterpart.
	scatter = 0.3 * healpix.Arcsec
)

// firstID is the id of each catalogue's first row. No float64 can tell such ids apart.
var firstID = [2]int64{1_500_000_000_000_000_001, 4_000_000_000_000_000_001}

// dice is the random numbers of one row.
type dice struct {
	pcg rand.PCG
	*rand.Rand
}

func newDice() *dice {
	d := &dice{}
	d.Rand = rand.New(&d.pcg)
	return d
}

// Each use of random numbers has its own stream.
const (
	streamA = iota
	streamB
	streamCluster
	streamExtras
)

func (d *dice) reset(seed uint64, stream int, row int64) *dice {
	const odd = 0xd1342543de82ef95
	d.pcg.Seed((seed*8+uint64(stream))*odd+uint64(row), uint64(row)*odd)
	return d
}

type vector = [3]float64

func normalised(v vector) vector {
	scale := 1 / math.Sqrt(v[0]*v[0]+v[1]*v[1]+v[2]*v[2])
	return vector{v[0] * scale, v[1] * scale, v[2] * scale}
}

func (d *dice) around(centre vector, sigma healpix.Angle) vector {
	s := sigma.Radians()
	return normalised(vector{centre[0] + s*d.NormFloat64(), centre[1] + s*d.NormFloat64(), centre[2] + s*d.NormFloat64()})
}

func (d *dice) anywhere() vector { return d.around(vector{}, healpix.Radian) }

func (m *Model) draw(d *dice) vector {
	switch m.Kind {
	case Galaxy:
		// The disc is tilted against the equator as the Milky Way's is.
		const sinTilt, cosTilt = 0.8899880874849542, 0.4559837761750669
		v := m.drawGalactic(d)
		return vector{v[0], cosTilt*v[1] - sinTilt*v[2], sinTilt*v[1] + cosTilt*v[2]}
	case Field:
		return d.around(vector{math.Sqrt(5) / 3, 0, 2. / 3}, healpix.Degree/2)
	case Pole:
		return d.around(vector{0, 0, 1}, healpix.Degree/2)
	}
	return d.anywhere()
}

func (m *Model) drawGalactic(d *dice) vector {
	switch part := d.Float64(); {
	case part < 0.25:
		return d.anywhere()
	case part < 0.8:
		v := d.anywhere()
		return normalised(vector{v[0], v[1], v[2] / 10})
	case part < 0.97:
		return d.around(vector{1, 0, 0}, 6*healpix.Degree)
	}
	const clusters = 60
	cluster, state := d.Int64N(clusters), d.pcg
	centre := d.reset(m.Seed, streamCluster, cluster).anywhere()
	d.pcg = state
	return d.around(centre, 3*healpix.Arcmin)
}

func (m *Model) vectorB(d *dice, row int64) vector { return m.draw(d.reset(m.Seed, streamB, row)) }

func (m *Model) inFootprint(v vector) bool {
	return m.Footprint >= 1 || healpix.PointOf(v).RA < 360*m.Footprint
}

// rowA returns a position of A, and the row of its counterpart in B or -1.
//
// B is dealt out in equal hands, one to each row of A, which takes the first of
// its hand that lies in the footprint. So no row of B is a counterpart twice.
func (m *Model) rowA(d *dice, row int64) (healpix.Point, int64) {
	rowsA, rowsB := uint64(m.Rows[0]), uint64(m.Rows[1])
	mulDiv := func(a, b uint64) (quotient, remainder uint64) {
		hi, lo := bits.Mul64(a, b)
		return bits.Div64(hi%rowsA, lo, rowsA)
	}
	const prime = 6_364_136_223_846_793_061 // shuffles the hands, so that the two catalogues' orders are unrelated
	_, hand := mulDiv(uint64(row), prime)
	first, _ := mulDiv(hand, rowsB)
	end, _ := mulDiv(hand+1, rowsB)

	wanted := d.reset(m.Seed, streamA, row).Float64() < counterpartShare
	state := d.pcg
	for b := int64(first); wanted && b < int64(end); b++ {
		if v := m.vectorB(d, b); m.inFootprint(v) {
			d.pcg = state
			return healpix.PointOf(d.around(v, scatter)), b
		}
	}
	for d.pcg = state; ; {
		if v := m.draw(d); m.inFootprint(v) {
			return healpix.PointOf(v), -1
		}
	}
}
