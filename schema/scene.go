package schema

import (
	_ "embed"
	"encoding/binary"
	"math"
)

// SceneAvro is the Avro schema of a scene file, and says what each field below means.
// It may gain fields that have defaults.
//
//go:embed scene.avsc
var SceneAvro string

const (
	// SceneVersion changes only when older readers would misread a scene.
	SceneVersion = 1
	// SceneVersionKey holds the version in the file's metadata.
	SceneVersionKey = "skybeam.scene.version"
	// StripLines is the height of a strip.
	StripLines = 8
)

// Strip is one record of a scene file.
type Strip struct {
	Scene     *Scene    `avro:"scene"`
	FirstLine int       `avro:"first_line"`
	LineTimes []float64 `avro:"line_times"`
	Bands     []Band    `avro:"bands"`
}

// Band is one channel of a strip.
type Band struct {
	Channel int     `avro:"channel"`
	Pixels  []byte  `avro:"pixels"`
	Missing *[]byte `avro:"missing"`
}

// Lost stands for a sample that was not received, where a band is unpacked.
const Lost = math.MaxUint16

// Unpack fills samples, of which there must be as many as the band has.
func (b *Band) Unpack(samples []uint16) {
	for i := range samples {
		switch {
		case b.Missing != nil && (*b.Missing)[i/8]>>(i%8)&1 == 1:
			samples[i] = Lost
		case len(b.Pixels) == len(samples):
			samples[i] = uint16(b.Pixels[i])
		default:
			samples[i] = binary.LittleEndian.Uint16(b.Pixels[2*i:]) & (1<<10 - 1)
		}
	}
}

// Scene is all that is needed to put a run of strips on the map.
type Scene struct {
	Satellite     string     `avro:"satellite"`
	Instrument    string     `avro:"instrument"`
	Link          string     `avro:"link"`
	Camera        *int       `avro:"camera"`
	StationHeader *[]byte    `avro:"station_header"`
	Width         int        `avro:"width"`
	Lines         int        `avro:"lines"`
	Strips        int        `avro:"strips"`
	Bits          int        `avro:"bits"`
	Start         float64    `avro:"start"`
	LinePeriod    float64    `avro:"line_period"`
	Channels      []Channel  `avro:"channels"`
	Optics        Optics     `avro:"optics"`
	Navigation    Navigation `avro:"navigation"`
}

// SampleBytes returns the size of one sample in Band.Pixels.
func (s *Scene) SampleBytes() int { return (s.Bits + 7) / 8 }

// LineTime returns the time of a line, in Unix seconds.
func (s *Scene) LineTime(line float64) float64 { return s.Start + line*s.LinePeriod }

// IsPlaced reports whether the scene has an orbit, as every one in a file has.
func (s *Scene) IsPlaced() bool { return len(s.Navigation.States) > 0 }

const degree = math.Pi / 180

// Angle returns how far to the left of straight down a column looks, in radians.
func (s *Scene) Angle(column float64) float64 {
	a := (column - float64(s.Width-1)/2) * (s.Optics.Step * degree)
	if s.Optics.Pushbroom {
		a = math.Atan(a)
	}
	return a + s.Optics.Roll*degree
}

// Column is the inverse of Angle.
func (s *Scene) Column(angle float64) float64 {
	angle -= s.Optics.Roll * degree
	if s.Optics.Pushbroom {
		angle = math.Tan(angle)
	}
	return angle/(s.Optics.Step*degree) + float64(s.Width-1)/2
}

// Channel is a spectral band of an instrument.
type Channel struct {
	Number   int     `avro:"number"`
	Name     string  `avro:"name"`
	Coverage float64 `avro:"coverage"`

	ColumnOffset float64 `avro:"column_offset"`
	LineOffset   float64 `avro:"line_offset"`
}

// Channel returns the zero value for a channel that the scene lacks.
func (s *Scene) Channel(number int) Channel {
	for _, c := range s.Channels {
		if c.Number == number {
			return c
		}
	}
	return Channel{}
}

// Optics says where each column looks.
type Optics struct {
	Step      float64 `avro:"step"`
	Pushbroom bool    `avro:"pushbroom"`
	Roll      float64 `avro:"roll"`
	Yaw       float64 `avro:"yaw"`
	Delay     float64 `avro:"delay"`
	Fitted    bool    `avro:"fitted"`
}

// NavigationMargin is the seconds by which a scene's states reach past both its ends.
const NavigationMargin = 10

// Navigation is the satellite's path during a scene.
type Navigation struct {
	TLE    *string `avro:"tle"`
	Start  int64   `avro:"start"`
	States []State `avro:"states"`
}

// State is a position, in metres, and an inertial velocity, both on Earth-fixed axes.
type State struct {
	Position [3]float64 `avro:"position"`
	Velocity [3]float64 `avro:"velocity"`
}
