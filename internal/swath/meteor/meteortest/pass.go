// Package meteortest encodes Meteor-M streams of a made-up N2-3 flying over a
// known picture, for tests and benchmarks. It shares no code with the decoder or the warp.
package meteortest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/golang/geo/r3"

	"github.com/skybeam-project/skybeam/internal/swath/orbit"
)

// Epoch is when the satellite crosses the equator northwards, on the antimeridian.
var Epoch = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

// TLE returns its element set.
func TLE() (text string) {
	for _, line := range []string{
		"1 57166U 23091A   26060.00000000  .00000000  00000-0  20000-4 0  999",
		"2 57166  98.6500 338.8000 0005000  90.0000 270.0000 14.24000000 1000",
	} {
		sum := 0
		for _, c := range line {
			if c == '-' {
				c = '1'
			}
			if c >= '0' && c <= '9' {
				sum += int(c - '0')
			}
		}
		text += fmt.Sprintln(line + fmt.Sprint(sum%10))
	}
	return text
}

// The seconds between lines.
const (
	MSUPeriod  = 0.1538927
	KMSSPeriod = 0.008
)

// Pass is a stretch of the scan.
type Pass struct {
	After float64 // seconds from the Epoch to the first line
	Lines int
	// Wavelength is that of the picture's waves, in metres.
	Wavelength float64
	// Flat, if not 0, replaces the picture by one brightness.
	Flat float64
	// Islands, if not 0, replaces it in every channel.
	Islands Islands
	// Noise is the greatest error added to a sample, as a share of full scale.
	Noise float64
	Seed  uint64
	// Clock, if set, gives the error of a line's time stamp, in seconds.
	Clock func(line int) float64

	// The rest is for LRPT.

	// Channels gives the three that a strip has, in rising order. They are 1, 2 and 4 by default.
	Channels func(line int) [3]int
	// Faults, if set, gives the errors of a strip's clocks, on top of Clock.
	Faults func(line int) Faults
	// NoNavigation leaves out the navigation unit's clock and position, as N2 does.
	NoNavigation bool
}

// Faults is what is wrong with a strip. The errors of the clocks are in seconds.
type Faults struct {
	Packets, Scanner, Navigation, Position float64
	// NoDay sends zero for the packets' day.
	NoDay bool
	// Stuck sends the first position again, under the right time.
	Stuck bool
	// Lost is a channel of which no packet is sent.
	Lost int
}

// Brightness returns the picture in a channel, from 0 to 1, at a place in degrees.
func (p Pass) Brightness(lon, lat float64, channel int) float64 {
	sinLon, cosLon := math.Sincos(lon * math.Pi / 180)
	sinLat, cosLat := math.Sincos(lat * math.Pi / 180)
	n := orbit.EquatorRadius / math.Sqrt(1-eccentricity2*sinLat*sinLat)
	return p.picture(r3.Vector{X: n * cosLat * cosLon, Y: n * cosLat * sinLon, Z: n * (1 - eccentricity2) * sinLat})[channel-1]
}

const eccentricity2 = orbit.Flattening * (2 - orbit.Flattening)

// picture is three sets of waves, mixed differently in each channel.
func (p Pass) picture(at r3.Vector) (channels [6]float64) {
	if p.Islands != 0 {
		b := p.Islands.Brightness(math.Atan2(at.Y, at.X)*180/math.Pi, math.Atan2(at.Z, (1-eccentricity2)*math.Hypot(at.X, at.Y))*180/math.Pi)
		return [6]float64{b, b, b, b, b, b}
	}
	at = at.Mul(2 * math.Pi / p.Wavelength)
	x, y, z := math.Sin(at.X), math.Sin(at.Y), math.Sin(at.Z)
	for i, wave := range [6]float64{x + y, y + z, z + x, x - y, y - z, z - x} {
		channels[i] = 0.5 + 0.22*wave
		if p.Flat != 0 {
			channels[i] = p.Flat
		}
	}
	return channels
}

// camera renders lines.
type camera struct {
	Pass
	orbit              *orbit.SGP4
	period, delay, yaw float64
	full               float64 // the greatest sample
	step               int     // the picture is exact at every step-th column
	looks              [][2]float64
	random             *rand.PCG
	line               [6][]uint16
	// offsets holds the columns and lines by which each channel looks past the camera's axis.
	offsets [6][2]float64
	// swept is the last sweep, which the next line needs again.
	swept     [][6]float64
	sweptLine int
}

func (p Pass) camera(width, step, bits int, period, delay, yaw float64, angle func(fromCentre float64) float64) *camera {
	sets, err := orbit.ParseTLEs(TLE(), func(int) bool { return true })
	if err != nil {
		panic(err)
	}
	c := &camera{Pass: p, period: period, delay: delay, yaw: yaw, full: float64(int(1)<<bits - 1), step: step, random: rand.NewPCG(p.Seed, 1)}
	if c.orbit, err = orbit.NewSGP4(sets[0]); err != nil {
		panic(err)
	}
	for x := 0; x <= width; x += step {
		sin, cos := math.Sincos(angle(float64(x)-float64(width-1)/2) * math.Pi / 180)
		c.looks = append(c.looks, [2]float64{sin, cos})
	}
	for i := range c.line {
		c.line[i] = make([]uint16, width)
	}
	return c
}

func (p Pass) msu(width, bits int) *camera {
	c := p.camera(width, 4, bits, MSUPeriod, -0.02, 0.06, func(x float64) float64 { return x*110.24/float64(width) - 0.308 })
	c.offsets = [6][2]float64{{0.34, 0.29}, {}, {0.2, 0.9}, {-2.53, -1.45}}
	return c
}

func (c *camera) time(line int) float64 {
	return float64(Epoch.Unix()) + c.After + float64(line)*c.period
}

// stamp is the time that is sent.
func (c *camera) stamp(line int) float64 {
	if c.Clock != nil {
		return c.time(line) + c.Clock(line)
	}
	return c.time(line)
}

func (c *camera) state(time float64) orbit.State {
	state, err := c.orbit.At(time)
	if err != nil {
		panic(err)
	}
	return state
}

// render fills c.line for the first channels.
func (c *camera) render(line, channels int) {
	// A channel's offset is small beside the waves, so the picture is taken to be straight over it.
	here := c.sweep(line)
	next := here
	if c.offsets != [6][2]float64{} {
		next = c.sweep(line + 1)
	}
	for channel, offset := range c.offsets[:channels] {
		at := func(i int) float64 {
			a, b := max(i-1, 0), min(i+1, len(here)-1)
			across := (here[b][channel] - here[a][channel]) / float64((b-a)*c.step)
			return here[i][channel] + offset[0]*across + offset[1]*(next[i][channel]-here[i][channel])
		}
		for i := range len(here) - 1 {
			noise, value := c.random.Uint64(), at(i)
			slope := (at(i+1) - value) / float64(c.step)
			for k := range c.step {
				c.line[channel][i*c.step+k] = uint16(c.full*(value+c.Noise*float64(int8(noise))/128) + 0.5)
				noise, value = noise>>8, value+slope
			}
		}
	}
}

// sweep returns the picture at each of a line's looks.
func (c *camera) sweep(line int) [][6]float64 {
	if c.swept != nil && c.sweptLine == line {
		return c.swept
	}
	state := c.state(c.time(line) + c.delay)
	up := state.Position.Normalize()
	left := up.Cross(state.Velocity).Normalize()
	sinYaw, cosYaw := math.Sincos(c.yaw * math.Pi / 180)
	across := left.Mul(cosYaw).Add(left.Cross(up).Mul(sinYaw))
	// With the axes scaled, the Earth is a unit sphere.
	scale := func(v r3.Vector) r3.Vector {
		return r3.Vector{X: v.X, Y: v.Y, Z: v.Z / (1 - orbit.Flattening)}.Mul(1 / orbit.EquatorRadius)
	}
	from := scale(state.Position)
	c.swept, c.sweptLine = make([][6]float64, len(c.looks)), line
	for i, look := range c.looks {
		ray := across.Mul(look[0]).Sub(up.Mul(look[1]))
		d := scale(ray)
		b := from.Dot(d) / d.Norm2()
		c.swept[i] = c.picture(state.Position.Add(ray.Mul(-b - math.Sqrt(b*b-(from.Norm2()-1)/d.Norm2()))))
	}
	return c.swept
}

// header returns the 50 bytes that begin an MSU-MR line.
func header(time float64) []byte {
	ticks := int64(math.Round((time + 3*3600) * 250))
	seconds := ticks / 250 % 86400
	header := append([]byte("\x02\x18\xA7\xA3\x92\xDD\x9A\xBF"), byte(seconds/3600), byte(seconds/60%60), byte(seconds%60), byte(ticks%250), 0x30)
	return append(header, make([]byte, 50-len(header))...)
}

func appendFour(out []byte, s []uint16) []byte {
	n := uint64(s[0])<<30 | uint64(s[1])<<20 | uint64(s[2])<<10 | uint64(s[3])
	return append(out, byte(n>>32), byte(n>>24), byte(n>>16), byte(n>>8), byte(n))
}
