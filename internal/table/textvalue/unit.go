package textvalue

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/healpix"
)

var angleUnits = map[string]healpix.Angle{
	"uas": healpix.Mas / 1000, "mas": healpix.Mas, "marcsec": healpix.Mas, "arcsec": healpix.Arcsec, "arcmin": healpix.Arcmin,
	"deg": healpix.Degree, "degree": healpix.Degree, "°": healpix.Degree, "rad": healpix.Radian, "radian": healpix.Radian,
	"h": healpix.Hour, "hr": healpix.Hour, "hour": healpix.Hour, "hourangle": healpix.Hour,
}

var perYear = strings.NewReplacer("/year", "", "/yr", "", "/a", "", ".yr**-1", "", ".yr-1", "", "yr-1", "", "yr^-1", "", "a-1", "")

// AngleUnit returns the angle that a unit stands for, or 0, and whether it is so much a year.
func AngleUnit(unit string) (angle healpix.Angle, yearly bool) {
	whole := strings.ToLower(strings.Join(strings.Fields(unit), ""))
	plain := perYear.Replace(whole)
	return cmp.Or(angleUnits[plain], angleUnits[strings.TrimSuffix(plain, "s")]), plain != whole
}

// UnitFactor returns what turns numbers in one unit into another, if both are angles or both are angles a year.
func UnitFactor(from, to string) (float64, bool) {
	a, aYearly := AngleUnit(from)
	b, bYearly := AngleUnit(to)
	return float64(a / b), a != 0 && b != 0 && aYearly == bYearly
}

// Placeholders are what catalogues write, with either sign, for a number that they lack.
var Placeholders = []float64{99.99, 99.999, 999, 999.9, 999.99, 999.999, 9999, 9999.9, 9999.99, 9999.999, 99999, 999999}

// Convert multiplies a value by the factor between two units. A placeholder is in no unit, and stays, unless it could be an RA.
func Convert(value, factor float64) float64 {
	size := float32(math.Abs(value))
	if size > 720 && slices.ContainsFunc(Placeholders, func(p float64) bool { return float32(p) == size }) {
		return value
	}
	return value * factor
}
