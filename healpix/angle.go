// Package healpix is Skybeam's sphere geometry: angles, positions, nested
// HEALPix cells (Górski et al. 2005), their neighbours, and margins.
package healpix

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// Angle is an angle in degrees.
type Angle float64

// Units of angle.
const (
	Degree Angle = 1
	Arcmin       = Degree / 60
	Arcsec       = Arcmin / 60
	Mas          = Arcsec / 1000
	Hour         = 15 * Degree
	Radian       = 180 / math.Pi * Degree
)

// Degrees returns a in degrees.
func (a Angle) Degrees() float64 { return float64(a) }

// Arcsec returns a in arcseconds.
func (a Angle) Arcsec() float64 { return float64(a) * 3600 }

// Radians returns a in radians.
func (a Angle) Radians() float64 { return float64(a) * (math.Pi / 180) }

// String writes a as ParseAngle reads it, in the largest unit that it fills and that needs few digits.
func (a Angle) String() string {
	for _, name := range []string{"deg", "arcmin", "arcsec"} {
		n := a.Degrees() * perDegree[name]
		if n >= 1-1e-10 && (name == "arcsec" || math.Abs(n*100-math.Round(n*100)) < 1e-7) {
			return fmt.Sprintf("%.10g%s", n, name)
		}
	}
	return fmt.Sprintf("%.10gmas", a.Degrees()*perDegree["mas"])
}

var perDegree = map[string]float64{
	"mas": 3600e3,
	"":    3600, `"`: 3600, "arcsec": 3600,
	"'": 60, "arcmin": 60,
	"deg": 1,
}

// ParseAngle reads a number and a unit: mas, arcsec, arcmin or deg. A bare
// number is arcseconds.
func ParseAngle(s string) (Angle, error) {
	s = strings.TrimSpace(s)
	number := strings.TrimRightFunc(s, func(r rune) bool { return !unicode.IsDigit(r) && r != '.' })
	per, known := perDegree[strings.ToLower(strings.TrimSpace(s[len(number):]))]
	n, err := strconv.ParseFloat(number, 64)
	if err != nil || !known {
		return 0, fmt.Errorf("%q is not an angle; write a number and mas, arcsec, arcmin or deg, as in 1.5arcsec", s)
	}
	return Angle(n / per), nil
}
