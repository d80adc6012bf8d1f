package meteor

import (
	"encoding/binary"
	"math/bits"
)

// recordLayout describes scan lines of one size that run on from frame to frame, each behind a marker.
type recordLayout struct {
	pieces [][2]int // the ranges of a frame that belong to the records
	size   int
	// begins reports whether data, which has 8 bytes or more, starts with a record.
	begins func(data []byte) bool
	// time returns a record's second of the UTC day, or NaN. Previous is nil after a break.
	time func(record, previous []byte) float64
}

// markers are those that a record may begin with.
type markers struct {
	values          []uint64 // in the high bits
	bits, tolerance int
}

func (m *markers) begin(data []byte) bool { return m.index(data) >= 0 }

// index returns which marker data begins with, or -1.
func (m *markers) index(data []byte) int {
	head := binary.BigEndian.Uint64(data)
	for i, marker := range m.values {
		if bits.OnesCount64((head^marker)>>(64-m.bits)) <= m.tolerance {
			return i
		}
	}
	return -1
}

// scanRecords visits the whole records. Frames have no counter, so a record is
// known to be whole only by its frames' lying side by side, and the next marker's coming exactly when it is due.
func (s *scanner) scanRecords(data []byte, base int64, visit func(item)) {
	l := s.format.records
	payload, places := s.payload[:0], s.places[:0]
	for bit, frame := range s.format.framing.frames(data) {
		places = append(places, base+int64(bit/8))
		s.count(places[len(places)-1], &s.losses.Frames)
		for _, piece := range l.pieces {
			payload = append(payload, frame[piece[0]:piece[1]]...)
		}
	}
	s.payload, s.places = payload, places
	// The stream's last record has no marker after it, and at most the rest of a frame.
	perFrame := len(payload) / max(len(places), 1)
	var previous []byte
	for i := 0; i+8 <= len(payload); {
		if !l.begins(payload[i:]) {
			i, previous = i+1, nil
			continue
		}
		at, end := places[i/perFrame], i+l.size
		frames := (end-1)/perFrame - i/perFrame
		if end > len(payload) || places[i/perFrame+frames]-at != int64(frames*s.format.framing.size) ||
			len(payload)-end >= perFrame && !l.begins(payload[end:]) {
			s.count(at, &s.losses.Breaks)
			i, previous = i+1, nil
			continue
		}
		record := payload[i:end]
		if s.owns(at) {
			visit(item{at: at, key: at, time: l.time(record, previous), data: record})
		}
		i, previous = end, record
	}
}

// spread turns the four 10-bit samples at the top of a number into little-endian 16-bit ones.
func spread(packed uint64) uint64 {
	return packed>>54 | packed>>44&1023<<16 | packed>>34&1023<<32 | packed>>24&1023<<48
}
