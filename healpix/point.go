package healpix

import "math"

// Point is a position on the sphere, in degrees. Dec lies in -90..90. RA is
// taken modulo 360, and must be finite.
type Point struct{ RA, Dec float64 }

// Points is many points, in columns of one length.
type Points struct{ RA, Dec []float64 }

// Len returns the number of points.
func (p Points) Len() int { return len(p.RA) }

// At returns one point.
func (p Points) At(i int) Point { return Point{p.RA[i], p.Dec[i]} }

// Slice returns the points from lo up to hi.
func (p Points) Slice(lo, hi int) Points { return Points{p.RA[lo:hi], p.Dec[lo:hi]} }

// IsNaN reports whether p stands for a missing position.
func (p Point) IsNaN() bool { return math.IsNaN(p.RA + p.Dec) }

// WrapRA returns ra modulo 360, in 0 <= ra < 360.
func WrapRA(ra float64) float64 {
	if ra >= 0 && ra < 360 {
		return ra
	}
	ra -= float64(360 * math.Floor(ra/360))
	if ra >= 0 && ra < 360 {
		return ra
	}
	return 0 // a tiny negative angle, lost in rounding
}

// Vector returns p as a unit vector, with z towards the north pole and x towards RA 0.
func (p Point) Vector() [3]float64 {
	sinRA, cosRA := math.Sincos(Angle(p.RA).Radians())
	sinDec, cosDec := math.Sincos(Angle(p.Dec).Radians())
	return [3]float64{cosDec * cosRA, cosDec * sinRA, sinDec}
}

// PointOf returns the direction of v, which need not have unit length.
func PointOf(v [3]float64) Point {
	return Point{
		RA:  WrapRA(math.Atan2(v[1], v[0]) * Radian.Degrees()),
		Dec: math.Atan2(v[2], math.Sqrt(v[0]*v[0]+v[1]*v[1])) * Radian.Degrees(),
	}
}

// Separation returns the great-circle distance between p and q, to within
// 1e-9 arcsec at any distance. It is symmetric to the last bit.
//
// With s and t the sines of half the differences in Dec and RA, and m the mean Dec,
//
//	sin²(d/2) = s²(1-t²) + t² cos²m
//	cos²(d/2) = (1-s²)(1-t²) + t² sin²m
//
// No term is negative, so nothing cancels, at a pole or at the antipode.
func Separation(p, q Point) Angle {
	dRA := math.Abs(p.RA - q.RA)
	if dRA > 180 {
		dRA = math.Abs(dRA - 360*math.RoundToEven(dRA/360))
	}
	x, y := float64(dRA*halfRadians), float64(math.Abs(p.Dec-q.Dec)*halfRadians)
	sumDec := math.Abs(p.Dec + q.Dec)
	cosMean := sinQuadrant((180 - sumDec) * halfRadians)

	if x+y < tinyAngle {
		s, t := tinySeries(y, sin3, sin5), tinySeries(x, sin3, sin5)
		sinHalf := math.Sqrt(float64(s*s*(1-float64(t*t))) + float64(t*t*cosMean*cosMean))
		return 2 * Radian * Angle(tinySeries(sinHalf, asin3, asin5))
	}
	s, t := sinQuadrant(y), sinQuadrant(x)
	cosY, cosX, sinMean := sinQuadrant(math.Pi/2-y), sinQuadrant(math.Pi/2-x), sinQuadrant(sumDec*halfRadians)
	sinHalf := math.Sqrt(s*s*cosX*cosX + t*t*cosMean*cosMean)
	cosHalf := math.Sqrt(cosY*cosY*cosX*cosX + t*t*sinMean*sinMean)
	return 2 * Radian * Angle(math.Atan2(sinHalf, cosHalf))
}

// Bearing returns the unit vector, east and north, in which q lies from p. It is north if they coincide.
func Bearing(p, q Point) (east, north float64) {
	sinHalf, cosHalf := math.Sincos(Angle(q.RA-p.RA).Radians() / 2)
	cosQ := math.Cos(Angle(q.Dec).Radians())
	east = 2 * sinHalf * cosHalf * cosQ
	north = math.Sin(Angle(q.Dec-p.Dec).Radians()) + 2*sinHalf*sinHalf*cosQ*math.Sin(Angle(p.Dec).Radians())
	if length := math.Sqrt(east*east + north*north); length > 0 {
		return east / length, north / length
	}
	return 0, 1
}

// Below tinyAngle (radians), three terms of a series are exact to rounding.
const tinyAngle = 0.003

const halfRadians, asin3, asin5 = math.Pi / 360, 1. / 6, 3. / 40

func tinySeries(x, third, fifth float64) float64 {
	return x + float64(x*x*x*(third+float64(x*x*fifth))) // not fused, as in the vector code
}

// sinQuadrant is the sine for |x| <= π/2, from its Taylor series. Needing no
// range reduction, it has no branch to mispredict and is several times faster
// than math.Sin. The first term left out is under 2e-18.
func sinQuadrant(x float64) float64 {
	// The conversions forbid fused operations, so that a point has one fine cell on every processor.
	x2 := x * x
	x4 := x2 * x2
	x8 := x4 * x4
	low := (sin3 + float64(x2*sin5)) + float64(x4*(sin7+float64(x2*sin9)))
	mid := (sin11 + float64(x2*sin13)) + float64(x4*(sin15+float64(x2*sin17)))
	high := sin19 + float64(x2*sin21)
	return float64(x) + float64(x*x2*(low+float64(x8*(mid+float64(x8*high)))))
}

// The terms of the sine's series.
const (
	sin3  = -1. / 6
	sin5  = -sin3 / (4 * 5)
	sin7  = -sin5 / (6 * 7)
	sin9  = -sin7 / (8 * 9)
	sin11 = -sin9 / (10 * 11)
	sin13 = -sin11 / (12 * 13)
	sin15 = -sin13 / (14 * 15)
	sin17 = -sin15 / (16 * 17)
	sin19 = -sin17 / (18 * 19)
	sin21 = -sin19 / (20 * 21)
)
