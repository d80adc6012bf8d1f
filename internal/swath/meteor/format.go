package meteor

import (
	"github.com/skybeam-project/skybeam/schema"
)

// Format is a kind of stream.
type Format int

// The formats, in the order in which a file is tried.
const (
	CADU Format = iota
	HRPT
	KMSS
	PartedKMSS
	OldCADU
	VCDU
)

const (
	// moscow is how many seconds the satellites' clocks are ahead of UTC.
	moscow = 3 * 3600
	// msuPeriod is the seconds between the MSU-MR's lines, as measured on LRPT.
	msuPeriod = 0.1538927
)

// format is what the decoder needs to know of a Format. Its unit is what has one time stamp: a strip, or a line.
type format struct {
	instrument, link string
	channels         []string
	width, bits      int
	cameras          int // 0 where there is no choice
	unitLines        int
	unitBytes        int64   // of the stream, roughly
	linePeriod       float64 // 0 where it must be measured
	jitter           float64 // the seconds by which a sound time stamp may be off
	sceneLines       int

	framing *framing
	records *recordLayout // nil for packets
	// paint decodes a packet, or the record of line y, and reports whether it was sound.
	paint func(strip *canvas, data []byte, y int) bool
}

var msuChannels = []string{"0.5-0.7 um", "0.7-1.1 um", "1.6-1.8 um", "3.5-4.1 um", "10.5-11.5 um", "11.5-12.5 um"}

func lrpt(f *framing) format {
	return format{
		instrument: "MSU-MR", link: "LRPT", channels: msuChannels, width: lrptWidth, bits: 8,
		unitLines: schema.StripLines, unitBytes: 8000, linePeriod: msuPeriod, jitter: 0.008, sceneLines: 320,
		framing: f, paint: paintPacket,
	}
}

func kmss(f *framing, records *recordLayout, lanes laneReader) format {
	return format{
		instrument: "KMSS-2", link: "X-band", channels: []string{"", "", ""}, width: kmssWidth, bits: 10, cameras: 2,
		unitLines: 1, unitBytes: 61440, jitter: 0.002, sceneLines: 512,
		framing: f, records: records, paint: lanes.paint,
	}
}

var formats = [...]format{
	CADU:    lrpt(&caduFraming),
	OldCADU: lrpt(&oldCADUFraming),
	VCDU:    lrpt(&vcduFraming),
	HRPT: {
		instrument: "MSU-MR", link: "HRPT", channels: msuChannels, width: hrptWidth, bits: 10,
		unitLines: 1, unitBytes: 12800, linePeriod: msuPeriod, jitter: 0.008, sceneLines: 1024,
		framing: &caduFraming, records: &hrptLayout, paint: paintLine,
	},
	KMSS:       kmss(&kmssFraming, &kmssLayout, wovenLanes),
	PartedKMSS: kmss(&partedFraming, &partedLayout, partedLanes),
}
