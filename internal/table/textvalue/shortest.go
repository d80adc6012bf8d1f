package textvalue

import (
	"math/bits"
	"slices"
)

// Writing numbers is most of the work of writing text, and strconv, which takes every float and every format, is much slower.

var powersOfFive = func() (powers [21]uint64) {
	powers[0] = 1
	for i := 1; i < len(powers); i++ {
		powers[i] = 5 * powers[i-1]
	}
	return powers
}()

// appendShortest appends the shortest decimal that reads back as a float, and of those the nearest, with at least one digit
// on each side of its point. The float is given as its bits, of which so many hold its fraction and so many its exponent.
// It declines a power of two, a float below 2^-13, and one whose last place is more than 2^-4.
func appendShortest(dst []byte, float uint64, fractionBits, exponentBits int) (_ []byte, ok bool) {
	fraction := float & (1<<fractionBits - 1)
	exponent := int(float>>fractionBits&(1<<exponentBits-1)) - (1<<(exponentBits-1) - 1) - fractionBits
	if fraction == 0 || exponent+fractionBits < -13 || exponent > -4 {
		return dst, false
	}
	if float>>(fractionBits+exponentBits) != 0 {
		dst = append(dst, '-')
	}
	decimals := -(exponent * 1262611 >> 22) // of which the last is the greatest that is no larger than the float's last place
	return appendDigits(dst, shortest(fraction|1<<fractionBits, powersOfFive[decimals], uint(-exponent-decimals)), decimals), true
}

// shortest returns the integer with the fewest significant digits within half of factor/2^shift of whole*factor/2^shift.
// That interval is from 1 to 10 wide, so it holds an integer and at most one multiple of ten (Giulietti's Schubfach).
func shortest(whole, factor uint64, shift uint) uint64 {
	// In quarters, with the last bit set if anything was cut off, comparisons with multiples of two are exact.
	quarters := func(n uint64) uint64 {
		high, low := bits.Mul64(n, factor)
		return high<<((64-shift)&63) | low>>(shift&63) | min(low<<((64-shift)&63), 1)
	}
	open := whole & 1 // a tie reads back as the even float
	least, middle, most := quarters(4*whole-2)+open, quarters(4*whole), quarters(4*whole+2)-open
	if ten := most / 40; 40*ten >= least {
		return 10 * ten
	}
	// The interval reaches half or more to each side, so it holds the nearest integer.
	return (middle + 1 + middle>>2&1) >> 2
}

// appendDigits appends n with so many of its digits, from 1 to 20, after a point, less the zeros that would end them.
func appendDigits(dst []byte, n uint64, decimals int) []byte {
	var digits [2 * digitsWritten]byte
	first, end := writeDigits(&digits, n)
	point := digitsWritten - decimals
	first, end = min(first, point-1), max(end, point+1)
	// Copies of one size take no call and no branch.
	out := slices.Grow(dst, 2*digitsWritten)[:len(dst)+2*digitsWritten]
	*(*[digitsWritten]byte)(out[len(dst):]) = [digitsWritten]byte(digits[first:])
	at := len(dst) + point - first
	out[at] = '.'
	*(*[digitsWritten]byte)(out[at+1:]) = [digitsWritten]byte(digits[point:])
	return out[:at+1+end-point]
}

// appendWhole is strconv.AppendUint in base 10.
func appendWhole(dst []byte, n uint64) []byte {
	var digits [2 * digitsWritten]byte
	first, _ := writeDigits(&digits, n)
	first = min(first, digitsWritten-1)
	out := slices.Grow(dst, digitsWritten)[:len(dst)+digitsWritten]
	*(*[digitsWritten]byte)(out[len(dst):]) = [digitsWritten]byte(digits[first:])
	return out[:len(out)-first]
}

const digitsWritten = 24

// writeDigits writes n with leading zeros, and returns the range of the digits from the first to the last that is not 0.
func writeDigits(digits *[2 * digitsWritten]byte, n uint64) (first, end int) {
	const zeros = 0x3030303030303030
	high, middle, low := eightDigits(n/1e16), eightDigits(n/1e8%1e8), eightDigits(n%1e8)
	little.PutUint64(digits[0:], high+zeros)
	little.PutUint64(digits[8:], middle+zeros)
	little.PutUint64(digits[16:], low+zeros)
	first, end = bits.TrailingZeros64(high)/8, digitsWritten-bits.LeadingZeros64(low)/8
	if high == 0 {
		first += bits.TrailingZeros64(middle) / 8
		if middle == 0 {
			first += bits.TrailingZeros64(low) / 8
		}
	}
	if low == 0 {
		end -= bits.LeadingZeros64(middle) / 8
		if middle == 0 {
			end -= bits.LeadingZeros64(high) / 8
		}
	}
	return first, end
}

// eightDigits returns those of a number below 1e8, one in each byte, with the first in the lowest.
// It divides the halves of a word by 100 at once, and then its quarters by 10.
func eightDigits(n uint64) uint64 {
	fours := n/1e4 | n%1e4<<32
	hundreds := fours * 10486 >> 20 & 0x0000007f0000007f
	twos := hundreds | (fours-100*hundreds)<<16
	tens := twos * 103 >> 10 & 0x000f000f000f000f
	return tens | (twos-10*tens)<<8
}
