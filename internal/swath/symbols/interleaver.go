package symbols

import (
	"iter"
	"math"
	"slices"
)

// In the interleaved mode, every 80 values begin with the marker 0x27. The
// payload's value n, of branch n mod 36, is sent that many branch delays late.
const (
	markerPeriod, markerPayload = 80, 72
	markerValues                = markerPeriod - markerPayload
	branchCount, branchDelay    = 36, 36 * 2048
	middleDelay                 = (branchCount - 1) * branchDelay / 2
	// foldValues are summed by their place in the period, which lifts the marker out of the noise.
	foldValues = 128 * markerPeriod
	// leastContrast is how far the marker's sums must stand above the others. It is 9 for a signal that can just be decoded.
	leastContrast = 3
)

// lock is where the markers of a fold lie. Unlike a pairing it has both signs, since
// the phase must be put right before values that were sent seconds apart come together.
type lock struct {
	first, second         int // the first's place in the period, and the second's distance from it
	firstSign, secondSign int
}

func lockOf(fold []byte) (best lock, found bool) {
	var sums [markerPeriod]int
	for ; len(fold) >= markerPeriod; fold = fold[markerPeriod:] {
		for i, value := range (*[markerPeriod]byte)(fold) {
			sums[i] += int(int8(value))
		}
	}
	at := func(i int) int { return sums[(i+markerPeriod)%markerPeriod] }
	most, squares := 0, 0.0
	for first, sum := range sums {
		squares += float64(sum) * float64(sum)
		a := at(first) - at(first+2) + at(first+4) - at(first+6)
		for _, distance := range distances {
			second := first + distance
			b := at(second) + at(second+2) - at(second+4) - at(second+6)
			if score := max(a, -a) + max(b, -b); score > most {
				best, most = lock{first, distance, a>>63 | 1, b>>63 | 1}, score
			}
		}
	}
	marker := float64(most) / markerValues
	return best, marker > leastContrast*math.Sqrt(max(squares-markerValues*marker*marker, 0)/markerPayload)
}

// IsInterleaved reports whether values show the interleaved mode's marker in several folds.
func IsInterleaved(values []byte) bool {
	locked := 0
	for ; len(values) >= foldValues; values = values[foldValues:] {
		if _, found := lockOf(values[:foldValues]); found {
			locked++
		}
	}
	return locked >= 4
}

// readPayload fills d.payload with the values between the markers, upright, and with zeros where there is no signal.
// It returns where each marker lies, or nil if none was found. A slip of under half a period keeps the count.
func (d *Decoder) readPayload(values []byte) (places []int) {
	d.payload = d.payload[:0]
	for start := 0; start < len(values); start += foldValues {
		end := min(start+foldValues, len(values))
		l, found := lockOf(values[start:end])
		for at := start + l.first; found && at < end && at+markerPeriod+4 <= len(values); at += markerPeriod {
			before := at / markerPeriod
			if len(places) > 0 {
				before = (at-places[len(places)-1]+markerPeriod/2)/markerPeriod - 1
			}
			if before < 0 {
				continue
			}
			for ; before >= 0; before-- {
				places = append(places, at-before*markerPeriod)
			}
			d.payload = append(d.payload, make([]byte, len(places)*markerPayload-len(d.payload))...)
			out, first, second := d.payload[len(d.payload)-markerPayload:], values[at+markerValues:], values[at+markerValues+l.second:]
			for i := 0; i < markerPayload; i += 2 {
				out[i], out[i+1] = signed(first[i], l.firstSign), signed(second[i], l.secondSign)
			}
		}
	}
	return places
}

func signed(value byte, sign int) byte { return byte(min(int(int8(value))*sign, math.MaxInt8)) }

// interleaved yields one run. A bit's place is that of its middle branch.
func (d *Decoder) interleaved(values []byte, from, to int) iter.Seq[Run] {
	return func(yield func(Run) bool) {
		places := d.readPayload(values)
		first, _ := slices.BinarySearch(places, from-Alignment)
		end, _ := slices.BinarySearch(places, to+Alignment)
		if first >= end {
			return
		}
		d.unwoven = slices.Grow(d.unwoven[:0], (end-first)*markerPayload)[:(end-first)*markerPayload]
		unweave(d.unwoven, d.payload, first*markerPayload-middleDelay)
		bits := d.viterbi.decode(d.unwoven, d.unwoven[1:], len(d.unwoven)/2, false)
		yield(Run{bits, func(bit int) int { return places[first+2*bit/markerPayload] + 2*bit%markerPayload }})
	}
}

// unweave fills out from the payload's value start on. It goes branch by branch, since all would share one set of the cache.
func unweave(out, payload []byte, start int) {
	const piece = 256 * branchCount
	for at := 0; at < len(out); at += piece {
		for branch := range branchCount {
			for i, end := at+branch, min(at+piece, len(out)); i < end; i += branchCount {
				out[i] = 0
				if from := start + i + branch*branchDelay; from >= 0 && from < len(payload) {
					out[i] = payload[from]
				}
			}
		}
	}
}
