//go:build !linux

package slab

// Large returns n zero bytes.
func Large(n int) []byte { return make([]byte, n) }
