package healpix

// Neighbours appends to dst the cells that share an edge or a corner with c,
// clockwise from the south-west. There are eight, less one for each corner of c
// where only three faces meet.
func (c Cell) Neighbours(dst []Cell) []Cell {
	at := c.square()
	for _, step := range [8][2]int64{{-1, 0}, {-1, 1}, {0, 1}, {1, 1}, {1, 0}, {1, -1}, {0, -1}, {-1, -1}} {
		if next, ok := (square{at.face, at.x + step[0], at.y + step[1]}).ontoFace(c.Order); ok {
			dst = append(dst, Cell{c.Order, next.index(c.Order)})
		}
	}
	return dst
}

// ontoFace moves a square that lies one step off its face onto the face that is
// there. It reports false past a corner where three faces meet.
func (s square) ontoFace(order int) (square, bool) {
	last := int64(1)<<order - 1
	dx, dy := s.x>>order, s.y>>order // -1, 0 or 1 faces
	x, y := s.x&last, s.y&last
	row, column := s.face/4, s.face%4
	north, east := dx+dy, dx-dy

	// Faces of one cap meet at right angles, round the pole.
	if (row == northernRow && north > 0) || (row == southernRow && north < 0) {
		if east == 0 {
			return square{4*row + (column+2)&3, last - x, last - y}, true
		}
		if dx != 0 {
			x, y = y, last-x
		} else {
			x, y = last-y, x
		}
		return square{4*row + (column+east)&3, x, y}, true
	}

	// Elsewhere the faces lie flat, like tiles: each row is half a face east of the next.
	toRow := row - north
	if toRow < northernRow || toRow > southernRow || (row != equatorialRow && north == 0 && east != 0) {
		return square{}, false
	}
	halves := 2*column + east
	if row != equatorialRow {
		halves++
	}
	return square{4*toRow + (halves>>1)&3, x, y}, true
}
