package bayes_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/match/bayes"
)

const squareDegree = 3600 * 3600 // in square arcseconds

// scatter adds points to a square of one degree on the equator.
func scatter(r *rand.Rand, points healpix.Points, west float64, n int) healpix.Points {
	for range n {
		points.RA, points.Dec = append(points.RA, west+r.Float64()), append(points.Dec, r.Float64()-0.5)
	}
	return points
}

func TestSampleRateIsAPowerOfTwo(t *testing.T) {
	for rows, want := range map[int64]float64{0: 1, 1000: 1, 1<<19 - 1: 1, 1 << 19: 0.5, 3 << 20: 0.125, 1 << 30: 1. / 4096} {
		if got := bayes.SampleRate(rows); got != want {
			t.Errorf("%d rows are sampled at %v, want %v", rows, got, want)
		}
	}
}

func TestASampleDependsOnlyOnPositions(t *testing.T) {
	points := scatter(rand.New(rand.NewPCG(1, 1)), healpix.Points{RA: []float64{math.NaN()}, Dec: []float64{math.NaN()}}, 10, 40_000)
	if all := bayes.Sample(nil, points, 1); len(all) != 40_000 {
		t.Errorf("a full sample has %d of the 40,000 positions", len(all))
	}
	whole := bayes.Sample(nil, points, 0.25)
	parts := bayes.Sample(bayes.Sample(nil, points.Slice(777, points.Len()), 0.25), points.Slice(0, 777), 0.25)
	slices.Sort(whole)
	slices.Sort(parts)
	if !slices.Equal(whole, parts) || math.Abs(float64(len(whole))-10_000) > 350 { // four standard deviations
		t.Errorf("a quarter is %d points, and %d when taken in parts", len(whole), len(parts))
	}
}

func TestDensityFollowsTheCatalogue(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	points := scatter(r, scatter(r, healpix.Points{}, 10, 20_000), 359.5, 80_000)
	for _, rate := range []float64{1, 0.25} {
		d := bayes.NewDensity(bayes.Sample(nil, points, rate), rate)
		for west, rows := range map[float64]float64{10: 20_000, 359.5: 80_000, 5: 0, 100: 0, 270: 0} {
			probes, mean, covered := scatter(r, healpix.Points{}, west, 1000), 0.0, 0
			for i := range probes.Len() {
				density, in := d.At(probes.At(i))
				mean += density * squareDegree / 1000
				if in {
					covered++
				}
				if !(density > 0) || math.IsInf(density, 0) {
					t.Fatalf("the density at %v is %v", probes.At(i), density)
				}
			}
			if rows == 0 && covered > 0 || rows > 0 && (covered < 970 || math.Abs(mean/rows-1) > 0.07) {
				t.Errorf("rate %v, RA %v: %.0f rows a square degree, want %v; %d of 1000 places are covered", rate, west, mean, rows, covered)
			}
		}
	}
}

func TestRowsAtOnePlaceAreSpreadOverTheSky(t *testing.T) {
	const sky = 41252.96 * squareDegree
	for rows, want := range map[int]float64{0: 1, 1: 1, 50: 50} {
		density, covered := bayes.NewDensity(make([]healpix.FineCell, rows), 1).At(healpix.Point{RA: 200, Dec: -40})
		if !covered || math.Abs(density*sky/want-1) > 1e-6 {
			t.Errorf("%d rows give %v on the whole sky", rows, density*sky)
		}
	}
}

func TestAnyIsBayesRule(t *testing.T) {
	for _, c := range []struct{ sum, completeness, want float64 }{
		{1, 0.3, 0.3}, {9, 0.5, 0.9}, {4, 0.2, 0.5}, {0, 0.5, 0}, {0, 1, 0}, {1e-9, 1, 1}, {bayes.Ratio(1, 0), 0.5, 1}, {bayes.Ratio(6, 2), 0.5, 0.75},
	} {
		if got := bayes.Any(c.sum, c.completeness, 0); !(math.Abs(got-c.want) < 1e-6) {
			t.Errorf("%+v gives %v", c, got)
		}
	}
}
