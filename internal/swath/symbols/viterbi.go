package symbols

import (
	"math/bits"
	"slices"
)

// The code has rate 1/2 and constraint length 7. A state is the last six bits, with the newest lowest.
const (
	firstPolynomial, secondPolynomial = 0x4F, 0x6D
	states                            = 64
	// depth is the steps after which all paths have merged, and stride those between two tracings.
	depth, stride = 128, 3968
)

// costs holds each state's. They wrap around, which is harmless since no two are ever 2^15 apart.
type costs [states]int16

// branches holds the two coded bits that lead from state j to state 2j, and then their complements.
// Both polynomials have their end bits set, so the other three branches of a butterfly are one or the other.
type branches [2][states / 2][2]uint8

func branchesOf(opposed bool) (b branches) {
	for j := range states / 2 {
		first, second := uint8(bits.OnesCount(uint(2*j&firstPolynomial))&1), uint8(bits.OnesCount(uint(2*j&secondPolynomial))&1)
		if opposed {
			second ^= 1
		}
		b[0][j], b[1][j] = [2]uint8{first, second}, [2]uint8{first ^ 1, second ^ 1}
	}
	return b
}

// viterbi finds the likeliest bits, from all eight bits of each value. The zero value is ready.
type viterbi struct {
	// choices has for each step a bit for each state, set where its best path comes from the upper half of the states.
	choices [depth + stride]uint64
	bits    []byte
}

// decode reads every other value of first and of second, where a negative one is a 1. It returns whole bytes.
func (v *viterbi) decode(first, second []byte, pairs int, opposed bool) []byte {
	pairs &^= 7
	v.bits = slices.Grow(v.bits[:0], pairs/8)[:pairs/8]
	table := branchesOf(opposed)
	var c costs
	for done, held := 0, 0; done < pairs; held = depth {
		n := min(len(v.choices)-held, pairs-done)
		end := 2*(done+n) - 1
		advance(&c, &table, first[2*done:end], second[2*done:end], v.choices[held:held+n])
		trace(v.bits[(done-held)/8:], v.choices[:held+n], c.least())
		done += n
		copy(v.choices[:], v.choices[stride:])
	}
	return v.bits
}

func (c *costs) least() (state uint64) {
	for s := range c {
		if c[s]-c[state] < 0 {
			state = uint64(s)
		}
	}
	return state
}

// trace follows the choices back from a state, and writes a bit for each.
func trace(out []byte, choices []uint64, state uint64) {
	for i := len(choices)/8 - 1; i >= 0; i-- {
		c, newest := (*[8]uint64)(choices[8*i:]), state
		back := func(step int) { state = state>>1 | c[step]>>(state&63)&1<<5 }
		back(7)
		back(6)
		out[i] = byte(state<<2 | newest&3)
		back(5)
		back(4)
		back(3)
		back(2)
		back(1)
		back(0)
	}
}

// advancePortable takes a step for each choice. A branch costs the sum of the values that it takes for ones.
func advancePortable(c *costs, table *branches, first, second []byte, choices []uint64) {
	var kinds [states / 2]uint8
	for j, pair := range table[0] {
		kinds[j] = pair[0] | pair[1]<<1
	}
	for i := range choices {
		a, b := int16(int8(first[2*i])), int16(int8(second[2*i]))
		sums, old, choice := [4]int16{0, a, b, a + b}, *c, uint64(0)
		for j, kind := range kinds {
			same, other := sums[kind&3], sums[^kind&3]
			toEven, toOdd := old[j]+same, old[j]+other
			evenGain, oddGain := old[j+states/2]+other-toEven, old[j+states/2]+same-toOdd
			c[2*j], c[2*j+1] = toEven+min(evenGain, 0), toOdd+min(oddGain, 0)
			choice |= uint64(uint16(evenGain)>>15|uint16(oddGain)>>15<<1) << (2 * j)
		}
		choices[i] = choice
	}
}
