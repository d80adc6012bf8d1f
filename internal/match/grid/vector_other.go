//go:build !amd64 || purego

package grid

func (Grid) hashVector([]uint32, []float64, []float64) int { return 0 }

func (Grid) cornersVector(*corners, []float64, []float64) int { return 0 }

func sieveVector([]uint32, []uint32, int) int { return 0 }

func prefetch([]uint32, int, []uint32) {}
