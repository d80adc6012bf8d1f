package meteor

import "sync"

// The CCSDS (255,223) code in the ordinary basis: the field is built on 0x187,
// and the generator's roots are beta^112 to beta^143, where beta is 2^11.
const (
	codeLength   = 255
	parityLength = 32
	firstRoot    = 112
	interleaving = 4
)

type reedSolomon struct {
	power [2 * codeLength]byte // of beta
	log   [256]int
	// feedback is each byte times the generator, which lets division go 32 symbols at a time.
	feedback [256][4]uint64
}

var theCode = sync.OnceValue(func() *reedSolomon {
	c := new(reedSolomon)
	for i, x := 0, 1; i < codeLength; i++ {
		c.power[i], c.power[i+codeLength], c.log[x] = byte(x), byte(x), i
		for range 11 {
			x = x<<1 ^ x>>7*0x187
		}
	}
	generator := [parityLength + 1]byte{1} // highest power first
	for k := range parityLength {
		for i := k + 1; i > 0; i-- {
			generator[i] ^= c.times(generator[i-1], c.power[firstRoot+k])
		}
	}
	for b := range c.feedback {
		for i, g := range generator[1:] {
			c.feedback[b][i/8] |= uint64(c.times(byte(b), g)) << (8 * (i % 8))
		}
	}
	return c
})

func (c *reedSolomon) times(a, b byte) byte {
	if a == 0 || b == 0 {
		return 0
	}
	return c.power[c.log[a]+c.log[b]]
}

func (c *reedSolomon) inverse(a byte) byte { return c.power[codeLength-c.log[a]] }

// value evaluates a polynomial, lowest power first, at beta^exponent.
func (c *reedSolomon) value(polynomial []byte, exponent int) (sum byte) {
	for i := len(polynomial) - 1; i >= 0; i-- {
		sum = c.times(sum, c.power[exponent]) ^ polynomial[i]
	}
	return sum
}

// correct repairs the four interleaved codewords of a frame, and returns how many bytes were wrong.
func (c *reedSolomon) correct(block *[interleaving * codeLength]byte) (wrong int, ok bool) {
	for word := range interleaving {
		var r0, r1, r2, r3 uint64 // the remainder by the generator, highest power in the lowest byte
		for i := word; i < len(block); i += interleaving {
			f := &c.feedback[byte(r0)]
			r0, r1, r2, r3 = (r0>>8|r1<<56)^f[0], (r1>>8|r2<<56)^f[1], (r2>>8|r3<<56)^f[2], (r3>>8|uint64(block[i])<<56)^f[3]
		}
		if r0|r1|r2|r3 == 0 {
			continue
		}
		var remainder, syndromes [parityLength]byte
		for i := range remainder {
			remainder[parityLength-1-i] = byte([4]uint64{r0, r1, r2, r3}[i/8] >> (8 * (i % 8)))
		}
		for k := range syndromes {
			syndromes[k] = c.value(remainder[:], firstRoot+k)
		}
		n, ok := c.repair(block[word:], &syndromes)
		if !ok {
			return 0, false
		}
		wrong += n
	}
	return wrong, true
}

// locator returns the polynomial whose roots mark the errors, by Berlekamp and Massey's method.
func (c *reedSolomon) locator(syndromes *[parityLength]byte) []byte {
	current, previous := [parityLength + 1]byte{1}, [parityLength + 1]byte{1}
	degree, shift, previousMiss := 0, 1, byte(1)
	for n, miss := range syndromes {
		for i := 1; i <= degree; i++ {
			miss ^= c.times(current[i], syndromes[n-i])
		}
		if miss != 0 {
			before, scale := current, c.times(miss, c.inverse(previousMiss))
			for i := shift; i < len(current); i++ {
				current[i] ^= c.times(scale, previous[i-shift])
			}
			if 2*degree <= n {
				degree, shift, previous, previousMiss = n+1-degree, 0, before, miss
			}
		}
		shift++
	}
	return current[:degree+1]
}

// repair finds the locator's roots by trial, and the errors' values by Forney's formula.
func (c *reedSolomon) repair(word []byte, syndromes *[parityLength]byte) (wrong int, ok bool) {
	locator := c.locator(syndromes)
	wrong = len(locator) - 1
	var roots []int
	for exponent := range codeLength {
		if c.value(locator, exponent) == 0 {
			roots = append(roots, exponent)
		}
	}
	if wrong > parityLength/2 || len(roots) != wrong {
		return 0, false
	}
	evaluator, derivative := make([]byte, wrong), make([]byte, wrong)
	for i := range wrong {
		for j := range i + 1 {
			evaluator[i] ^= c.times(locator[j], syndromes[i-j])
		}
		if i%2 == 0 {
			derivative[i] = locator[i+1]
		}
	}
	for _, root := range roots {
		quotient := c.times(c.value(evaluator, root), c.inverse(c.value(derivative, root)))
		word[(root+codeLength-1)%codeLength*interleaving] ^= c.times(quotient, c.power[root*(firstRoot-1)%codeLength])
	}
	return wrong, true
}
