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

// The 32 bytes from lastBytes[n] are a mask of the last n.
var lastBytes = [64]byte(append(make([]byte, 32), bytes.Repeat([]byte{0xff}, 32)...))

//go:noescape
func scanDecimalsAVX2(dst []decimal, text []byte, spans []Span, masks *[64]byte)
