package meteor

import (
	"encoding/binary"
	"iter"
	"math"
	"math/bits"
	"sync"

	"github.com/skybeam-project/skybeam/internal/swath/orbit"
)

const (
	vcduSize     = 892
	lrptWidth    = 1568
	firstAPID    = 64 // channel 1
	serviceAPID  = 70
	packetHeader = 14 // with the time
	// longestPacket is above what 14 blocks of the longest codes take.
	longestPacket = 3200
	noHeader      = 2047
	zoneAt        = 10 // where a VCDU's packets begin
	counterMask   = 1<<24 - 1
)

// randomiser is the CCSDS sequence, for one frame.
var randomiser = sync.OnceValue(func() (sequence *[interleaving * codeLength]byte) {
	sequence = new([interleaving * codeLength]byte)
	register := byte(0xFF) // the next eight bits
	for i := range sequence {
		sequence[i] = register
		for range 8 {
			register = register<<1 | byte(bits.OnesCount8(register&0b10010101)&1)
		}
	}
	return sequence
})

// openCADU undoes a frame's randomiser, if it has one, and its errors.
func (s *scanner) openCADU(frame []byte, at int64) (vcdu []byte, ok bool) {
	copy(s.block[:], frame[4:])
	// The VCDU's fixed bytes are nearer to their plain or to their randomised form.
	const plain, fixed = 0x4005 << 48, 0xFFFF000000FFFFFF
	sequence := randomiser()
	head := binary.BigEndian.Uint64(s.block[:]) ^ plain
	if bits.OnesCount64((head^binary.BigEndian.Uint64(sequence[:]))&fixed) < bits.OnesCount64(head&fixed) {
		for i, b := range sequence {
			s.block[i] ^= b
		}
	}
	wrong, ok := theCode().correct(&s.block)
	s.parity = passed
	if !ok {
		s.parity = failed
		s.count(at, &s.losses.BadFrames)
	} else if wrong > 0 {
		s.count(at, &s.losses.CorrectedFrames)
	}
	return s.block[:vcduSize], ok || s.ignoreParity
}

func isIdle(vcdu []byte) bool { return vcdu[1]&63 == 63 }

func frameCounter(vcdu []byte) uint32 { return binary.BigEndian.Uint32(vcdu[1:]) & counterMask }

// firstHeader returns where in a frame's zone the first packet begins, or noHeader.
func firstHeader(vcdu []byte) int { return int(binary.BigEndian.Uint16(vcdu[8:]) & noHeader) }

// vcdus yields the place and the bytes of each frame that has data.
func (s *scanner) vcdus(data []byte, base int64) iter.Seq2[int64, []byte] {
	return func(yield func(int64, []byte) bool) {
		for bit, vcdu := range s.format.framing.frames(data) {
			at, ok := base+int64(bit/8), true
			s.count(at, &s.losses.Frames)
			if len(vcdu) > vcduSize {
				vcdu, ok = s.openCADU(vcdu, at)
			} else {
				s.parity = s.parityAt(at)
			}
			if ok && !isIdle(vcdu) && !yield(at, vcdu) {
				return
			}
		}
	}
}

// scanLRPT joins the frames' packets.
func (s *scanner) scanLRPT(data []byte, base int64, visit func(item)) {
	packets := assembler{visit: func(it item) {
		if s.owns(it.at) {
			visit(it)
		}
	}}
	for at, vcdu := range s.vcdus(data, base) {
		if follows := packets.add(vcdu, at, s.parity); !follows {
			s.count(at, &s.losses.Breaks)
		}
	}
	packets.flush()
}

// assembler carries a packet from one frame to the next.
type assembler struct {
	visit   func(item)
	partial []byte
	at      int64
	parity  Parity
	counter uint32
	started bool
	stuck   bool // the frame counter stood still last time, so its next jump means nothing
}

// emit passes over the packets that are not the scanner's.
func (a *assembler) emit(p []byte, at int64, parity Parity) {
	if len(p) <= packetHeader+6 {
		return
	}
	if apid := apidOf(p); apid >= firstAPID && apid <= serviceAPID {
		t, dated := packetTime(p)
		a.visit(item{at: at, key: int64(binary.BigEndian.Uint64(p[6:])), time: t, dated: dated, parity: parity, data: p})
	}
}

// flush emits the packet that was being carried, which may have been cut short.
func (a *assembler) flush() {
	a.emit(a.partial, a.at, a.parity)
	a.partial = a.partial[:0]
}

// add emits the packets that end in a frame. It reports whether the frame follows on from the last.
func (a *assembler) add(vcdu []byte, at int64, parity Parity) (follows bool) {
	counter := frameCounter(vcdu)
	step := (counter - a.counter) & counterMask
	follows = step <= 1 || a.stuck || !a.started
	a.counter, a.stuck, a.started = counter, step == 0, true
	zone, first := vcdu[zoneAt:], firstHeader(vcdu)
	if carried := len(a.partial); follows && carried > 0 {
		a.partial = append(a.partial, zone[:min(first, len(zone))]...)
		size := packetSize(a.partial)
		goesOn := first == noHeader && size > len(a.partial)
		follows = goesOn || size == len(a.partial)
		if follows {
			a.parity = max(a.parity, parity)
		} else {
			a.partial = a.partial[:carried]
		}
		if goesOn {
			return true
		}
	}
	a.flush()
	for zone = zone[min(first, len(zone)):]; len(zone) > 0; {
		size := packetSize(zone)
		if size == 0 {
			return false
		}
		if size > len(zone) {
			a.partial, a.at, a.parity = append(a.partial, zone...), at, parity
			break
		}
		a.emit(zone[:size], at, parity)
		zone = zone[size:]
	}
	return follows
}

// packetSize returns 0 for what is no packet, and the most there can be for a header that is not all there.
func packetSize(p []byte) int {
	if len(p) < 6 {
		return longestPacket
	}
	if size := int(binary.BigEndian.Uint16(p[4:])) + 7; p[0]>>4 == 0 && size <= longestPacket {
		return size
	}
	return 0
}

func apidOf(p []byte) int { return int(binary.BigEndian.Uint16(p) & 2047) }

// packetTime returns Unix seconds or, if it is not dated, seconds of the UTC day.
func packetTime(p []byte) (t float64, dated bool) {
	day := int(binary.BigEndian.Uint16(p[6:]))
	t = float64(binary.BigEndian.Uint32(p[8:]))/1e3 + float64(binary.BigEndian.Uint16(p[12:]))/1e6
	const dayZero, launch = 11322, 6760 // 2000-12-31 as a Unix day; the day on which N2-2, the first to send one, flew
	switch {
	case t > orbit.Day+1:
		return math.NaN(), false
	case day == 0: // N2
		return t - moscow, false
	case day < launch: // a clock that has been reset
		return t, false
	}
	return t + float64(day+dayZero)*orbit.Day, true
}

// decodePacket returns where an image packet's blocks begin, and how many it has. Of one that was cut short, those before the cut are good.
func decodePacket(pixels *[8][packetColumns]byte, p []byte) (column, blocks int, ok bool) {
	column = 8 * int(p[14])
	blocks, sound := decodeBlocks(pixels, p[20:], int(p[19]))
	return column, blocks, column%packetColumns == 0 && column < lrptWidth && (sound || len(p) != packetSize(p))
}

// paintPacket decodes an image packet into its strip.
func paintPacket(strip *canvas, p []byte, _ int) bool {
	if apidOf(p) == serviceAPID {
		return true
	}
	band := strip.band(apidOf(p) - firstAPID + 1)
	if band == nil {
		return true
	}
	var pixels [8][packetColumns]byte
	column, blocks, ok := decodePacket(&pixels, p)
	if !ok {
		return false
	}
	for y := range pixels {
		copy(strip.receive(band, y*lrptWidth+column, 8*blocks), pixels[y][:])
	}
	return true
}
