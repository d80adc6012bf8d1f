//go:build !linux

package budget

// Large returns n zero bytes.
func Large(n int) []byte { return make([]byte, n) }
