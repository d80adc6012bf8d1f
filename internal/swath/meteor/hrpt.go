package meteor

import (
	"encoding/binary"
	"math"
)

const (
	hrptWidth = 1572
	// The MSU-MR's line header travels in LRPT's service packet too.
	lineHeader   = 50
	delayAt      = 11
	instrumentAt = 12
)

var hrptLayout = recordLayout{
	pieces: [][2]int{{22, 260}, {278, 516}, {534, 772}, {790, 1024}},
	size:   11850,
	begins: (&markers{values: []uint64{0x0218A7A392DD9ABF}, bits: 64, tolerance: 9}).begin,
	time:   func(line, _ []byte) float64 { return lineTime(line) },
}

// lineTime reads the scanner's clock in a line header, as seconds of the UTC day. It is NaN if impossible.
func lineTime(header []byte) float64 {
	hour, minute, second, delay := int(header[8]), int(header[9]), int(header[10]), int(header[delayAt])
	if hour > 23 || minute > 59 || second > 60 || delay > 249 {
		return math.NaN()
	}
	return float64(hour*3600+minute*60+second-moscow) + 0.004*float64(delay)
}

// paintLine unpacks a line, in which each channel in turn has five bytes for four pixels.
func paintLine(strip *canvas, line []byte, y int) bool {
	for channel := range 6 {
		band := strip.band(channel + 1)
		if band == nil {
			continue
		}
		out, packed := strip.receive(band, y*hrptWidth, hrptWidth), line[lineHeader+5*channel:]
		for group := range hrptWidth / 4 {
			binary.LittleEndian.PutUint64(out[8*group:], spread(binary.BigEndian.Uint64(packed[30*group:])))
		}
	}
	return true
}
