package find

import (
	"math"
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
)

// Centre is the mean position of some rows, and the root mean square of their distances from it.
type Centre struct {
	healpix.Point
	Scatter healpix.Angle
}

// positions gathers the rows of a Centre.
type positions struct {
	points  []healpix.Point
	weights []float64
	total   float64
}

func (p *positions) add(point healpix.Point, weight float64) {
	p.points, p.weights, p.total = append(p.points, point), append(p.weights, weight), p.total+weight
}

// take returns the centre, and starts again. It averages unit vectors, which is right across RA 0 and at a pole.
// If no row has a weight, they count equally.
func (p *positions) take() Centre {
	points, weights, total := p.points, p.weights, p.total
	p.points, p.weights, p.total = points[:0], weights[:0], 0
	if first := points[0]; first.IsNaN() {
		return Centre{healpix.Point{RA: math.NaN(), Dec: math.NaN()}, healpix.Angle(math.NaN())}
	} else if !slices.ContainsFunc(points, func(other healpix.Point) bool { return other != first }) {
		return Centre{Point: healpix.Point{RA: healpix.WrapRA(first.RA), Dec: first.Dec}}
	}
	var sum [3]float64
	for i, point := range points {
		weight := 1.0
		if total > 0 {
			weight = weights[i] / total
		}
		for axis, part := range point.Vector() {
			sum[axis] += weight * part
		}
	}
	mean, squares := healpix.PointOf(sum), 0.0
	for _, point := range points {
		sep := healpix.Separation(mean, point).Degrees()
		squares += sep * sep
	}
	return Centre{mean, healpix.Angle(math.Sqrt(squares / float64(len(points))))}
}
