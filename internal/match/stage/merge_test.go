package stage_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/internal/testkit/brute"
	"github.com/skybeam-project/skybeam/internal/testkit/inmemory"
)

func numbers(t *testing.T, rows testkit.Table, name string) (values []float64) {
	t.Helper()
	for _, text := range rows.Column(t, name) {
		value, err := strconv.ParseFloat(text, 64)
		if err != nil {
			value = math.NaN()
		}
		values = append(values, value)
	}
	return values
}

func isNear(got, want, tolerance float64) bool {
	return math.Abs(got-want) <= tolerance || math.IsNaN(got) && math.IsNaN(want)
}

// checkCentre compares a row's mean position and scatter with those of its stars, to a microarcsecond.
func checkCentre(t *testing.T, ra, dec, scatter float64, stars []brute.Star, weight func(brute.Star) float64) {
	t.Helper()
	mean, want := brute.Centre(stars, weight)
	off := brute.Star{RA: ra, Dec: dec}.Vector().Angle(mean) * 3600
	if !isNear(scatter, want*3600, 1e-6) || off > 1e-6 || math.IsNaN(ra) != math.IsNaN(want) || ra < 0 || ra >= 360 {
		t.Fatalf("the centre of %v is at %v, %v, off by %v, with a scatter of %v, not %v", stars, ra, dec, off, scatter, want*3600)
	}
}

func merge(t *testing.T, o plan.MergeOptions, with rule.Options, blockRows int64, dir string, catalogues [][]brute.Star) *inmemory.Job {
	t.Helper()
	request, err := o.Check(slices.Repeat([]rule.Options{with}, len(catalogues)))
	testkit.Must(t, err)
	var specs []source.Spec
	for i, stars := range catalogues {
		specs = append(specs, inmemory.Spec(stars, 1+i%3, "e"))
	}
	work := inmemory.Workspace(t, dir)
	p := inmemory.Open(t, work, request, specs...)
	p.BlockRows = blockRows
	return inmemory.Match(t, work, p)
}

func TestAMergeGivesTheObjectsOfBruteForce(t *testing.T) {
	var crowded, copies int64
	for seed := range testkit.Rounds(24, 400) {
		random, dir := rand.New(rand.NewPCG(uint64(seed), 19)), ""
		if seed%5 == 0 {
			dir = t.TempDir()
		}
		centre, spread := brute.Centres[seed%len(brute.Centres)], []float64{0.01, 0.02, 0.05}[random.IntN(3)]
		catalogues := make([][]brute.Star, 2+random.IntN(4))
		for i := range catalogues {
			seen := map[float64]bool{centre.Dec: true} // rows at one position would tie
			for _, s := range brute.Field(random, centre, spread, []int{0, 150, 150, 200}[random.IntN(4)], 180) {
				if s.Extra = []float64{1 + 3*random.Float64()}; !seen[s.Dec] {
					catalogues[i], seen[s.Dec] = append(catalogues[i], s), true
				}
			}
		}
		o, with, links := plan.MergeOptions{Radius: radius}, rule.Options{}, brute.Within(radius)
		weight := func(brute.Star) float64 { return 1 }
		if seed%3 > 0 {
			with.Error, weight = "e:arcsec", func(s brute.Star) float64 { return 1 / (s.Extra[0] * s.Extra[0]) }
		}
		if seed%3 == 2 {
			o.Sigma, links = 2, func(a, b brute.Star) (float64, float64, bool) {
				sep := a.Vector().Angle(b.Vector())
				score := sep * 3600 / math.Hypot(a.Extra[0], b.Extra[0])
				return sep, score, score <= 2 && sep <= radius
			}
		}
		job, want := merge(t, o, with, []int64{20, 100, 0}[random.IntN(3)], dir, catalogues), brute.Merge(catalogues, links)
		checkObjects(t, job.Rows, want, catalogues, weight)
		summary := job.Merge()
		if flagged := slices.DeleteFunc(slices.Clone(want), func(o brute.Object) bool { return !o.Crowded }); summary.Objects != int64(len(want)) || summary.Crowded != int64(len(flagged)) {
			t.Fatalf("seed %d: %+v, for %d objects of which %d are crowded", seed, summary, len(want), len(flagged))
		}
		crowded, copies = crowded+summary.Crowded, copies+summary.CopiedRows
	}
	if crowded < 100 || copies < 100 {
		t.Errorf("only %d objects were crowded, and %d rows copied", crowded, copies)
	}
}

func checkObjects(t *testing.T, rows testkit.Table, want []brute.Object, catalogues [][]brute.Star, weight func(brute.Star) float64) {
	t.Helper()
	if len(rows.Rows) != len(want) {
		t.Fatalf("got %d objects, want %d", len(rows.Rows), len(want))
	}
	ra, dec, scatter := numbers(t, rows, "match_ra"), numbers(t, rows, "match_dec"), numbers(t, rows, "scatter_arcsec")
	for i, object := range want {
		var stars []brute.Star
		var got, expected, letters string
		for c, row := range object.Rows {
			got, expected = got+rows.Rows[i][4*c]+",", expected+strings.TrimPrefix(fmt.Sprint(row, ","), "-1")
			if row != brute.Absent {
				stars, letters = append(stars, catalogues[c][row]), letters+string(rune('A'+c))
			}
		}
		got, expected = got+strings.Join(rows.Rows[i][4*len(catalogues):][:3], " "), expected+fmt.Sprint(len(stars), " ", letters, " ", object.Crowded)
		if got != expected {
			t.Fatalf("object %d is %s, want %s", i, got, expected)
		}
		checkCentre(t, ra[i], dec[i], scatter[i], stars, weight)
	}
}

// On a lattice nearly every pair ties with another, and many rows share a position.
func TestObjectsDependOnNeitherTheOrderOfTheCataloguesNorTheBlocks(t *testing.T) {
	for seed := range testkit.Rounds(6, 100) {
		random, catalogues := rand.New(rand.NewPCG(uint64(seed), 20)), make([][]brute.Star, 4)
		for i := range catalogues {
			for range 200 {
				catalogues[i] = append(catalogues[i], brute.Star{RA: 45 + float64(random.IntN(60)-30)/1024, Dec: float64(random.IntN(7)-3) / 1024, Extra: []float64{1}})
			}
		}
		objectsOf := func(order []int, blockRows int64) []string {
			var given [][]brute.Star
			for _, c := range order {
				given = append(given, catalogues[c])
			}
			rows := merge(t, plan.MergeOptions{Radius: healpix.Angle(1.1 / 1024)}, rule.Options{}, blockRows, "", given).Rows
			var ids testkit.Table
			for _, row := range rows.Rows {
				ids.Rows = append(ids.Rows, []string{row[slices.Index(rows.Names, "crowded")]})
				for c := range catalogues {
					ids.Rows[len(ids.Rows)-1] = append(ids.Rows[len(ids.Rows)-1], row[4*slices.Index(order, c)])
				}
			}
			return ids.Lines()
		}
		if order := random.Perm(4); !slices.Equal(objectsOf(order, 30), objectsOf([]int{0, 1, 2, 3}, 0)) {
			t.Errorf("seed %d: the order %v gives other objects", seed, order)
		}
	}
}

// statisticsOf returns the count, mean, median, standard deviation, least and greatest of the magnitudes.
func statisticsOf(stars []brute.Star) []float64 {
	var values []float64
	var sum, squares float64
	for _, s := range stars {
		if v := s.Extra[mag]; !math.IsNaN(v) {
			values, sum, squares = append(values, v), sum+v, squares+v*v
		}
	}
	slices.Sort(values)
	n, nan := len(values), math.NaN()
	if n == 0 {
		return []float64{0, nan, nan, nan, nan, nan}
	}
	return []float64{float64(n), sum / float64(n), (values[n/2] + values[(n-1)/2]) / 2, math.Sqrt((squares - sum*sum/float64(n)) / float64(n-1)), values[0], 2 * values[n-1]}
}

func TestTheMeansAndAggregatesOfGroupsAreThoseOfBruteForce(t *testing.T) {
	for seed := range testkit.Rounds(18, 300) {
		random, dir := rand.New(rand.NewPCG(uint64(seed), 21)), ""
		if seed%5 == 0 {
			dir = t.TempDir()
		}
		stars, work := galaxies(random, brute.Centres[seed%len(brute.Centres)], 400), inmemory.Workspace(t, dir)
		o := plan.GroupOptions{
			Radius: healpix.Angle(3+random.IntN(6)) * healpix.Arcsec, Keep: []string{"mean", "all"}[seed%2], ID: "id",
			Aggregate: "count(mag),mean(mag), MEDIAN(mag),std(mag),min(mag),top=max(max(2*mag, -5))",
		}
		request, err := o.Check()
		testkit.Must(t, err)
		p := inmemory.Open(t, work, request, inmemory.Spec(stars, 3, galaxyColumns...))
		p.BlockRows = []int64{10, 50, 0}[random.IntN(3)]
		rows := inmemory.Match(t, work, p).Rows

		firsts, members := brute.Groups(brute.Pairs(stars, stars, brute.Within(o.Radius.Degrees()), true), len(stars)), map[int][]brute.Star{}
		for row, first := range firsts {
			members[first] = append(members[first], stars[row])
		}
		if o.Keep == "mean" {
			firsts = slices.Compact(slices.Sorted(slices.Values(firsts)))
		}
		if len(rows.Rows) != len(firsts) {
			t.Fatalf("seed %d: got %d rows, want %d", seed, len(rows.Rows), len(firsts))
		}
		for column, name := range []string{"group_id", "group_size", "count_mag", "mean_mag", "median_mag", "std_mag", "min_mag", "top"} {
			for i, got := range numbers(t, rows, name) {
				group := members[firsts[i]]
				if want := append([]float64{float64(firsts[i]), float64(len(group))}, statisticsOf(group)...)[column]; !isNear(got, want, 1e-6) {
					t.Fatalf("seed %d: row %d has %s %v, want %v", seed, i, name, got, want)
				}
			}
		}
		if o.Keep == "mean" {
			ra, dec, scatter := numbers(t, rows, "ra"), numbers(t, rows, "dec"), numbers(t, rows, "scatter_arcsec")
			for i, first := range firsts {
				checkCentre(t, ra[i], dec[i], scatter[i], members[first], func(brute.Star) float64 { return 1 })
			}
		}
	}
}
