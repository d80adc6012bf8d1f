//go:build !purego

package grid

import (
	"math"

	"golang.org/x/sys/cpu"
)

// The vector functions do the points up to a multiple of four, and return how many those are.

func (g Grid) hashVector(dst []uint32, ra, dec []float64) int {
	if !cpu.X86.HasAVX2 {
		return 0
	}
	n, c := len(dst)&^3, g.constants()
	hashAVX2(dst[:n], ra[:n], dec[:n], &c)
	return n
}

func (g Grid) cornersVector(dst *corners, ra, dec []float64) int {
	if !cpu.X86.HasAVX2 {
		return 0
	}
	n, c := min(len(ra), chunkRows)&^3, g.constants()
	cornersAVX2(dst, ra[:n], dec[:n], &c)
	return n
}

// sieveVector does the hashes up to a multiple of eight.
func sieveVector(hashes, words []uint32, shift int) int {
	if !cpu.X86.HasAVX2 {
		return 0
	}
	n := len(hashes) &^ 7
	sieveAVX2(hashes[:n], words, shift)
	return n
}

type constants struct {
	turn, quarter, perDegree, perRA, reach, radians, sixth, stretched, widest float64
	magnitude                                                                 uint64
	zones, lastZone, one, zoneFactor, columnFactor, mixFactor                 uint32
}

func (g Grid) constants() constants {
	return constants{
		360, 90, g.perDegree, columnsPerDegree, g.reach, math.Pi / 180, 1. / 6, asinStretch * g.reach, widest,
		math.MaxInt64, uint32(g.zones), uint32(g.zones - 1), 1, zoneFactor, columnFactor, mixFactor,
	}
}

//go:noescape
func hashAVX2(dst []uint32, ra, dec []float64, c *constants)

//go:noescape
func cornersAVX2(dst *corners, ra, dec []float64, c *constants)

//go:noescape
func sieveAVX2(hashes, words []uint32, shift int)

// prefetch starts to load words[hash>>shift] for each hash. Unlike a read, it waits for none of them.
//
//go:noescape
func prefetch(words []uint32, shift int, hashes []uint32)
