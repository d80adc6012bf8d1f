//go:build !amd64 || purego

package schema

func prefetch([]byte) {}
