// Package symbols turns a demodulator's soft symbols into the bits that LRPT sent. A value is one signed
// byte for each coded bit. What a demodulator cannot know, such as the carrier's phase, is found from the values.
package symbols

import "iter"

// Mode is how the coded bits were sent.
type Mode int

// The modes, by their symbols a second.
const (
	Plain       Mode = iota + 1 // 72,000
	Interleaved                 // 80,000
)

// Alignment is the multiple of values at which the ranges of a file begin, so that all of them see the same blocks.
const Alignment = 40960

// Context returns how many values Decode needs on each side of a range, for frames of up to 8192 bits.
func (m Mode) Context() int {
	if m == Interleaved {
		return 37 * Alignment
	}
	return Alignment
}

// ValuesOf returns how many values carry some bytes.
func (m Mode) ValuesOf(bytes int64) int64 {
	if m == Interleaved {
		return 16 * bytes * markerPeriod / markerPayload
	}
	return 16 * bytes
}

// Run is bits that were decoded in one go. They may all be inverted.
type Run struct {
	Bits []byte // highest first; valid until the next run
	// Place returns where among the values a bit lies.
	Place func(bit int) int
}

// Decoder reuses its buffers. The zero value is ready.
type Decoder struct {
	viterbi          viterbi
	payload, unwoven []byte
}

// Decode yields the runs of bits in and around values[from:to]. Runs may overlap, and mere noise gives none.
func (d *Decoder) Decode(mode Mode, values []byte, from, to int) iter.Seq[Run] {
	if mode == Interleaved {
		return d.interleaved(values, from, to)
	}
	return func(yield func(Run) bool) {
		for _, s := range findSpans(values) {
			first := max(s.from, 4) + s.pairing.first
			pairs := (min(s.to, len(values)-4) - first) / 2
			if pairs < 8 {
				continue
			}
			bits := d.viterbi.decode(values[first:], values[first+s.pairing.second:], pairs, s.pairing.opposed)
			if !yield(Run{bits, func(bit int) int { return first + 2*bit }}) {
				return
			}
		}
	}
}

// UndoDifferences replaces each bit by whether it differs from the one before, which undoes NRZ-M.
func UndoDifferences(out, bits []byte) {
	var last byte
	for i, b := range bits {
		out[i], last = b^(b>>1|last<<7), b
	}
}
