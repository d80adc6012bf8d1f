//go:build !purego

package textvalue

import (
	"bytes"

	"golang.org/x/sys/cpu"
)

func scanDecimals(dst []decimal, text []byte, spans []Span) {
	if cpu.X86.HasAVX2 && cpu.X86.HasBMI1 {
		scanDecimalsAVX2(dst, text, spans[:len(dst)], &lastBytes)
	} else {
		leaveAll(dst)
	}
}

// divideVector does the decimals up to a multiple of four, and returns how many those are. A few of them may be left as NaN.
func divideVector(dst []float64, found []decimal) int {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return 0
	}
	n := len(found) &^ 3
	divideAVX2(dst[:n], found, &floatPowersOfTen)
	return n
}

var floatPowersOfTen = func() (floats [maxDigits + 1]float64) {
	for i, power := range powersOfTen {
		floats[i] = float64(power)
	}
	return floats
}()

// The 32 bytes from lastBytes[n] are a mask of the last n.
var lastBytes = [64]byte(append(make([]byte, 32), bytes.Repeat([]byte{0xff}, 32)...))

//go:noescape
func scanDecimalsAVX2(dst []decimal, text []byte, spans []Span, masks *[64]byte)

//go:noescape
func divideAVX2(dst []float64, found []decimal, powers *[maxDigits + 1]float64)
