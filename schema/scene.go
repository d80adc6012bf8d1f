package schema

import _ "embed"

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
