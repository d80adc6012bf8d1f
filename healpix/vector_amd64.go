//go:build !purego

package healpix

import (
	"math"

	"golang.org/x/sys/cpu"
)

// The vector functions do the points up to a multiple of four, and return how many those are.

func fineCellsVector(dst []FineCell, ra, dec []float64) int {
	if !cpu.X86.HasAVX2 {
		return 0
	}
	n := len(dst) &^ 3
	fineCellsAVX2(dst[:n], ra[:n], dec[:n], &vectorConstants)
	return n
}

func tinySeparationsVector(dst []Angle, pairs *pairChunk) int {
	if !cpu.X86.HasAVX2 {
		return 0
	}
	n := len(dst) &^ 3
	tinySeparationsAVX2(dst[:n], pairs, &vectorConstants)
	return n
}

type constants struct {
	turn, quarter, capDec, radians, half, one, three, threeQuarters, side, lastFineCell, capWidth float64

	sine                                         [10]float64
	tinySine, tinyArcsine                        [2]float64
	halfTurn, halfRadians, tinyAngle, twoRadians float64
	// Adding toInteger to a whole number leaves it in the low bits.
	toInteger                                   float64
	magnitude, withinFace, column, row, missing uint64
	spread                                      [5]uint64
}

var vectorConstants = constants{
	360, 90, capDec, math.Pi / 180, 0.5, 1, 3, 0.75, fineCellSide, fineCellSide - 1, fineCellSide * sqrt6,
	[...]float64{sin3, sin5, sin7, sin9, sin11, sin13, sin15, sin17, sin19, sin21},
	[...]float64{sin3, sin5}, [...]float64{asin3, asin5},
	180, halfRadians, tinyAngle, float64(2 * Radian),
	1 << 52, math.MaxInt64, fineCellSide - 1, 3, 4, uint64(FineCells),
	[...]uint64{0x0000ffff0000ffff, 0x00ff00ff00ff00ff, 0x0f0f0f0f0f0f0f0f, 0x3333333333333333, 0x5555555555555555},
}

//go:noescape
func fineCellsAVX2(dst []FineCell, ra, dec []float64, c *constants)

//go:noescape
func tinySeparationsAVX2(dst []Angle, pairs *pairChunk, c *constants)
