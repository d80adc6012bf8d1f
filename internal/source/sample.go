package source

import (
	"math"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/schema"
)

// Sample appends the fine cells of a share, from 0 to 1, of the batch's points, which may have been moved.
func (s *Scanner) Sample(dst []healpix.FineCell, points healpix.Points, share float64) []healpix.FineCell {
	threshold := uint64(share * math.MaxUint32)
	for i := range points.Len() {
		// Multiples of the golden ratio are evenly spread, and fall in step with no pattern in the rows.
		if (s.First+uint64(i))*0x9e3779b97f4a7c15>>32 <= threshold && !points.At(i).IsNaN() {
			dst = append(dst, healpix.FineCellAt(points.At(i)))
		}
	}
	return dst
}

// Passed returns how many of the split's rows have been read or skipped, with this batch.
func (s *Scanner) Passed() int64 {
	_, row := schema.SplitOf(s.First)
	return row + s.placeOf(s.Points.Len()-1) + 1
}
