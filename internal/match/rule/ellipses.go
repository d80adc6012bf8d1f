package rule

import (
	"math"

	"github.com/skybeam-project/skybeam/healpix"
)

// covariance is a row's error as seen along the line to another row: its variances
// along and across that line, and their covariance, in square arcseconds.
type covariance struct{ along, across, mixed float64 }

// covariance returns that of a row at p, towards q.
func (r *Rows) covariance(row int32, p, q healpix.Point) covariance {
	if r.Error[1] == nil {
		sigma := r.circle(row)
		return covariance{sigma * sigma, sigma * sigma, 0}
	}
	// North is not the same way at the two ends, least of all near a pole, so each takes its own bearing.
	east, north := healpix.Bearing(p, q)
	ee, nn, en := r.Error[0][row], r.Error[1][row], r.Error[2][row]
	along := ee*east*east + 2*en*east*north + nn*north*north
	return covariance{along, ee + nn - along, (ee-nn)*east*north + en*(north*north-east*east)}
}

// circle returns a row's error where errors are not ellipses.
func (r *Rows) circle(row int32) float64 {
	if r.Error[0] == nil {
		return 0
	}
	return r.Error[0][row]
}

func (c covariance) times(k float64) covariance {
	return covariance{k * c.along, k * c.across, k * c.mixed}
}

// plus adds a hair's breadth too, which keeps errors of zero, and ellipses that are lines, from dividing by zero.
func (c covariance) plus(d covariance) covariance {
	hair := 1e-14*(c.along+c.across+d.along+d.across) + 1e-24
	return covariance{c.along + d.along + hair, c.across + d.across + hair, c.mixed + d.mixed}
}

func (c covariance) determinant() float64 { return c.along*c.across - c.mixed*c.mixed }

// radius returns how far the one-sigma ellipse reaches along the line.
func (c covariance) radius() float64 { return math.Sqrt(c.determinant() / c.across) }

// variance returns that in the direction (along, across), times the direction's squared length.
func (c covariance) variance(along, across float64) float64 {
	return c.along*along*along + 2*c.mixed*along*across + c.across*across*across
}

// touchingDistance returns how far apart along the line the centres of two ellipses are when they just touch.
//
// The offsets at which they overlap lie within the ellipse a/t + b/(1-t) for every t between 0 and 1, and
// one t is tight in each direction (Perram and Wertheim 1985). The radius falls and then rises with t.
func touchingDistance(a, b covariance) float64 {
	if a == (covariance{}) || b == (covariance{}) {
		return a.plus(b).radius()
	}
	const steps = 26 // the radius is flat around its least value, so this is good to about 1e-13 of it
	t := 0.5
	bound := a.times(1 / t).plus(b.times(1 / (1 - t)))
	for step, i := 0.25, 0; i < steps; step, i = step/2, i+1 {
		// (across, -mixed) is the normal of the bound where the line crosses it.
		if a.variance(bound.across, -bound.mixed)*(1-t)*(1-t) > b.variance(bound.across, -bound.mixed)*t*t {
			t += step
		} else {
			t -= step
		}
		bound = a.times(1 / t).plus(b.times(1 / (1 - t)))
	}
	return bound.radius()
}

// Weight returns the inverse of the variance of a row's position, summed over its axes. It is 0 if the row has no error.
func (r *Rows) Weight(row int32) float64 {
	if r.Error[0] == nil || math.IsNaN(r.Error[0][row]) {
		return 0
	}
	variance := 2 * r.Error[0][row] * r.Error[0][row]
	if r.Error[1] != nil {
		variance = r.Error[0][row] + r.Error[1][row]
	}
	return 1 / (variance + 1e-24)
}
