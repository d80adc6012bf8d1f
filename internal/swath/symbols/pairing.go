package symbols

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// pairing says which two values code one bit. QPSK may swap and negate them. Offset QPSK
// may also take them from neighbouring symbols. Negating both only inverts the bits.
type pairing struct {
	first   int  // the place of the first value, modulo 2
	second  int  // how far the second lies from it
	opposed bool // one of the two is negated
}

var distances = [...]int{1, -1, 3, -3}

// span is a range of values that have one pairing.
type span struct {
	pairing  pairing
	from, to int
}

const (
	// blockValues is half a frame, so that every frame holds a whole block.
	blockValues = 8192
	// wordValues have their signs in two words: the even values' and the odd values'.
	wordValues = 128
	// checked are the bits of such a word whose checks do not reach into its neighbours.
	checked = (1<<54 - 1) << 8
	// leastSigmas is what a block must score. One that is just strong enough to be decoded scores about 6.
	leastSigmas = 3.5
	// widestLapse is the blocks without a verdict that a span may bridge.
	widestLapse = 2
)

// findSpans judges each block by the code's parity checks. A span reaches one block past those that show
// its pairing, so a slip of the demodulator costs only the frame in which it falls.
func findSpans(values []byte) (spans []span) {
	latest := map[pairing]int{}
	for at := 0; at < len(values); at += blockValues {
		p, found := pairingOf(values[at:min(at+blockValues, len(values))])
		if !found {
			continue
		}
		if i, seen := latest[p]; seen && at-spans[i].to < widestLapse*blockValues {
			spans[i].to = at + 2*blockValues
			continue
		}
		latest[p] = len(spans)
		spans = append(spans, span{p, at - blockValues, at + 2*blockValues})
	}
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	return spans
}

// pairingOf uses that the first coded bits, filtered by the second polynomial, equal the second, filtered by the first.
func pairingOf(block []byte) (best pairing, found bool) {
	var failed [2][len(distances)]int
	words, negative := len(block)/wordValues, 0
	for w := range words {
		even, odd := signsOf(block[w*wordValues:][:wordValues])
		negative += bits.OnesCount64(even) + bits.OnesCount64(odd)
		for first, lanes := range [2][2]uint64{{even, odd}, {odd, even}} {
			a, b := lanes[0], lanes[1]
			a, b = a^a<<2^a<<3^a<<5^a<<6, b^b<<1^b<<2^b<<3^b<<6
			for i, distance := range distances {
				failed[first][i] += bits.OnesCount64((a ^ bits.RotateLeft64(b, -((first+distance)>>1))) & checked)
			}
		}
	}
	// Values of one sign, as text and silence are, pass every check.
	if values := words * wordValues; 4*negative < values || 4*negative > 3*values {
		return best, false
	}
	checks := words * bits.OnesCount64(checked)
	most := int(leastSigmas * math.Sqrt(float64(checks)))
	for first := range failed {
		for i, n := range failed[first] {
			if lead := max(checks-2*n, 2*n-checks); lead > most {
				best, found, most = pairing{first, distances[i], 2*n > checks}, true, lead
			}
		}
	}
	return best, found
}

// signsOf returns the signs of the even and of the odd values, the earliest in the lowest bit.
func signsOf(values []byte) (even, odd uint64) {
	const each, gather = 0x0001000100010001, 1<<48 | 1<<33 | 1<<18 | 1<<3
	for part := range 4 {
		v := values[32*part:][:32]
		const signs = 0x8080808080808080
		all := binary.LittleEndian.Uint64(v)&signs>>7 | binary.LittleEndian.Uint64(v[8:])&signs>>3
		late := binary.LittleEndian.Uint64(v[16:])&signs>>7 | binary.LittleEndian.Uint64(v[24:])&signs>>3
		const low = 0xFF * each
		even |= (all&low | late&low<<8) * gather >> 48 << (16 * part)
		odd |= (all>>8&low | late&^low) * gather >> 48 << (16 * part)
	}
	return even, odd
}
