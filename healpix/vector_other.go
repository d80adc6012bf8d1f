//go:build !amd64 || purego

package healpix

func fineCellsVector([]FineCell, []float64, []float64) int { return 0 }

func tinySeparationsVector([]Angle, *pairChunk) int { return 0 }
