package healpix

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestFineCellsIsFineCellAt(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var points Points
	add := func(ra, dec float64) { points.RA, points.Dec = append(points.RA, ra), append(points.Dec, dec) }
	for range 200_001 {
		add(random.Float64()*1440-720, random.Float64()*180-90)
		// A corner of a fine cell is where the last bit decides.
		corner := Cell{MaxOrder, random.Uint64N(uint64(FineCells))}.At(0, 0)
		add(corner.RA, corner.Dec)
	}
	for _, ra := range []float64{0, -1e-300, -5e-324, -1e-14, 45, 90, 270, math.Nextafter(360, 0), 360, 720, -360, math.NaN()} {
		for _, dec := range []float64{0, capDec, math.Nextafter(capDec, 90), math.Nextafter(90, 0), 90, math.NaN()} {
			add(ra, dec)
			add(ra, -dec)
		}
	}
	for row, got := range points.FineCells() {
		if p := points.At(row); p.IsNaN() != (got == FineCells) || !p.IsNaN() && got != FineCellAt(p) {
			t.Fatalf("%v is in fine cell %d, not %d", p, FineCellAt(p), got)
		}
	}
}
