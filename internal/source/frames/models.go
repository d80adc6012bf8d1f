package frames

import (
	"math"

	"github.com/golang/geo/r3"

	"github.com/skybeam-project/skybeam/healpix"
)

// Each function named for a frame returns the rotation from ICRS to that frame.

// galactic has the angles of the Hipparcos catalogue (ESA 1997, section 1.5.3), which Gaia uses too.
func galactic() matrix { return withPole(192.85948, 27.12825, 32.93192) }

// withPole turns to the frame that has a pole at lon and lat, and whose equator rises through the old one at its own longitude node.
func withPole(lon, lat, node healpix.Angle) matrix {
	return aboutZ(lon + 90).then(aboutX(90 - lat)).then(aboutZ(-node))
}

// supergalactic is de Vaucouleurs's frame. As in astropy, its pole is given in the Galactic frame of FK5.
func supergalactic() matrix {
	galacticOfFK5 := withPole(192.8594812065348, 27.12825118085622, 32.9319185680026)
	return fk5().then(galacticOfFK5).then(withPole(47.37, 6.32, 0))
}

// fk5 is FK5 at J2000 (USNO Circular 179, section 3.5).
func fk5() matrix {
	return aboutZ(-22.9 * healpix.Mas).then(aboutY(9.1 * healpix.Mas)).then(aboutX(19.9 * healpix.Mas))
}

// eclipticOf is the mean ecliptic and equinox of a Julian year, by the IAU 2006 precession (IERS Conventions 2010, equation 5.40).
func eclipticOf(year float64) matrix {
	t := (year - 2000) / 100
	gamma := arcsec(t, -0.052928, 10.556378, 0.4932044, -0.00031238, -2.788e-6, 2.60e-8)
	phi := arcsec(t, 84381.412819, -46.811016, 0.0511268, 0.00053289, -4.40e-7, -1.76e-8)
	psi := arcsec(t, -0.041775, 5038.481484, 1.5584175, -0.00018522, -2.6452e-5, -1.48e-8)
	return aboutZ(gamma).then(aboutX(phi)).then(aboutZ(-psi))
}

// equatorOf is the mean equator and equinox of a Julian year, by the same precession.
func equatorOf(year float64) matrix {
	obliquity := arcsec((year-2000)/100, 84381.406, -46.836769, -0.0001831, 0.00200340, -5.76e-7, -4.34e-8)
	return eclipticOf(year).then(aboutX(-obliquity))
}

// fk5Of is FK5 at the equinox of a Julian year.
func fk5Of(year float64) matrix {
	return fk5().then(equatorOf(2000).transposed()).then(equatorOf(year))
}

// julianYear converts a Besselian year.
func julianYear(besselian float64) float64 {
	return 2000 + (2415020.31352+(besselian-1900)*365.242198781-2451545)/365.25
}

// newcomb precesses FK4 from the equinox of a Besselian year to B1950 (Explanatory Supplement 1992, table 3.214.1).
func newcomb(year float64) matrix {
	start, t := (year-1850)/1000, (1950-year)/1000
	rate := 23035.545 + (139.720+0.060*start)*start
	zeta := arcsec(t, 0, rate, 30.240-0.27*start, 17.995)
	z := arcsec(t, 0, rate, 109.480+0.39*start, 18.325)
	theta := arcsec(t, 0, 20051.12-(85.29+0.37*start)*start, -42.65-0.37*start, -41.8)
	return aboutZ(-zeta).then(aboutY(theta)).then(aboutZ(-z))
}

// FK4 turns slowly against FK5. These take B1950 to J2000 for a position observed in 1950,
// and give the change in that for each century after (Murray 1989, A&A 218, 325, equations 28 and 29).
var (
	fk4ToFK5 = matrix{
		{X: 0.9999256794956877, Y: -0.0111814832204662, Z: -0.0048590038153592},
		{X: 0.0111814832391717, Y: 0.9999374848933135, Z: -0.0000271625947142},
		{X: 0.0048590037723143, Y: -0.0000271702937440, Z: 0.9999881946023742},
	}
	fk4Drift = matrix{
		{X: -0.0026455262e-6, Y: -1.1539918689e-6, Z: 2.1111346190e-6},
		{X: 1.1540628161e-6, Y: -0.0129042997e-6, Z: 0.0236021478e-6},
		{X: -2.1112979048e-6, Y: -0.0056024448e-6, Z: 0.0102587734e-6},
	}
)

// eTerms returns the aberration from the eccentricity of the Earth's orbit, which FK4's positions include.
func eTerms(besselian float64) r3.Vector {
	const aberration = 20.49552 * healpix.Arcsec
	t := (besselian - 1950) / 100
	size := aberration.Radians() * (0.01673011 - (4.193e-5+1.26e-7*t)*t)
	sinPerigee, cosPerigee := math.Sincos(arcsec(t, 1015489.951, 6190.67, 1.65, 0.012).Radians())
	sinTilt, cosTilt := math.Sincos(arcsec(t, 84404.836, -46.8495).Radians())
	return r3.Vector{X: sinPerigee, Y: -cosPerigee * cosTilt, Z: -cosPerigee * sinTilt}.Mul(size)
}
