package healpix

import "iter"

// FineCells yields each row with its fine cell, or with the constant FineCells if its point is missing.
// It is FineCellAt, several times faster.
func (p Points) FineCells() iter.Seq2[int, FineCell] {
	return func(yield func(int, FineCell) bool) {
		var buffer [256]FineCell
		for first := 0; first < len(p.RA); first += len(buffer) {
			for i, fineCell := range p.fineCellsFrom(first, buffer[:]) {
				if !yield(first+i, fineCell) {
					return
				}
			}
		}
	}
}

func (p Points) fineCellsFrom(first int, dst []FineCell) []FineCell {
	dst = dst[:min(len(dst), p.Len()-first)]
	for i := fineCellsVector(dst, p.RA[first:], p.Dec[first:]); i < len(dst); i++ {
		if point := p.At(first + i); point.IsNaN() {
			dst[i] = FineCells
		} else {
			dst[i] = FineCellAt(point)
		}
	}
	return dst
}
