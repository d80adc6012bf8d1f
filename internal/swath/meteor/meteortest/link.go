package meteortest

import (
	"math"
	"math/bits"
	"math/rand/v2"
)

// Link is LRPT's radio link, from the sender's coder to a demodulator's soft symbols.
type Link struct {
	// Decibels is the energy of a bit over the density of the noise. 0 is no noise.
	Decibels float64
	Seed     uint64
	// Differential is NRZ-M, and Interleaved the mode of 80,000 symbols a second.
	Differential, Interleaved bool
	// Turns is the quarter turns by which the demodulator's phase is off. Mirrored swaps I and Q.
	Turns    int
	Mirrored bool
	// Lag is the symbols, from -1 to 1, by which Q trails I, as it may with offset QPSK.
	Lag int
}

// Send returns the values for some bytes, which should have been randomised.
func (l Link) Send(data []byte) []byte {
	coded, register := make([]int8, 0, 16*len(data)), uint(0)
	for n := range 8 * len(data) {
		bit := uint(data[n/8] >> (7 - n%8) & 1)
		if l.Differential {
			bit ^= register & 1
		}
		register = register<<1 | bit
		coded = append(coded, int8(1-bits.OnesCount(register&0x4F)%2*2), int8(1-bits.OnesCount(register&0x6D)%2*2))
	}
	random := rand.New(rand.NewPCG(l.Seed, 2))
	if l.Interleaved {
		coded = interleave(coded, random)
	}
	sigma := 0.0
	if l.Decibels != 0 {
		sigma = math.Pow(10, -l.Decibels/20)
	}
	values := make([]byte, len(coded))
	for n := 0; n < len(coded); n += 2 {
		i, q := coded[n], coded[(n+1-2*l.Lag+len(coded))%len(coded)]
		for range l.Turns {
			i, q = -q, i
		}
		if l.Mirrored {
			i, q = q, i
		}
		for k, level := range [2]int8{i, q} {
			values[n+k] = byte(int8(min(max(math.Round(40*(float64(level)+sigma*random.NormFloat64())), -128), 127)))
		}
	}
	return values
}

// interleave sends value n (n mod 36) x 73728 places late, among random ones, with a marker before every 72.
func interleave(coded []int8, random *rand.Rand) (sent []int8) {
	late := make([]int8, (len(coded)+35*73728+71)/72*72)
	for n := range late {
		late[n] = int8(1 - 2*random.IntN(2))
	}
	for n, value := range coded {
		late[n+n%36*73728] = value
	}
	for ; len(late) > 0; late = late[72:] {
		sent = append(append(sent, 1, 1, -1, 1, 1, -1, -1, -1), late[:72]...)
	}
	return sent
}
