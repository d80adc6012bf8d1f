package healpix

import "math"

// MaxOrder is the finest order, whose cells are about 0.4 mas across.
const MaxOrder = 29

// Cell is one of the 12 x 4^Order cells of an order, in the nested scheme.
type Cell struct {
	Order int
	Index uint64
}

// FineCell is the nested index of a cell of MaxOrder. The fine cells of any cell are consecutive.
type FineCell uint64

// FineCells is the number of fine cells on the sphere.
const FineCells FineCell = 12 << (2 * MaxOrder)

// CellAt returns the cell of the given order, 0 to MaxOrder, that holds p.
func CellAt(p Point, order int) Cell { return FineCellAt(p).Cell(order) }

// FineCellAt returns the fine cell that holds p.
func FineCellAt(p Point) FineCell { return FineCell(project(p).index(MaxOrder)) }

// Cell returns the cell of the given order that holds l.
func (l FineCell) Cell(order int) Cell { return Cell{order, uint64(l) >> (2 * (MaxOrder - order))} }

// Range returns c's first fine cell, and the fine cell after its last.
func (c Cell) Range() (first, end FineCell) {
	shift := 2 * (MaxOrder - c.Order)
	return FineCell(c.Index << shift), FineCell((c.Index + 1) << shift)
}

// At returns the point at (u, v) within c, where each runs from 0 to 1: (0, 0)
// is the southern corner, (1, 0) the eastern, and (0.5, 0.5) the centre.
func (c Cell) At(u, v float64) Point {
	at, side := c.square(), float64(int64(1)<<c.Order)
	x, y := (float64(at.x)+u)/side, (float64(at.y)+v)/side
	row, column := at.face/4, float64(at.face%4)
	if row != equatorialRow {
		column += 0.5
	}
	// height runs from -2 at the south pole to 2 at the north; the caps start at ±1.
	height, width := x+y-float64(row), 1.0
	dec := math.Asin(height * 2 / 3)
	if math.Abs(height) > 1 {
		width = 2 - math.Abs(height)
		dec = math.Copysign(math.Pi/2-2*math.Asin(width/sqrt6), height)
	}
	if width > 0 {
		column += (x - y) / (2 * width)
	}
	return Point{WrapRA(90 * column), dec * Radian.Degrees()}
}

// A square is a cell as coordinates on one of the twelve faces. Faces 0-3
// surround the north pole, 4-7 the equator, and 8-11 the south pole. On each,
// x runs to the north-east and y to the north-west.
type square struct{ face, x, y int64 }

const (
	northernRow = iota
	equatorialRow
	southernRow
)

const (
	fineCellSide = 1 << MaxOrder
	sqrt6        = 2.449489742783178
	// capDec is asin(2/3) in degrees, where the polar caps begin.
	capDec = 41.810314895778596
)

// project returns the fine cell that holds p.
func project(p Point) square {
	quarters := WrapRA(p.RA) / 90
	if math.Abs(p.Dec) <= capDec {
		// Count the diagonal lines of each family between RA 0 and the point.
		rise := float64(0.75 * sinQuadrant(Angle(p.Dec).Radians()))
		rising, falling := int64(fineCellSide*(0.5+quarters-rise)), int64(fineCellSide*(0.5+quarters+rise))
		a, b := rising>>MaxOrder, falling>>MaxOrder
		face := min(a, b)&3 + 4*(equatorialRow+a-b)
		return square{face, falling & (fineCellSide - 1), ^rising & (fineCellSide - 1)}
	}
	column := min(int64(quarters), 3)
	across := quarters - float64(column)
	width := fineCellSide * sqrt6 * sinQuadrant(Angle(90-math.Abs(p.Dec)).Radians()/2)
	west, east := min(int64(across*width), fineCellSide-1), min(int64((1-across)*width), fineCellSide-1)
	if p.Dec > 0 {
		return square{column, fineCellSide - 1 - east, fineCellSide - 1 - west}
	}
	return square{4*southernRow + column, west, east}
}

func (s square) index(order int) uint64 {
	return uint64(s.face)<<(2*order) | spread(s.x) | spread(s.y)<<1
}

func (c Cell) square() square {
	within := c.Index & (1<<(2*c.Order) - 1)
	return square{int64(c.Index >> (2 * c.Order)), gather(within), gather(within >> 1)}
}

// spread moves bit i of n to bit 2i.
func spread(n int64) uint64 {
	v := uint64(n)
	v = (v | v<<16) & 0x0000ffff0000ffff
	v = (v | v<<8) & 0x00ff00ff00ff00ff
	v = (v | v<<4) & 0x0f0f0f0f0f0f0f0f
	v = (v | v<<2) & 0x3333333333333333
	return (v | v<<1) & 0x5555555555555555
}

// gather undoes spread, ignoring the odd bits.
func gather(v uint64) int64 {
	v &= 0x5555555555555555
	v = (v | v>>1) & 0x3333333333333333
	v = (v | v>>2) & 0x0f0f0f0f0f0f0f0f
	v = (v | v>>4) & 0x00ff00ff00ff00ff
	v = (v | v>>8) & 0x0000ffff0000ffff
	return int64((v | v>>16) & 0xffffffff)
}
