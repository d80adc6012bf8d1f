package layout_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine/layout"
)

// patchOfSky returns points that are spread evenly within so many degrees of RA and of Dec from a place on the equator.
func patchOfSky(random *rand.Rand, n int, ra, width, height float64) (points healpix.Points) {
	for range n {
		points.RA = append(points.RA, ra+width*(2*random.Float64()-1))
		points.Dec = append(points.Dec, math.Asin(math.Sin(healpix.Angle(height).Radians())*(2*random.Float64()-1))*healpix.Radian.Degrees())
	}
	return points
}

func TestCountsAreAboutAsFineAsTheyMayBe(t *testing.T) {
	points := patchOfSky(rand.New(rand.NewPCG(1, 1)), 200_000, 180, 180, 90)
	for _, most := range []int{1000, 8192, 16 << 10, 100_000} {
		counts := layout.NewCounts(most)
		counts.Add(points)
		if counts.Used > most || counts.Used < most/10 {
			t.Errorf("%d cells are counted where %d may be", counts.Used, most)
		}
	}
}

func TestAFarRowGoesToItsNearestPartnersBlockAndFewOthers(t *testing.T) {
	const blocks = 64
	random := rand.New(rand.NewPCG(2, 2))
	field, sky := patchOfSky(random, 20_000, 100, 4, 4), patchOfSky(random, 20_000, 180, 180, 90)
	counts := [2]*layout.Counts{layout.NewCounts(16 << 10), layout.NewCounts(16 << 10)}
	counts[0].Add(field)
	counts[1].Add(sky)
	var cells []healpix.FineCell
	for _, cell := range field.FineCells() {
		cells = append(cells, cell)
	}
	l := layout.New(slices.Clone(cells), blocks, healpix.Arcsec, 0, nil)
	l.Route(counts, [2]int64{0, 1}, 180, 2)
	copies := 0
	for row, cell := range sky.FineCells() {
		route := l.Routes.Of(cell)
		copies += len(route)
		if row%40 > 0 {
			continue
		}
		nearest, least := 0, healpix.Angle(360)
		for i := range field.Len() {
			if sep := healpix.Separation(field.At(i), sky.At(row)); sep < least {
				nearest, least = i, sep
			}
		}
		if !slices.Contains(route, l.BlockOf(cells[nearest])) {
			t.Fatalf("%v does not go to the block of %v", sky.At(row), field.At(nearest))
		}
	}
	if copies > sky.Len()*blocks/6 {
		t.Errorf("%d rows go to %d places", sky.Len(), copies)
	}
}
