// Package meteor decodes the image streams of the Meteor-M satellites. A stream
// is surveyed in splits, without its pixels; the surveys are planned into
// scenes; and each scene is then decoded on its own.
package meteor

import (
	"encoding/binary"
	"iter"
	"math/bits"
)

// framing describes frames that begin with a marker, at any bit and in either polarity.
type framing struct {
	marker     uint32 // in the high bits
	markerBits int
	size       int // bytes
	tolerance  int // wrong bits in a marker that comes where it is due
	// confirms, if set, backs up a marker that is too short to be searched for alone.
	confirms func(frame []byte) bool
	// begins, if set, stands in for the marker, of frames that are upright and lie on whole bytes.
	begins func(frame []byte) bool
}

var (
	caduFraming = framing{marker: 0x1ACFFC1D, markerBits: 32, size: 1024, tolerance: 5}
	// SatDump wrote this marker on the CADUs of N2.
	oldCADUFraming = framing{marker: 0x1DCFFC1D, markerBits: 32, size: 1024, tolerance: 5}
	vcduFraming    = framing{marker: 0x4005 << 16, markerBits: 16, size: vcduSize, tolerance: 2, confirms: func(f []byte) bool {
		return f[5]|f[6]|f[7]|f[8]>>3 == 0
	}}
	kmssFraming = framing{marker: 0x0035 << 16, markerBits: 16, size: 1536, tolerance: 2, confirms: func(f []byte) bool {
		return binary.BigEndian.Uint32(f[382:]) == 0
	}}
)

// frames yields each frame's place in data, in bits, and its bytes: aligned,
// upright, not to be changed, and valid until the next.
func (f *framing) frames(data []byte) iter.Seq2[int, []byte] {
	if f.begins != nil {
		return f.wholeFrames(data)
	}
	return func(yield func(int, []byte) bool) {
		length, scratch := 8*f.size, make([]byte, f.size)
		last := 8*len(data) - length
		for at := 0; at <= last; at++ {
			var flip byte
			at, flip = f.search(data, at, last)
			if at > last {
				return
			}
			frame := align(scratch, data, at, flip)
			if f.confirms != nil && !f.confirms(frame) {
				continue
			}
			due := func(at int) bool { return at <= last && f.wrongBits(data, at, flip) <= f.tolerance }
			for {
				if !yield(at, frame) {
					return
				}
				// One ruined marker does not break the lock. When it does break, the
				// search starts inside this frame, which may have been cut short.
				if !due(at+length) && !due(at+2*length) {
					break
				}
				at += length
				frame = align(scratch, data, at, flip)
			}
		}
	}
}

func (f *framing) wholeFrames(data []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		for at := 0; at+f.size <= len(data); at++ {
			if !f.begins(data[at:]) {
				continue
			}
			if !yield(8*at, data[at:at+f.size]) {
				return
			}
			if next := at + f.size; next+f.size > len(data) || f.begins(data[next:]) {
				at = next - 1
			}
		}
	}
}

// search returns the first exact marker from a bit on, or a place past last.
func (f *framing) search(data []byte, from, last int) (at int, flip byte) {
	drop := uint(64-f.markerBits) & 63
	upright := uint64(f.marker) << 32 >> drop
	inverted := ^(uint64(f.marker) << 32) >> drop
	for at = from; at <= last; {
		for window, end := binary.BigEndian.Uint64(data[at/8:])<<(at%8), at+24; at < end; at, window = at+1, window<<1 {
			switch window >> drop {
			case upright:
				return at, 0
			case inverted:
				return at, 0xFF
			}
		}
	}
	return at, 0
}

func (f *framing) wrongBits(data []byte, at int, flip byte) int {
	window := uint32(binary.BigEndian.Uint64(data[at/8:])<<(at%8)>>32) ^ uint32(flip)*0x01010101
	return bits.OnesCount32((window ^ f.marker) >> (32 - f.markerBits))
}

// align returns len(scratch) bytes from a bit on, copying them only if it must.
func align(scratch, data []byte, at int, flip byte) []byte {
	data, shift := data[at/8:], uint(at%8)
	if shift == 0 && flip == 0 {
		return data[:len(scratch)]
	}
	i := 0
	for flips := uint64(flip) * 0x0101010101010101; i+8 < len(scratch); i += 7 {
		binary.BigEndian.PutUint64(scratch[i:], binary.BigEndian.Uint64(data[i:])<<shift^flips)
	}
	for ; i < len(scratch); i++ {
		scratch[i] = data[i]<<shift ^ flip
		if shift > 0 {
			scratch[i] ^= data[i+1] >> (8 - shift)
		}
	}
	return scratch
}
