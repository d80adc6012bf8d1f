package healpix

import "iter"

// Leaves yields each row with its leaf, or with the constant Leaves if it is missing.
// It is LeafAt, several times faster.
func (p Points) Leaves() iter.Seq2[int, Leaf] {
	return func(yield func(int, Leaf) bool) {
		var buffer [256]Leaf
		for first := 0; first < len(p.RA); first += len(buffer) {
			for i, leaf := range p.leavesFrom(first, buffer[:]) {
				if !yield(first+i, leaf) {
					return
				}
			}
		}
	}
}

func (p Points) leavesFrom(first int, dst []Leaf) []Leaf {
	dst = dst[:min(len(dst), p.Len()-first)]
	for i := leavesVector(dst, p.RA[first:], p.Dec[first:]); i < len(dst); i++ {
		if point := p.At(first + i); point.IsNaN() {
			dst[i] = Leaves
		} else {
			dst[i] = LeafAt(point)
		}
	}
	return dst
}
