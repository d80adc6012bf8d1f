package healpix

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestSeparationsAreSeparationToTheBit(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var p, q Points
	var rows []int32
	for row := range int32(100_003) {
		scale := math.Pow(10, 3-14*random.Float64())
		ra, dec := []float64{0, 360, 360 * random.Float64()}[random.IntN(3)], []float64{90, -90, 180*random.Float64() - 90}[random.IntN(3)]
		for _, points := range []*Points{&p, &q} {
			points.RA = append(points.RA, ra+scale*random.NormFloat64()+360*float64(random.IntN(20)/19))
			points.Dec = append(points.Dec, min(max(dec+scale*random.NormFloat64(), -90), 90))
		}
		rows = append(rows, row)
	}
	random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	got := make([]Angle, len(rows))
	p.Separations(got, rows, q, rows)
	for i, row := range rows {
		if a, b := p.At(int(row)), q.At(int(row)); got[i] != Separation(a, b) {
			t.Fatalf("%v and %v are %v apart, not %v", a, b, Separation(a, b), got[i])
		}
	}
}
