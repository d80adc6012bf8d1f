package meteor

import (
	"encoding/binary"
	"math/bits"
)

// recordLayout describes scan lines of one size that run on from frame to frame, each behind a marker.
type recordLayout struct {
	pieces     [][2]int // the ranges of a frame that belong to the records
	size       int
	markers    []uint64 // in the high bits
	markerBits int
	tolerance  int
	// time returns a record's second of the UTC day, or NaN. Previous is nil after a break.
	time func(record, previous []byte) float64
}

// markerAt returns which marker data begins with, or -1.
func (l *recordLayout) markerAt(data []byte) int {
	head := binary.BigEndian.Uint64(data)
	for i, marker := range l.markers {
		if bits.OnesCount64((head^marker)>>(64-l.markerBits)) <= l.tolerance {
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
		if l.markerAt(payload[i:]) < 0 {
			i, previous = i+1, nil
			continue
		}
		at, end := places[i/perFrame], i+l.size
		frames := (end-1)/perFrame - i/perFrame
		if end > len(payload) || places[i/perFrame+frames]-at != int64(frames*s.format.framing.size) ||
			len(payload)-end >= perFrame && l.markerAt(payload[end:]) < 0 {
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
