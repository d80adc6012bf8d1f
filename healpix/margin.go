package healpix

import (
	"math"
	"math/bits"
)

// maxStretch bounds how fast a face coordinate changes on the sphere: along a
// path of s radians within one face, x and y (each from 0 to 1 across the face)
// change by at most maxStretch * s.
//
// Proof. It is enough to bound the gradient of x; y is its mirror image. Let φ be
// the longitude and δ the latitude, in radians.
//
// Between the caps, x = 2φ/π + (3/4) sin δ + constant, so
//
//	|∇x|² = (2 / (π cos δ))² + (3/4 cos δ)².
//
// This is convex in cos²δ, which runs from 5/9 to 1, so its greatest value is at
// an end: 1.043 or 0.968.
//
// In a cap, with θ the distance from the pole and t = 2φ/π in 0..1 across the
// face, x is t √6 sin(θ/2) up to a reflection. With c = cos(θ/2),
//
//	|∇x|² = (3/2) t² c² + 6 / (π² c²) <= (3/2) c² + 6 / (π² c²).
//
// This is convex in c², which runs from 5/6 to 1: 1.980 or 2.108 at the ends.
// Hence |∇x| <= √2.108 < 1.452 everywhere.
const maxStretch = 1.452

// roundingFineCells covers the rounding in placing two points and in their separation.
const roundingFineCells = 2

// Margin finds the cells that hold everything within some reach of a point.
type Margin struct {
	fineCells int64    // the reach, in widths of a fine cell, at the greatest stretch
	step      FineCell // the same, spread as a fine cell's x is
}

// NewMargin returns the Margin for a reach of 0 or more.
func NewMargin(reach Angle) Margin {
	fineCells := int64(math.Ceil(reach.Radians()*maxStretch*fineCellSide)) + roundingFineCells
	return Margin{fineCells, FineCell(spread(min(fineCells, fineCellSide)))}
}

// Order returns the finest order whose cells are at least as wide as the
// margin. It is negative if a whole face is too narrow.
func (m Margin) Order() int { return MaxOrder - bits.Len64(uint64(m.fineCells-1)) }

// Bounds returns a range of fine cells that holds every point within reach of any
// point of a fine cell; the whole sphere if the reach may cross a face's edge. Most
// points lie far from any border that matters, and this cheap test shows it.
//
// By maxStretch, a path no longer than the reach stays within m.fineCells of its
// start in both coordinates for as long as it stays on the face. If that box lies
// inside the face, the path therefore never leaves the box. Nested numbers rise
// with each coordinate, so the box's lie between those of two of its corners.
func (m Margin) Bounds(fineCell FineCell) (first, end FineCell) {
	const xs, ys = 0x0155555555555555, 0x02aaaaaaaaaaaaaa
	x, y, face := fineCell&xs, fineCell&ys, fineCell&^(xs|ys)
	if min(x, x^xs, y>>1, (y^ys)>>1) < m.step {
		return 0, FineCells
	}
	// Carries and borrows pass through the other coordinate's bits.
	return face | (x-m.step)&xs | (y-2*m.step)&ys, (face | (x+ys+m.step)&xs | (y+xs+2*m.step)&ys) + 1
}

// Cover appends to dst cells that together hold every point within reach of any
// point of a fine cell: the cell of m.Order() around it, with that cell's neighbours.
//
// Proof. Let C be that cell and w its width in face coordinates. Define f on the
// sphere: 0 on C; on a neighbour along an edge, the coordinate distance from that
// edge divided by w; on a neighbour at a corner, the larger of the two coordinate
// distances from that corner, divided by w; and 1 elsewhere. Adjoining cells
// measure their common edge alike, also across faces, so f is continuous, with
// seven neighbours as with eight. Within each cell it changes by at most
// maxStretch / w a radian. So a path from C to a point outside the neighbours,
// where f is 1, is at least w / maxStretch long, which is more than the reach.
func (m Margin) Cover(dst []Cell, fineCell FineCell) []Cell {
	order := m.Order()
	if order < 0 {
		for face := range uint64(12) {
			dst = append(dst, Cell{0, face})
		}
		return dst
	}
	centre := fineCell.Cell(order)
	return centre.Neighbours(append(dst, centre))
}
