package source

import (
	"math"

	"github.com/skybeam-project/skybeam/healpix"
)

// galacticAxes is the ICRS directions of the Galactic x, y and z axes. The angles
// are those of the Hipparcos catalogue (ESA 1997, section 1.5.3), which Gaia uses too.
var galacticAxes = func() [3][3]float64 {
	const poleRA, poleDec, nodeLongitude = 192.85948, 27.12825, 32.93192
	pole := healpix.Point{RA: poleRA, Dec: poleDec}.Vector()
	node := healpix.Point{RA: poleRA + 90}.Vector() // where the Galactic plane rises through the equator
	top := healpix.Point{RA: poleRA - 180, Dec: 90 - poleDec}.Vector()
	sin, cos := math.Sincos((nodeLongitude * healpix.Degree).Radians())
	axes := [3][3]float64{2: pole}
	for i := range 3 {
		axes[0][i], axes[1][i] = cos*node[i]-sin*top[i], sin*node[i]+cos*top[i]
	}
	return axes
}()

// toICRS converts in place the points of a Galactic catalogue, and leaves others alone.
func (p *Position) toICRS(points healpix.Points) {
	for row := 0; p.RA.Galactic && row < points.Len(); row++ {
		if points.At(row).IsNaN() {
			continue
		}
		var v [3]float64
		for axis, length := range points.At(row).Vector() {
			for i := range v {
				v[i] += length * galacticAxes[axis][i]
			}
		}
		point := healpix.PointOf(v)
		points.RA[row], points.Dec[row] = point.RA, point.Dec
	}
}
