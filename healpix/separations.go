package healpix

// pairChunk has what the separations of some pairs follow from.
type pairChunk struct{ deltaRA, deltaDec, sumDec [128]float64 }

// Separations sets each dst[i] to the Separation of row rows[i] of p and row otherRows[i] of other.
// It is several times faster than that where the pairs are close.
func (p Points) Separations(dst []Angle, rows []int32, other Points, otherRows []int32) {
	var pairs pairChunk
	for len(rows) > 0 {
		n := min(len(rows), len(pairs.sumDec))
		for i, row := range rows[:n] {
			a, b := p.At(int(row)), other.At(int(otherRows[i]))
			pairs.deltaRA[i], pairs.deltaDec[i], pairs.sumDec[i] = a.RA-b.RA, a.Dec-b.Dec, a.Dec+b.Dec
		}
		done := tinySeparationsVector(dst[:n], &pairs)
		for i, sep := range dst[:n] {
			if sep != sep || i >= done {
				dst[i] = Separation(p.At(int(rows[i])), other.At(int(otherRows[i])))
			}
		}
		dst, rows, otherRows = dst[n:], rows[n:], otherRows[n:]
	}
}
