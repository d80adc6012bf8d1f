//go:build !purego

package schema

// prefetch starts to load some memory into the processor's cache, and does not wait for it.
//
//go:noescape
func prefetch(data []byte)
