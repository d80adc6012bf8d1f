package orbit

import (
	"math"

	"github.com/golang/geo/r3"
)

// Sun returns the unit vector towards the Sun, on Earth-fixed axes. It takes the Earth's
// orbit to the first order of its eccentricity, which is good to about 0.03 degrees.
func Sun(time float64) r3.Vector {
	const obliquity = 23.436
	days := (time - j2000) / Day
	anomaly := (357.528 + 0.9856003*days) * degree
	sin, cos := math.Sincos((280.460 + 0.9856474*days + 1.915*math.Sin(anomaly)) * degree)
	sinTilt, cosTilt := math.Sincos(obliquity * degree)
	return turned(r3.Vector{X: cos, Y: sin * cosTilt, Z: sin * sinTilt}, siderealAngle(time))
}
