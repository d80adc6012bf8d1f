package match_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/internal/testkit/brute"
	"github.com/skybeam-project/skybeam/pipelines/match"
	"github.com/skybeam-project/skybeam/pipelines/synth"
)

// The radii give some hundreds of false pairs at least, so that their true number is not itself noise.
func TestFalseShareIsWithinAFifthOfTheTruth(t *testing.T) {
	for sky, radii := range map[string][]healpix.Angle{"uniform": {90}, "galaxy": {15}, "field": {0.5, 2}} {
		catalogs, _ := synthesise(t, synth.Job{Sky: sky, RowsA: 100_000, RowsB: 400_000})
		catalogs[0].Columns, catalogs[1].Columns = []string{"counterpart"}, []string{"id"}
		for _, radius := range radii {
			for _, find := range []match.Find{match.All, match.Best1, match.Best} {
				table, result := run(t, match.Job{Catalogs: catalogs, Radius: radius * healpix.Arcsec, Find: find})
				wrong := len(slices.DeleteFunc(slices.Clone(table.Rows), func(row []string) bool { return row[0] == row[1] }))
				truth := float64(wrong) / float64(len(table.Rows))
				t.Logf("%s, %v arcsec, %s: %.4f estimated, %.4f true (%d pairs)", sky, float64(radius), find, *result.FalseShare, truth, wrong)
				if math.Abs(*result.FalseShare/truth-1) > 0.2 || result.Hint != "" {
					t.Errorf("that is too far off, or has the hint %q", result.Hint)
				}
				if seps := slices.Sorted(slices.Values(numbers(t, table, "sep_arcsec", 0))); math.Abs(result.MedianSeparation/seps[len(seps)/2]-1) > 0.05 {
					t.Errorf("the median is given as %v, and is %v", result.MedianSeparation, seps[len(seps)/2])
				}
			}
		}
	}
}

func TestHints(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 7))
	var a, moved, away []brute.Star
	for range 3000 {
		star := brute.Star{RA: 2*r.Float64() - 1, Dec: 60 + r.Float64(), Extra: []float64{2016, 1, 1}}
		east, north := 0.2+0.3*r.NormFloat64(), 0.3*r.NormFloat64()
		a, away = append(a, star), append(away, brute.Star{RA: star.RA + 40, Dec: star.Dec})
		moved = append(moved, brute.Star{RA: star.RA + east/3600/math.Cos(star.Dec*radians), Dec: star.Dec + north/3600, Extra: []float64{51544}})
	}
	gaia := match.File(brute.Write(t, a, "ref_epoch", "pmra", "pmdec"))
	for want, b := range map[string]string{
		"B is offset from A by +0.": brute.Write(t, moved, "flux"), "not to cover the same sky": brute.Write(t, away),
		"B is from about 2000; to use them, pass --epoch2 mjd": brute.Write(t, moved, "mjd"), "": gaia.Path,
	} {
		_, result := run(t, match.Job{Catalogs: []match.Catalog{gaia, match.File(b)}, Radius: 2 * healpix.Arcsec, Report: t.TempDir() + "/r.html"})
		if !strings.Contains(result.Hint, want) || (want == "") != (result.Hint == "") {
			t.Errorf("the hint is %q, want %q", result.Hint, want)
		}
		if strings.HasPrefix(want, "B is") && math.Hypot(result.OffsetRA-0.2, result.OffsetDec) > 0.03 {
			t.Errorf("the offset is given as %v, %v", result.OffsetRA, result.OffsetDec)
		}
	}
	_, err := match.Run(t.Context(), match.Job{Catalogs: []match.Catalog{gaia}, Output: t.TempDir() + "/out.csv", Report: t.TempDir() + "/self.html"})
	testkit.Must(t, err)
}
