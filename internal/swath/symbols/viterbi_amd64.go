//go:build !purego

package symbols

import "golang.org/x/sys/cpu"

func advance(c *costs, table *branches, first, second []byte, choices []uint64) {
	if cpu.X86.HasAVX2 {
		advanceAVX2(c, table, first, second, choices)
	} else {
		advancePortable(c, table, first, second, choices)
	}
}

//go:noescape
func advanceAVX2(c *costs, table *branches, first, second []byte, choices []uint64)
