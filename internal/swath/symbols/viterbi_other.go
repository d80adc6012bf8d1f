//go:build !amd64 || purego

package symbols

func advance(c *costs, table *branches, first, second []byte, choices []uint64) {
	advancePortable(c, table, first, second, choices)
}
