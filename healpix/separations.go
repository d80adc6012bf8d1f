package healpix

// pairChunk has what the separations of some pairs follow from.
type pairChunk struct{ deltaRA, deltaDec, sumDec [128]float64 }

// gather is a loop of few instructions, so that many of its cache misses overlap.
func (c *pairChunk) gather(ra, dec, otherRA, otherDec []float64, rows, otherRows []int32) {
	otherRows = otherRows[:len(rows)]
	for i, row := range rows {
		c.deltaRA[i] = ra[row] - otherRA[otherRows[i]]
	}
	for i, row := range rows {
		a, b := dec[row], otherDec[otherRows[i]]
		c.deltaDec[i], c.sumDec[i] = a-b, a+b
	}
}

// Separations sets each dst[i] to the Separation of row rows[i] of p and row otherRows[i] of other.
// It is several times faster than that where the pairs are close.
func (p Points) Separations(dst []Angle, rows []int32, other Points, otherRows []int32) {
	var pairs pairChunk
	for len(rows) > 0 {
		n := min(len(rows), len(pairs.sumDec))
		pairs.gather(p.RA, p.Dec, other.RA, other.Dec, rows[:n], otherRows[:n])
		done := tinySeparationsVector(dst[:n], &pairs)
		for i, sep := range dst[:n] {
			if sep != sep || i >= done {
				dst[i] = Separation(p.At(int(rows[i])), other.At(int(otherRows[i])))
			}
		}
		dst, rows, otherRows = dst[n:], rows[n:], otherRows[n:]
	}
}
