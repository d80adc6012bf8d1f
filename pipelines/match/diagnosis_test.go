package match_test

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/internal/testkit/brute"
	"github.com/skybeam-project/skybeam/pipelines/index"
	"github.com/skybeam-project/skybeam/pipelines/match"
	"github.com/skybeam-project/skybeam/pipelines/synth"
)

// The radii give some hundreds of false pairs at least, so that their true number is not itself noise.
func TestFalseShareIsNearTheTruth(t *testing.T) {
	for sky, radii := range map[string][]healpix.Angle{"uniform": {90}, "galaxy": {15}, "field": {0.5, 2}} {
		catalogs, _ := synthesise(t, synth.Job{Sky: sky, RowsA: 100_000, RowsB: 400_000})
		catalogs[0].Columns, catalogs[1].Columns = []string{"counterpart"}, []string{"id"}
		for _, radius := range radii {
			for _, find := range []match.Find{match.All, match.Best1, match.Best, ""} {
				table, result := run(t, match.Job{Catalogs: catalogs, Radius: radius * healpix.Arcsec, Find: find, Neighbours: map[match.Find]int{"": 2}[find]})
				wrong := len(slices.DeleteFunc(slices.Clone(table.Rows), func(row []string) bool { return row[0] == row[1] }))
				truth := float64(wrong) / float64(len(table.Rows))
				t.Logf("%s, %v arcsec, %s: %.4f estimated, %.4f true (%d pairs)", sky, float64(radius), find, *result.FalseShare, truth, wrong)
				if math.Abs(*result.FalseShare/truth-1) > 0.25 || (result.Hint != "" && radius > 1) {
					t.Errorf("that is too far off, or has the hint %q", result.Hint)
				}
				if seps := slices.Sorted(slices.Values(numbers(t, table, "sep_arcsec", 0))); math.Abs(result.MedianSeparation/seps[len(seps)/2]-1) > 0.05 {
					t.Errorf("the median is given as %v, and is %v", result.MedianSeparation, seps[len(seps)/2])
				}
			}
		}
	}
}

func TestClusteredSkyMissesOnlyTruePairs(t *testing.T) {
	catalogs, made := synthesise(t, synth.Job{Sky: "galaxy", RowsA: 100_000, RowsB: 400_000})
	for _, radius := range []healpix.Angle{0.02, 0.3, 0.6, 3} {
		result := summarise(t, match.Job{Catalogs: catalogs, Radius: radius * healpix.Arcsec})
		if missed := float64(made.Counterparts - result.Pairs); math.Abs(float64(*result.MissedPairs)-missed) > 0.2*missed+500 {
			t.Errorf("at %v arcsec %d pairs are said to be missed, and %v are", float64(radius), *result.MissedPairs, missed)
		}
	}
}

// sky is two catalogues with a known truth: a share of A's objects is in B, a number of times each.
type sky struct {
	rowsA, rowsB, times int
	share               float64
	width, scatter      float64 // in degrees, and in arcseconds on each axis
}

// draw returns the catalogues, and the separations of the true pairs in arcseconds.
func (s sky) draw(r *rand.Rand) (a, b []brute.Star, seps []float64) {
	somewhere := func() brute.Star {
		return brute.Star{RA: 100 + s.width*r.Float64(), Dec: s.width * (r.Float64() - 0.5)}
	}
	for range s.rowsA {
		star := somewhere()
		a = append(a, star)
		for i, seen := 0, r.Float64() < s.share; i < s.times && seen; i++ {
			east, north := s.scatter*r.NormFloat64(), s.scatter*r.NormFloat64()
			b = append(b, brute.Star{RA: star.RA + east/3600/math.Cos(star.Dec*radians), Dec: star.Dec + north/3600})
			seps = append(seps, math.Hypot(east, north))
		}
	}
	for len(b) < s.rowsB {
		b = append(b, somewhere())
	}
	return a, b, seps
}

func summarise(t *testing.T, job match.Job) match.Result {
	t.Helper()
	job.Stdout, job.Join = io.Discard, "1not2"
	result, err := match.Run(t.Context(), job)
	testkit.Must(t, err)
	return result
}

func indexed(t *testing.T, c match.Catalog) match.Catalog {
	t.Helper()
	job := index.Job{Input: c.Input, Output: t.TempDir() + "/c.hats"}
	_, err := index.Run(t.Context(), job)
	testkit.Must(t, err)
	return match.File(job.Output)
}

func TestEstimatesHoldAtAnyRadius(t *testing.T) {
	skies := []sky{
		{rowsA: 3000, rowsB: 3000, times: 1, share: 1, width: 60, scatter: 30},
		{rowsA: 500, rowsB: 300_000, times: 1, share: 0.7, width: 5, scatter: 2},
		{rowsA: 60_000, rowsB: 150_000, times: 1, share: 0.5, width: 1, scatter: 0.3},
		{rowsA: 2000, rowsB: 20_000, times: 8, share: 0.9, width: 2, scatter: 0.5},
		{rowsA: 5000, rowsB: 20_000, width: 2, scatter: 1},
		{rowsA: 3000, rowsB: 120_000, times: 1, share: 1, width: 2, scatter: 10}, // as wide as the spacing of B
	}
	for seed := range testkit.Rounds(2, len(skies)) {
		s := skies[seed]
		a, b, seps := s.draw(rand.New(rand.NewPCG(uint64(seed), 8)))
		files := []match.Catalog{match.File(brute.Write(t, a)), match.File(brute.Write(t, b))}
		stored := []match.Catalog{indexed(t, files[0]), indexed(t, files[1])}
		for i, sigmas := range []float64{0.1, 0.5, 1, 2, 5, 30} {
			job := match.Job{Catalogs: [][]match.Catalog{files, {files[1], files[0]}, stored}[(i+seed)%3], Radius: healpix.Angle(sigmas*s.scatter) * healpix.Arcsec}
			result := summarise(t, job)
			missed := float64(len(slices.DeleteFunc(slices.Clone(seps), func(sep float64) bool { return sep <= job.Radius.Arcsec() })))
			chance := float64(len(a)) * float64(len(b)) * math.Pi * math.Pow(job.Radius.Degrees()/s.width, 2)
			unseen := map[float64]float64{10: 0.15}[s.scatter] + 0.002
			if math.Abs(float64(*result.MissedPairs)-missed) > 0.25*missed+unseen*float64(len(seps)) || (unseen < 0.1 && strings.Contains(result.Hint, "outside the radius") != (missed > 0.08*float64(len(seps)))) {
				t.Errorf("%+v at %v: %d missed pairs, with the hint %q; want %v", s, job.Radius, *result.MissedPairs, result.Hint, missed)
			}
			if result.Pairs == 0 {
				continue
			}
			if want := min(chance/float64(result.Pairs), 1); math.Abs(math.Log(*result.FalseShare/want)) > math.Log(1.35) {
				t.Errorf("%+v at %v: the false share is %v, want %v", s, job.Radius, *result.FalseShare, want)
			}
			job.Report, job.Runner.Workers = t.TempDir()+"/r.html", 3
			if again := summarise(t, job); i == 2 && (*again.FalseShare != *result.FalseShare || *again.MissedPairs != *result.MissedPairs) {
				t.Errorf("%+v: with a report the estimates are %v and %v, not %v and %v", s, *again.FalseShare, *again.MissedPairs, *result.FalseShare, *result.MissedPairs)
			}
		}
	}
}

// The two catalogues are different stars of the same clusters.
func TestClustersAreNotTruePairs(t *testing.T) {
	for seed, clusters := range []int{1, 20, 2000} {
		r := rand.New(rand.NewPCG(uint64(seed), 13))
		var catalogs []match.Catalog
		for range 2 {
			var stars []brute.Star
			for range 6000 {
				cluster := r.IntN(clusters)
				stars = append(stars, brute.Star{RA: 100 + float64(cluster%50) + r.NormFloat64()/360, Dec: float64(cluster/50)/10 + r.NormFloat64()/360})
			}
			catalogs = append(catalogs, match.File(brute.Write(t, stars)))
		}
		result := summarise(t, match.Job{Catalogs: catalogs, Radius: healpix.Arcsec / 2})
		if result.MissedPairs != nil && *result.MissedPairs > 60 {
			t.Errorf("%d clusters give %d missed pairs", clusters, *result.MissedPairs)
		}
		if clusters < 100 && *result.FalseShare < 0.8 { // three stars are too few to tell a cluster by
			t.Errorf("%d clusters give a false share of %v", clusters, *result.FalseShare)
		}
	}
}

func TestErrorsWithoutSigmaAreSaidToMissPairs(t *testing.T) {
	a, b, _ := sky{rowsA: 4000, rowsB: 20_000, times: 1, share: 1, width: 3, scatter: 1}.draw(rand.New(rand.NewPCG(9, 9)))
	job := match.Job{Catalogs: []match.Catalog{match.File(brute.Write(t, a)), match.File(brute.Write(t, b))}}
	job.Catalogs[0].Error = "1arcsec"
	if result := summarise(t, job); math.Abs(float64(*result.MissedPairs)/4000-0.61) > 0.03 || !strings.Contains(result.Hint, "--sigma 3") {
		t.Errorf("%d pairs are said to be missed, with the hint %q", *result.MissedPairs, result.Hint)
	}
	job.Sigma = 4
	if result := summarise(t, job); *result.MissedPairs > 10 || result.Hint != "" {
		t.Errorf("at 4 sigma, %d pairs are said to be missed, with the hint %q", *result.MissedPairs, result.Hint)
	}
}

func TestFermiSourcesAreSaidToBeMissed(t *testing.T) {
	a, b := testkit.Shared(t, "catalogs/pairs/fermi_allsky/3fhl.fit.gz"), testkit.Shared(t, "catalogs/pairs/fermi_allsky/3fgl.fit.gz")
	result := summarise(t, match.Job{Catalogs: []match.Catalog{match.File(a), match.File(b)}})
	if all := result.Pairs + *result.MissedPairs; all < 1150 || all > 1400 || *result.FalseShare > 0.001 {
		t.Errorf("%d pairs are found and %d missed, with a false share of %v", result.Pairs, *result.MissedPairs, *result.FalseShare)
	}
}

// A resolves a third of the objects into two stars 2 arcseconds apart, of which B has only the brighter.
func TestSuggestedRadiusLeavesOutPartnersUsedTwice(t *testing.T) {
	a, b, _ := sky{rowsA: 3000, times: 1, share: 1, width: 10, scatter: 0.1}.draw(rand.New(rand.NewPCG(10, 10)))
	for _, star := range a[:1000] {
		a = append(a, brute.Star{RA: star.RA, Dec: star.Dec + 2./3600})
	}
	job := match.Job{Catalogs: []match.Catalog{match.File(brute.Write(t, a)), match.File(brute.Write(t, b))}, Find: match.Best1, Radius: 5 * healpix.Arcsec, Report: t.TempDir() + "/r.html"}
	result := summarise(t, job)
	page, err := os.ReadFile(job.Report)
	testkit.Must(t, err)
	suggested, err := strconv.ParseFloat(string(regexp.MustCompile(`Suggested radius</dt><dd>(\S+)`).FindSubmatch(page)[1]), 64)
	testkit.Must(t, err)
	if result.ReusedPartners != 1000 || suggested < 0.25 || suggested > 0.6 {
		t.Errorf("%d partners are used twice, and the suggested radius is %v", result.ReusedPartners, suggested)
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
	for _, alone := range []match.Catalog{gaia, match.File(brute.Write(t, away[:1]))} {
		if result := summarise(t, match.Job{Catalogs: []match.Catalog{alone}, Report: t.TempDir() + "/self.html"}); result.Hint != "" {
			t.Errorf("a catalogue matched with itself has the hint %q", result.Hint)
		}
	}
}

func TestFastStarsGetAHintWithoutDates(t *testing.T) {
	r := rand.New(rand.NewPCG(11, 11))
	for speed, hinted := range map[float64]bool{60: false, 120: true, -9999: false} {
		var stars []brute.Star
		for range 20_000 {
			stars = append(stars, brute.Star{RA: 360 * r.Float64(), Dec: 30 * r.Float64(), Extra: []float64{r.NormFloat64(), r.NormFloat64()}})
		}
		stars[r.IntN(len(stars))].Extra = []float64{speed, speed}
		catalogs := []match.Catalog{match.File(brute.Write(t, stars[:50], "x", "y")), match.File(brute.Write(t, stars, "pmra", "pmdec"))}
		if result := summarise(t, match.Job{Catalogs: catalogs}); strings.Contains(result.Hint, "B has proper motions that carry") != hinted {
			t.Errorf("a star at %v mas/yr gives the hint %q", speed, result.Hint)
		}
	}
}

func TestTheOtherCatalogueShowsAWrongUnit(t *testing.T) {
	for seed := range testkit.Rounds(6, 24) {
		r := rand.New(rand.NewPCG(uint64(seed), 12))
		a, b, _ := sky{rowsA: pick(r, 5, 300), rowsB: pick(r, 1000, 60_000), times: 1, share: 1, width: 2, scatter: pick(r, 0.2, 0.2, 1)}.draw(r)
		unit, scale := []string{"hour", "rad", ""}[seed%3], [][2]float64{{1. / 15, 1}, {radians, radians}, {0.1, 1}}[seed%3]
		written := make([]brute.Star, len(a))
		for i, star := range a {
			written[i] = brute.Star{RA: star.RA * scale[0], Dec: star.Dec * scale[1]}
		}
		catalogs, number := []match.Catalog{match.File(brute.Write(t, written)), match.File(brute.Write(t, b))}, 1
		switch r.IntN(3) {
		case 0:
			catalogs[0], catalogs[1], number = catalogs[1], catalogs[0], 2
		case 1:
			catalogs, number = []match.Catalog{catalogs[1], catalogs[1], catalogs[0]}, 3
		}
		if seed%2 == 0 {
			catalogs[0].Region.Cone = &healpix.Cone{Centre: healpix.Point{RA: 101}, Radius: 5}
		}
		var stdout strings.Builder
		job := match.Job{Catalogs: catalogs, Stdout: &stdout}
		_, err := match.Run(t.Context(), job)
		if unit == "" { // a list at RA 10 that has no partners in any unit
			testkit.Must(t, err)
			continue
		}
		if flag := fmt.Sprintf("--unit%d %s", number, unit); err == nil || !strings.Contains(err.Error(), flag) || stdout.Len() > 0 {
			t.Errorf("seed %d gives %v and %d bytes, want a refusal that names %s", seed, err, stdout.Len(), flag)
		}
		catalogs[number-1].Unit = "deg"
		_, err = match.Run(t.Context(), job)
		testkit.Must(t, err)
	}
}
