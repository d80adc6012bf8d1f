package meteor

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/golang/geo/r3"

	"github.com/skybeam-project/skybeam/internal/swath/orbit"
)

// Service is what a strip's service packet says of the time and the place. A time that it lacks is NaN.
type Service struct {
	Scanner    float64 // the scanner's clock, in seconds of the UTC day
	Navigation float64 // the navigation unit's clock, in whole Unix seconds
	Fix        orbit.Fix
	Parity     Parity
}

// readService reads a service packet that has at least its line header. Only N2-3 and later send more.
func readService(p []byte) *Service {
	header := p[packetHeader:]
	s := &Service{Scanner: lineTime(header), Navigation: math.NaN(), Fix: orbit.Fix{Time: math.NaN()}}
	if header[delayAt] == 0 { // the seconds may not have ticked yet
		s.Scanner = math.NaN()
	}
	if len(p) < 128 {
		return s
	}
	// Times count from the eve of a leap year, in Moscow.
	year := int(binary.BigEndian.Uint16(p[68:]))
	if year%4 != 0 || year < 2016 || year > 2096 {
		return s
	}
	epoch := time.Date(year, 1, 0, 0, 0, 0, 0, time.UTC).Unix() - moscow
	clock := func(at int) float64 {
		if seconds := binary.BigEndian.Uint32(p[at:]); seconds != 0 {
			return float64(epoch + int64(seconds))
		}
		return math.NaN()
	}
	number := func(at int) float64 { return math.Float64frombits(binary.BigEndian.Uint64(p[at:])) }
	s.Navigation = clock(72)
	s.Fix = orbit.Fix{Time: clock(96), Position: r3.Vector{X: number(100), Y: number(108), Z: number(116)}}
	return s
}
