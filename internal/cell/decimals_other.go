//go:build !amd64 || purego

package cell

func scanDecimals(dst []decimal, _ []byte, _ []Span) { leaveAll(dst) }
