package meteor

import (
	"encoding/binary"
	"math"
	"sync"

	"github.com/skybeam-project/skybeam/internal/swath/orbit"
)

// A KMSS-2 record is four lanes, interleaved bit by bit: two for each camera.
const (
	kmssWidth  = 8000
	laneBytes  = 15040
	laneHeader = 40
)

var kmssMarkers = markers{values: []uint64{0xAF5FFF50AA5AA0 << 8, 0xAE5EEC61BB7982 << 8, 0xAB5BB394EED628 << 8}, bits: 56, tolerance: 5}

var kmssLayout = recordLayout{
	pieces: [][2]int{{2, 190}, {194, 382}, {386, 574}, {578, 766}, {770, 958}, {962, 1150}, {1154, 1342}, {1346, 1534}},
	size:   4 * laneBytes,
	begins: kmssMarkers.begin, time: laneReader(wovenLanes).time,
}

// SatDump's .frm files hold the records alone, each with its four lanes one after another.
var (
	partedFraming = framing{size: 4 * laneBytes, begins: beginsParted}
	partedLayout  = recordLayout{pieces: [][2]int{{0, 4 * laneBytes}}, size: 4 * laneBytes, begins: beginsParted, time: laneReader(partedLanes).time}
)

// beginsParted looks for the marker as it falls into the lanes. One camera's may have lost their first bytes, by coming early.
func beginsParted(data []byte) bool {
	if data[1]&0xFC != 0x70 || len(data) < 4*laneBytes {
		return false
	}
	head := func(camera int) uint32 {
		lanes := data[2*camera*laneBytes:]
		return (uint32(binary.BigEndian.Uint16(lanes))<<16 | uint32(binary.BigEndian.Uint16(lanes[laneBytes:]))) ^ 0x7670D488
	}
	const whole, late = 0xFFFCFFFC, 0x00FC00FC
	return (head(0)|head(1))&late == 0 && (head(0)&whole == 0 || head(1)&whole == 0)
}

// A laneReader fills a camera's two lanes, from their start.
type laneReader func(first, second, record []byte, camera int)

func partedLanes(first, second, record []byte, camera int) {
	copy(first, record[2*camera*laneBytes:])
	copy(second, record[(2*camera+1)*laneBytes:])
}

// laneBits holds, in byte n, the two bits that a byte of a record gives to lane n.
var laneBits = sync.OnceValue(func() *[256]uint32 {
	table := new([256]uint32)
	for b := range table {
		plain := uint32(b ^ 0xF0)
		for lane := range 4 {
			table[b] |= (plain>>(7-lane)&1<<1 | plain>>(3-lane)&1) << (8 * lane)
		}
	}
	return table
})

func wovenLanes(first, second, record []byte, camera int) {
	// The second marker says that the second camera's lanes come a byte early, and the third the first's.
	if kmssMarkers.index(record) == 2-camera {
		first, second = first[1:], second[1:]
	}
	table := laneBits()
	for i := range first {
		b := record[4*i : 4*i+4]
		lanes := (table[b[0]]<<6 | table[b[1]]<<4 | table[b[2]]<<2 | table[b[3]]) >> (16 * camera & 31)
		first[i], second[i] = byte(lanes), byte(lanes>>8)
	}
}

// time gives only the time of day: the clock starts at a Moscow midnight, but which is not known for every craft.
func (readLanes laneReader) time(record, previous []byte) float64 {
	if previous == nil {
		return math.NaN()
	}
	var lane1, lane2, before, other [laneHeader]byte
	readLanes(other[:], lane1[:], record, 0)
	readLanes(lane2[:], other[:], record, 1)
	readLanes(other[:], before[:], previous, 0)
	seconds := uint32(binary.BigEndian.Uint16(lane2[4:]))<<16 | uint32(binary.BigEndian.Uint16(lane1[4:]))
	return float64(seconds%orbit.Day) - moscow + float64(binary.BigEndian.Uint32(before[33:])>>8)/(1<<24)
}

// paint unpacks one camera's line, whose three bands are dealt out over its two lanes.
func (readLanes laneReader) paint(strip *canvas, record []byte, y int) bool {
	var lanes [2][laneBytes + 8]byte
	var samples [2][3 * kmssWidth]byte
	readLanes(lanes[0][:laneBytes], lanes[1][:laneBytes], record, *strip.scene.Camera-1)
	for lane := range lanes {
		for group := range len(samples[lane]) / 8 {
			binary.LittleEndian.PutUint64(samples[lane][8*group:], spread(binary.BigEndian.Uint64(lanes[lane][laneHeader+5*group:])))
		}
	}
	a, b := samples[0][:], samples[1][:]
	for channel, from := range [3][2][]byte{{a, b[2:]}, {a[2:], b[4:]}, {b, a[4:]}} {
		band := strip.band(channel + 1)
		if band == nil {
			continue
		}
		out, even, odd := strip.receive(band, y*kmssWidth, kmssWidth), from[0], from[1]
		for k := range kmssWidth / 2 {
			binary.LittleEndian.PutUint32(out[4*k:], uint32(binary.LittleEndian.Uint16(even[6*k:]))|uint32(binary.LittleEndian.Uint16(odd[6*k:]))<<16)
		}
	}
	return true
}
