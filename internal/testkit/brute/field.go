// Package brute makes awkward fields of sky, and matches them by trying every
// pair. It shares no code with the product, whose tests compare with it.
package brute

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/skybeam-project/skybeam/internal/testkit"
)

const radians = math.Pi / 180

// Star is one row. Angles are in degrees, and NaN is a missing value.
type Star struct {
	RA, Dec float64
	Extra   []float64
}

// Vector is a point in space.
type Vector [3]float64

// Plus returns v + k w.
func (v Vector) Plus(k float64, w Vector) Vector {
	return Vector{v[0] + k*w[0], v[1] + k*w[1], v[2] + k*w[2]}
}

// Dot returns the scalar product.
func (v Vector) Dot(w Vector) float64 { return v[0]*w[0] + v[1]*w[1] + v[2]*w[2] }

// Unit returns v at length 1.
func (v Vector) Unit() Vector { return Vector{}.Plus(1/math.Sqrt(v.Dot(v)), v) }

// Angle returns the degrees between two unit vectors.
func (v Vector) Angle(w Vector) float64 {
	difference, sum := v.Plus(-1, w), v.Plus(1, w)
	return 2 * math.Atan2(math.Sqrt(difference.Dot(difference)), math.Sqrt(sum.Dot(sum))) / radians
}

// Axes returns the directions to the star, and east and north from it.
func (s Star) Axes() (out, east, north Vector) {
	sinRA, cosRA := math.Sincos(s.RA * radians)
	sinDec, cosDec := math.Sincos(s.Dec * radians)
	return Vector{cosDec * cosRA, cosDec * sinRA, sinDec}, Vector{-sinRA, cosRA, 0}, Vector{-sinDec * cosRA, -sinDec * sinRA, cosDec}
}

// Vector returns the direction to the star.
func (s Star) Vector() Vector {
	out, _, _ := s.Axes()
	return out
}

// Centres are the places where geometry goes wrong: the poles, RA 0, and corners of three and of four HEALPix faces.
var Centres = []Star{
	{RA: 0, Dec: 90}, {RA: 0, Dec: -90}, {RA: 0, Dec: 0}, {RA: 0, Dec: 41.810314895778596}, {RA: 90, Dec: -41.810314895778596},
	{RA: 45, Dec: 0}, {RA: 270, Dec: 70}, {RA: 180, Dec: 89.999}, {RA: 123.4, Dec: -25.6},
}

// Field returns n stars scattered by spread degrees about a centre. Some repeat
// an earlier position or are at the centre itself, and a few have none. RA runs from turn - 360 to turn.
func Field(random *rand.Rand, centre Star, spread float64, n int, turn float64) []Star {
	stars, repeats := make([]Star, n), []float64{0, 0.05, 0.7}[random.IntN(3)]
	for i := range stars {
		v := centre.Vector().Plus(spread*radians, Vector{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()})
		s := Star{RA: math.Atan2(v[1], v[0]) / radians, Dec: math.Atan2(v[2], math.Hypot(v[0], v[1])) / radians}
		switch chance := random.Float64(); {
		case chance < 0.02:
			s.RA = math.NaN()
		case chance < 0.03:
			s = centre
		case i > 0 && chance < repeats:
			stars[i] = stars[random.IntN(min(i, 5))]
			continue
		}
		s.RA += 360 * math.Floor((turn-s.RA)/360)
		stars[i] = s
	}
	return stars
}

// Write saves stars as CSV, with columns id (the row, from 0), ra, dec and the extra ones.
func Write(t testing.TB, stars []Star, extra ...string) string {
	t.Helper()
	table := testkit.Table{Names: append([]string{"id", "ra", "dec"}, extra...)}
	for i, s := range stars {
		row := []string{strconv.Itoa(i)}
		for _, value := range append([]float64{s.RA, s.Dec}, s.Extra...) {
			if math.IsNaN(value) {
				row = append(row, "")
			} else {
				row = append(row, testkit.Float(value))
			}
		}
		table.Rows = append(table.Rows, row)
	}
	return table.WriteCSV(t, filepath.Join(t.TempDir(), fmt.Sprint(len(stars), ".csv")))
}
