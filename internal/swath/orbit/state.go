// Package orbit says where a satellite is: by SGP4 from a TLE, or from the positions that it sent.
// Times are Unix seconds, and lengths metres.
package orbit

import (
	"math"

	"github.com/golang/geo/r3"

	"github.com/skybeam-project/skybeam/schema"
)

// The Earth, by WGS-84.
const (
	EquatorRadius = 6378137.0
	Flattening    = 1 / 298.257223563
	spin          = 7.292115e-5 // radians a second
)

// Day is in seconds.
const Day = 86400.0

// j2000 is noon on 1 January 2000.
const j2000 = 946728000

// State is a position and an inertial velocity, both on Earth-fixed axes.
type State struct{ Position, Velocity r3.Vector }

// Stored returns the state as a scene holds it.
func (s State) Stored() schema.State {
	p, v := s.Position, s.Velocity
	return schema.State{Position: [3]float64{p.X, p.Y, p.Z}, Velocity: [3]float64{v.X, v.Y, v.Z}}
}

// Orbit gives a satellite's state at a time.
type Orbit interface {
	At(time float64) (State, error)
}

// turned returns v on axes that have turned east about the pole by an angle.
func turned(v r3.Vector, angle float64) r3.Vector {
	sin, cos := math.Sincos(angle)
	return r3.Vector{X: cos*v.X + sin*v.Y, Y: cos*v.Y - sin*v.X, Z: v.Z}
}

func (s State) turned(angle float64) State {
	return State{turned(s.Position, angle), turned(s.Velocity, angle)}
}

// siderealAngle is Greenwich mean sidereal time by the IAU's formula of 1982.
// It takes UTC for UT1, which is wrong by 400 m at most.
func siderealAngle(time float64) float64 {
	c := (time - j2000) / (36525 * Day)
	seconds := 67310.54841 + (time - j2000) + c*(8640184.812866+c*(0.093104-6.2e-6*c))
	return math.Mod(seconds, Day) / Day * 2 * math.Pi
}
