package grid

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/skybeam-project/skybeam/healpix"
)

// One point at a time takes the portable code, and many the vector code.
func TestVectorCodeEqualsPortable(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		reach := 180 * math.Pow(10, -10*random.Float64())
		g := New(healpix.Angle(reach), float64(2+random.IntN(15)))
		near := func(edges ...float64) float64 {
			return edges[random.IntN(len(edges))] + float64(random.IntN(2))*random.NormFloat64()*5*reach
		}
		var points healpix.Points
		for range 1001 {
			points.RA = append(points.RA, near(0, 360, -1e-300, 720, math.NaN(), random.Float64()*1080-360, random.Float64()*360))
			points.Dec = append(points.Dec, min(max(near(90, -90, math.NaN(), random.Float64()*180-90, float64(random.Int64N(g.zones))/g.perDegree-90), -90), 90))
		}
		hashes := g.Hash(nil, points)
		var want []Mark
		for row := range points.Len() {
			one := points.Slice(row, row+1)
			if !points.At(row).IsNaN() && g.Hash(nil, one)[0] != hashes[row] {
				t.Fatalf("%+v hashes %v in two ways", g, one)
			}
			for _, m := range g.Cover(nil, one) {
				want = append(want, Mark{m.Hash, int32(row)})
			}
		}
		if !slices.Equal(g.Cover(nil, points), want) {
			t.Fatalf("%+v covers in two ways", g)
		}
	}
}

func TestAFilterPassesTheSameHashesAloneAndInBulk(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	filter, hashes := make(bloom, 1024), make([]uint32, 9001)
	for i := range hashes {
		hashes[i] = random.Uint32()
	}
	const added = 3000
	filter.add(hashes[:added])
	all := slices.Clone(hashes)
	filter.sieve(all)
	for i := range hashes {
		filter.sieve(hashes[i : i+1])
	}
	passed := Zeros(nil, all)
	if !slices.Equal(all, hashes) || passed[added-1] != added-1 || len(passed) > added+500 {
		t.Errorf("%d hashes pass, or not the same ones in both ways", len(passed))
	}
}
