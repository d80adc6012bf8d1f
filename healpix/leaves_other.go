//go:build !amd64 || purego

package healpix

func leavesVector([]Leaf, []float64, []float64) int { return 0 }
