//go:build !amd64 || purego

package textvalue

func scanDecimals(dst []decimal, _ []byte, _ []Span) { leaveAll(dst) }

func divideVector([]float64, []decimal) int { return 0 }
