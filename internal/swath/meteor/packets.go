package meteor

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"maps"
	"math"
	"slices"
)

// trust ranks the versions of a packet or a frame.
type trust struct {
	parity Parity
	// damage is the share of its copy's packets that cannot be decoded, which stands in for a parity that is not there.
	damage float64
}

// compare puts the more trusted first.
func (t trust) compare(other trust) int {
	return cmp.Or(cmp.Compare(t.parity, other.parity), cmp.Compare(t.damage, other.damage))
}

// version is a packet as some copies have it.
type version struct {
	packet item
	trust
	copies, order int
}

// framePlace comes from the packets' counter, since the frames' may be stuck. Nothing but its frame's parity vouches for it.
type framePlace struct {
	packet int16 // the first that begins in it, or else in the last frame that has one
	after  int   // the frames since that one
}

type receivedFrame struct {
	framePlace
	trust
	vcdu []byte
}

// merger gathers what the copies of a scene have.
type merger struct {
	lines    map[int64]int       // by key
	versions map[string]*version // by content
	frames   map[framePlace]receivedFrame
	origin   *uint16 // the counter from which places are counted
}

// scanCopies visits the packets of several copies of some strips, in order of their lines. It visits all that each
// copy would give alone, the most trusted last so that they cover the others, and those of which each had only a part.
func (r *Reader) scanCopies(ctx context.Context, streams []Stream, ranges []Range, lines map[int64]int, visit func(item)) error {
	m := merger{lines: lines, versions: map[string]*version{}, frames: map[framePlace]receivedFrame{}}
	for _, part := range ranges {
		var packets []item
		var frames []receivedFrame
		s := &streams[part.Stream]
		from, to := s.widen(part.From, part.To, longestPacket+2*int64(caduFraming.size))
		_, err := r.read(ctx, s, from, to, func(data []byte, base int64) {
			r.scanner.scan(data, base, func(it item) {
				it.data = slices.Clone(it.data)
				packets = append(packets, it)
			})
			frames = m.appendFrames(frames, &r.scanner, data, base)
		})
		if err != nil {
			return err
		}
		m.addCopy(packets, frames)
	}
	m.splice()
	versions := slices.SortedFunc(maps.Values(m.versions), m.comparePainting)
	best := map[packetPlace]*version{}
	for _, v := range versions {
		best[m.placeOf(v)] = v
	}
	for _, v := range versions {
		if !best[m.placeOf(v)].refutes(v) {
			visit(v.packet)
		}
	}
	return nil
}

// packetPlace is where in its scene a packet says that it belongs.
type packetPlace struct{ line, apid, block int }

func (m *merger) placeOf(v *version) packetPlace {
	return packetPlace{m.lines[v.packet.key], apidOf(v.packet.data), int(v.packet.data[packetHeader])}
}

// refutes reports whether a less trusted version that was cut short is wrong. Its own bytes cannot
// show that, and its false blocks might reach further than the true ones that are to cover them.
func (v *version) refutes(other *version) bool {
	own, cut := v.packet.data, other.packet.data
	if len(cut) == packetSize(cut) || v.parity != passed && len(own) != len(cut) {
		return false
	}
	shared := min(len(own), len(cut))
	return v.compare(other.trust) < 0 && !bytes.Equal(own[:shared], cut[:shared])
}

func (m *merger) comparePainting(a, b *version) int {
	return cmp.Or(cmp.Compare(m.lines[a.packet.key], m.lines[b.packet.key]), b.compare(a.trust), cmp.Compare(a.copies, b.copies), cmp.Compare(b.order, a.order))
}

// appendFrames adds those of the scanner's frames that have a place.
func (m *merger) appendFrames(frames []receivedFrame, s *scanner, data []byte, base int64) []receivedFrame {
	for at, vcdu := range s.vcdus(data, base) {
		var place framePlace
		switch first, last := firstHeader(vcdu), len(frames)-1; {
		case !s.owns(at):
			continue
		case zoneAt+first+4 <= vcduSize:
			counter := binary.BigEndian.Uint16(vcdu[zoneAt+first+2:])
			m.origin = cmp.Or(m.origin, &counter)
			place.packet = int16((counter-*m.origin)<<2) >> 2 // it has 14 bits
		case last >= 0 && (frameCounter(vcdu)-frameCounter(frames[last].vcdu))&counterMask <= 1:
			place = framePlace{frames[last].packet, frames[last].after + 1}
		default:
			continue
		}
		frames = append(frames, receivedFrame{place, trust{parity: s.parity}, slices.Clone(vcdu)})
	}
	return frames
}

func (m *merger) addCopy(packets []item, frames []receivedFrame) {
	damage := damageOf(packets)
	for _, it := range packets {
		m.addPacket(it, damage)
	}
	for _, frame := range frames {
		frame.damage = damage
		if rival, taken := m.frames[frame.framePlace]; !taken || frame.compare(rival.trust) < 0 {
			m.frames[frame.framePlace] = frame
		}
	}
}

func (m *merger) addPacket(it item, damage float64) {
	if _, planned := m.lines[it.key]; !planned {
		return
	}
	own, v := trust{it.parity, damage}, m.versions[string(it.data)]
	if v == nil {
		v = &version{packet: it, trust: own, order: len(m.versions)}
		m.versions[string(it.data)] = v
	} else if own.compare(v.trust) < 0 {
		v.trust = own
	}
	v.copies++
}

// splice adds the packets of the best frames of all copies. A frame with a wrong counter is out of its place,
// which costs only packets that no copy has whole.
func (m *merger) splice() {
	packets := assembler{visit: func(it item) {
		if v := m.versions[string(it.data)]; v == nil || it.parity < v.parity {
			it.data = slices.Clone(it.data)
			m.addPacket(it, math.Inf(1))
		}
	}}
	for _, place := range slices.SortedFunc(maps.Keys(m.frames), func(a, b framePlace) int {
		return cmp.Or(cmp.Compare(a.packet, b.packet), cmp.Compare(a.after, b.after))
	}) {
		packets.add(m.frames[place].vcdu, 0, m.frames[place].parity)
	}
	packets.flush()
}

// damageOf returns the share of some packets that are whole, but cannot be decoded.
func damageOf(packets []item) float64 {
	var pixels [8][packetColumns]byte
	damaged := 0
	for _, it := range packets {
		if it.parity == passed || apidOf(it.data) == serviceAPID {
			continue
		}
		if _, _, ok := decodePacket(&pixels, it.data); !ok {
			damaged++
		}
	}
	return float64(damaged) / float64(max(len(packets), 1))
}
