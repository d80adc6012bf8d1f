package frames

import (
	"math"

	"github.com/golang/geo/r3"

	"github.com/skybeam-project/skybeam/healpix"
)

// matrix is three rows.
type matrix [3]r3.Vector

func vectorOf(p healpix.Point) r3.Vector {
	v := p.Vector()
	return r3.Vector{X: v[0], Y: v[1], Z: v[2]}
}

func (m *matrix) apply(v r3.Vector) r3.Vector {
	return r3.Vector{X: m[0].Dot(v), Y: m[1].Dot(v), Z: m[2].Dot(v)}
}

// transposed is the inverse of a rotation.
func (m matrix) transposed() matrix {
	return matrix{{X: m[0].X, Y: m[1].X, Z: m[2].X}, {X: m[0].Y, Y: m[1].Y, Z: m[2].Y}, {X: m[0].Z, Y: m[1].Z, Z: m[2].Z}}
}

// then returns the matrix that applies m first, and next after it.
func (m matrix) then(next matrix) matrix {
	columns := m.transposed()
	return matrix{columns.apply(next[0]), columns.apply(next[1]), columns.apply(next[2])}
}

// These turn the axes, and not the vector, anticlockwise about one of them.

func aboutX(a healpix.Angle) matrix {
	sin, cos := math.Sincos(a.Radians())
	return matrix{{X: 1}, {Y: cos, Z: sin}, {Y: -sin, Z: cos}}
}

func aboutY(a healpix.Angle) matrix {
	sin, cos := math.Sincos(a.Radians())
	return matrix{{X: cos, Z: -sin}, {Y: 1}, {X: sin, Z: cos}}
}

func aboutZ(a healpix.Angle) matrix {
	sin, cos := math.Sincos(a.Radians())
	return matrix{{X: cos, Y: sin}, {X: -sin, Y: cos}, {Z: 1}}
}

// arcsec evaluates a polynomial in t whose coefficients, from the constant on, are in arcseconds.
func arcsec(t float64, coefficients ...float64) healpix.Angle {
	sum := 0.0
	for i := range coefficients {
		sum = sum*t + coefficients[len(coefficients)-1-i]
	}
	return healpix.Angle(sum) * healpix.Arcsec
}
