package frames

import (
	"math"

	"github.com/golang/geo/r3"

	"github.com/skybeam-project/skybeam/healpix"
)

// Conversion takes what is given in one frame to ICRS.
type Conversion struct {
	rotation matrix
	// These are zero but in FK4. drift gives the yearly motion of a point that is at rest in the frame.
	eTerms r3.Vector
	drift  matrix
}

// From returns the conversion from a known frame, or nil for ICRS. Only FK4 needs the
// Julian year in which the positions were observed. If that is NaN, it is the equinox.
func From(f Frame, observed float64) *Conversion {
	var toFrame matrix
	switch letter, year := f.equinox(); {
	case f == ICRS:
		return nil
	case f == NoETerms:
		return fromFK4(1950, observed, r3.Vector{})
	case letter == 'b':
		return fromFK4(year, observed, eTerms(year))
	case letter == 'j':
		toFrame = fk5Of(year)
	case f == Galactic:
		toFrame = galactic()
	case f == Supergalactic:
		toFrame = supergalactic()
	default:
		toFrame = eclipticOf(2000)
	}
	return &Conversion{rotation: toFrame.transposed()}
}

func fromFK4(equinox, observed float64, eTerms r3.Vector) *Conversion {
	if math.IsNaN(observed) {
		observed = julianYear(equinox)
	}
	var atDate, yearly matrix
	for i, change := range fk4Drift {
		yearly[i] = change.Mul(0.01)
		atDate[i] = fk4ToFK5[i].Add(yearly[i].Mul(observed - 1950))
	}
	toICRS := fk5().transposed()
	return &Conversion{
		rotation: newcomb(equinox).then(atDate).then(toICRS), eTerms: eTerms,
		drift: toICRS.transposed().then(atDate.transposed()).then(yearly).then(toICRS),
	}
}

// Point returns a position in ICRS.
func (c *Conversion) Point(p healpix.Point) healpix.Point {
	v := vectorOf(p)
	v = c.rotation.apply(v.Mul(1 + c.eTerms.Dot(v)).Sub(c.eTerms))
	return healpix.PointOf([3]float64{v.X, v.Y, v.Z})
}

// compass returns the directions of ICRS's east and north at a point.
func compass(at healpix.Point) (east, north r3.Vector) {
	east = vectorOf(healpix.Point{RA: at.RA + 90})
	return east, vectorOf(at).Cross(east)
}

// Direction turns a step along the frame's east and north to one along those of ICRS, at a point in ICRS.
func (c *Conversion) Direction(at healpix.Point, east, north float64) (float64, float64) {
	e, n := compass(at)
	pole := c.rotation.apply(r3.Vector{Z: 1})
	// The frame's north is that of the place which its E-terms give, and near the pole that matters.
	pole = pole.Sub(c.rotation.apply(c.eTerms).Mul(pole.Dot(vectorOf(at))))
	sin, cos := math.Sincos(math.Atan2(pole.Dot(e), pole.Dot(n)))
	return east*cos + north*sin, north*cos - east*sin
}

// Motion is Direction for a proper motion in radians a year, to which it adds the turning of FK4.
func (c *Conversion) Motion(at healpix.Point, east, north float64) (float64, float64) {
	east, north = c.Direction(at, east, north)
	e, n := compass(at)
	drift := c.drift.apply(vectorOf(at))
	return east + drift.Dot(e), north + drift.Dot(n)
}
