package match_test

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/internal/testkit/brute"
	"github.com/skybeam-project/skybeam/pipelines/match"
)

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

var (
	finds = []match.Find{match.All, match.Best1, match.Best2, match.Mutual, match.Best}
	joins = []string{"1and2", "all1", "all2", "1or2", "1not2", "2not1", "1xor2"}
)

// scenario is a seeded job on two small fields.
type scenario struct {
	seed   int
	random *rand.Rand
	job    match.Job
	a, b   []brute.Star
}

// eachScenario gives test jobs that differ in place, crowding, blocks, memory, workers and runner.
func eachScenario(t *testing.T, seeds iter.Seq[int], radii []healpix.Angle, test func(*testing.T, *scenario)) {
	for seed := range seeds {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(uint64(seed), uint64(len(t.Name()))))
			s := &scenario{seed: seed, random: r, job: match.Job{Radius: radii[seed%len(radii)], BlockRows: pick[int64](r, 0, 1, 10, 50)}}
			s.job.Memory, s.job.Staging = pick[int64](r, 0, 0, 1<<17, 1<<20), t.TempDir()
			s.job.Runner.Workers, s.job.Runner.Name = 1+r.IntN(4), pick(r, "direct", "direct", "direct", "prism")
			centre, spread := pick(r, brute.Centres...), s.job.Radius.Degrees()*pick(r, 0.5, 3, 6, 15, 40)
			s.a = brute.Field(r, centre, spread, pick(r, 0, 1, 40, 300, 300, 400, 400), pick[float64](r, 360, 180, 720))
			s.b = brute.Field(r, centre, spread, pick(r, 0, 1, 40, 300, 300, 400, 400), pick[float64](r, 360, 180, 720))
			test(t, s)
		})
	}
}

// chooseMode takes the finds and the joins in turn, so that 7 seeds have each of them, and 35 have each pair.
func (s *scenario) chooseMode() {
	turn := s.seed + s.seed/(len(finds)*len(joins)) // or a mode would always meet the same radius
	s.job.Find, s.job.Join = finds[turn%len(finds)], joins[turn%len(joins)]
	s.job.Counts, s.job.KeepOrder, s.job.AnyOrder = s.random.IntN(3) == 0, s.random.IntN(3) == 0, s.random.IntN(3) == 0
	if s.job.Find == match.Best1 {
		s.job.Neighbours = pick(s.random, 0, 0, 3, 40)
	}
}

func run(t *testing.T, job match.Job) (testkit.Table, match.Result) {
	t.Helper()
	var text bytes.Buffer
	job.Stdout = &text
	result, err := match.Run(t.Context(), job)
	testkit.Must(t, err)
	if left, _ := filepath.Glob(filepath.Join(job.Staging, ".skybeam-*")); job.Staging != "" && len(left) > 0 {
		t.Errorf("staging is left: %v", left)
	}
	if job.Output != "" {
		return testkit.ReadTable(t, job.Output), result
	}
	return testkit.ParseCSV(t, text.String()), result
}

// numbers returns a column, with absent for an empty cell, or for all if the table lacks it.
func numbers(t *testing.T, table testkit.Table, name string, absent float64) []float64 {
	t.Helper()
	values := slices.Repeat([]float64{absent}, len(table.Rows))
	if !slices.Contains(table.Names, name) {
		return values
	}
	for i, text := range table.Column(t, name) {
		if text != "" {
			var err error
			values[i], err = strconv.ParseFloat(text, 64)
			testkit.Must(t, err)
		}
	}
	return values
}

func pairsOf(t *testing.T, table testkit.Table, join string) (pairs []brute.Pair) {
	t.Helper()
	idA, idB := cmp.Or(map[string]string{"1not2": "id"}[join], "id_1"), cmp.Or(map[string]string{"2not1": "id"}[join], "id_2")
	a, b := numbers(t, table, idA, brute.Absent), numbers(t, table, idB, brute.Absent)
	sep, score := numbers(t, table, "sep_arcsec", 0), numbers(t, table, "score", math.NaN())
	for i := range a {
		pairs = append(pairs, brute.Pair{A: int(a[i]), B: int(b[i]), Sep: sep[i] / 3600, Score: score[i]})
	}
	return pairs
}

// check runs the scenario's job and compares every row, and the summary, with brute force.
func (s *scenario) check(t *testing.T, rule brute.Rule, extra ...string) {
	t.Helper()
	job, self := s.job, len(s.job.Catalogs) == 1
	if job.Catalogs == nil {
		job.Catalogs = make([]match.Catalog, 2)
	}
	for i, stars := range [][]brute.Star{s.a, s.b}[:len(job.Catalogs)] {
		// Some of these fields are so odd that they would pair better in another unit.
		job.Catalogs[i].Path, job.Catalogs[i].Unit = brute.Write(t, stars, extra...), "deg"
	}
	job.Output = pick(s.random, "", filepath.Join(t.TempDir(), "out.parquet"), t.TempDir()+"/out/")
	table, result := run(t, job)
	describe := fmt.Sprintf("%d x %d rows in %d blocks, %+v", len(s.a), len(s.b), result.Blocks, job)

	all := brute.Pairs(s.a, s.b, rule, self)
	chosen := brute.Choose(all, string(cmp.Or(job.Find, match.All)), job.Neighbours)
	got, want := pairsOf(t, table, job.Join), brute.Join(chosen, cmp.Or(job.Join, "1and2"), len(s.a), len(s.b))
	candidates, partners := map[int]int{}, map[int]int{}
	for _, p := range all {
		candidates[p.A]++
	}
	for i, n := range numbers(t, table, "n_candidates", 0) {
		if job.Counts && int(n) != candidates[got[i].A] {
			t.Fatalf("row %d of A has %d candidates, not %v: %s", got[i].A, candidates[got[i].A], n, describe)
		}
	}
	// The order that is kept: by A, with rows of B alone last; a row's partners are already best first.
	slices.SortStableFunc(want, func(p, q brute.Pair) int { return cmp.Compare(uint(p.A), uint(q.A)) })
	if isFolder := strings.HasSuffix(job.Output, "/"); !job.KeepOrder && (job.AnyOrder || isFolder) {
		for _, rows := range [][]brute.Pair{got, want} {
			slices.SortFunc(rows, func(p, q brute.Pair) int { return cmp.Or(p.A-q.A, p.B-q.B) })
		}
	}
	if len(got) != len(want) {
		t.Fatalf("got %d rows, want %d: %s", len(got), len(want), describe)
	}
	for i, w := range want {
		if g := got[i]; g.A != w.A || g.B != w.B || math.Abs(g.Sep-w.Sep)*3600 > 1e-6 || math.Abs(g.Score-w.Score) > 1e-4 {
			t.Fatalf("row %d is %v, want %v: %s", i, g, w, describe)
		}
	}
	s.checkMatchPosition(t, table, pairsOf(t, table, job.Join))
	var several, reused int64
	uses := map[int]int{}
	for _, p := range chosen {
		uses[p.B]++
		if uses[p.B] == 2 && job.Find == match.Best1 {
			reused++
		}
		partners[p.A]++
		if partners[p.A] == 2 {
			several++
		}
	}
	if result.Pairs != int64(len(chosen)) || result.MatchedRows != int64(len(partners)) || result.RowsWithSeveral != several {
		t.Errorf("the summary is %+v; want %d pairs, %d rows matched, %d with several", result, len(chosen), len(partners), several)
	}
	if result.ReusedPartners != reused {
		t.Errorf("%d partners are said to be used twice, want %d: %s", result.ReusedPartners, reused, describe)
	}
	missing := len(s.a) - len(slices.DeleteFunc(slices.Clone(s.a), func(s brute.Star) bool { return math.IsNaN(s.RA) }))
	if in := result.Inputs[0]; in.Rows != int64(len(s.a)) || in.RowsWithoutPosition != int64(missing) {
		t.Errorf("A is summed up as %+v; want %d rows, %d without a position", in, len(s.a), missing)
	}
}

// checkMatchPosition checks that every row has A's position, or else B's, if the join keeps rows of B alone beside rows of A.
func (s *scenario) checkMatchPosition(t *testing.T, table testkit.Table, rows []brute.Pair) {
	t.Helper()
	wanted := slices.Contains([]string{"all2", "1or2", "1xor2"}, s.job.Join)
	if slices.Contains(table.Names, "match_ra") != wanted {
		t.Fatalf("the join %q has the columns %v", s.job.Join, table.Names)
	}
	ra, dec := numbers(t, table, "match_ra", math.NaN()), numbers(t, table, "match_dec", math.NaN())
	for i := 0; i < len(rows) && wanted; i++ {
		var want brute.Star
		if rows[i].A == brute.Absent {
			want = s.b[rows[i].B]
		} else {
			want = s.a[rows[i].A]
		}
		got := brute.Star{RA: ra[i], Dec: dec[i]}
		if math.IsNaN(want.RA) != math.IsNaN(got.Dec) || got.Vector().Angle(want.Vector()) > 1e-12 || got.RA < 0 || got.RA >= 360 {
			t.Fatalf("row %d is at %v, want %v", i, got, want)
		}
	}
}

var allRadii = []healpix.Angle{healpix.Mas, 0.1 * healpix.Arcsec, healpix.Arcsec, healpix.Arcmin, 0.5, 2, 5, 34.9, 100, 180}

func TestAllAndBest1EqualBruteForce(t *testing.T) {
	eachScenario(t, testkit.Rounds(30, 150), allRadii, func(t *testing.T, s *scenario) {
		s.job.Find = pick(s.random, match.All, match.Best1)
		s.check(t, brute.Within(s.job.Radius.Degrees()))
	})
}

func TestEveryModeAndJoinEqualsBruteForce(t *testing.T) {
	eachScenario(t, testkit.Rounds(70, 350), append(allRadii[:6:6], 30), func(t *testing.T, s *scenario) {
		s.chooseMode()
		s.check(t, brute.Within(s.job.Radius.Degrees()))
	})
}

func TestSelfMatchHasNoSelfPairs(t *testing.T) {
	eachScenario(t, testkit.Rounds(15, 60), allRadii[1:6], func(t *testing.T, s *scenario) {
		s.chooseMode()
		s.b, s.job.Catalogs = s.a, make([]match.Catalog, 1)
		s.check(t, brute.Within(s.job.Radius.Degrees()))
	})
}

// In a chain whose links shorten steadily, each pair's fate depends on the far end, many blocks away.
func TestChainAcrossManyBlocks(t *testing.T) {
	for _, runner := range []string{"direct", "prism"} {
		for _, find := range finds {
			s := &scenario{random: rand.New(rand.NewPCG(1, 1)), job: match.Job{Radius: healpix.Arcsec, BlockRows: 1, Find: find, Join: "1or2"}}
			s.job.Runner.Name, s.job.Staging = runner, t.TempDir()
			for i, ra := 0, -0.1; i < 1001; i++ {
				ra += (0.95 - 0.0003*float64(i)) / 3600
				if i%2 == 0 {
					s.a = append(s.a, brute.Star{RA: ra})
				} else {
					s.b = append(s.b, brute.Star{RA: ra})
				}
			}
			s.check(t, brute.Within(1./3600))
		}
	}
}

func TestDisjointFieldsGiveOnlyTheHeader(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	s := &scenario{random: r, a: brute.Field(r, brute.Centres[0], 1, 300, 360), b: brute.Field(r, brute.Centres[1], 1, 300, 360)}
	for range 6 {
		s.check(t, brute.Within(1./3600))
	}
}

func TestPairsExactlyAtTheRadiusAreKept(t *testing.T) {
	for _, c := range []struct {
		a, b   brute.Star
		radius healpix.Angle
	}{
		{brute.Star{RA: 10}, brute.Star{RA: 10, Dec: 1}, 1}, {brute.Star{RA: 359.5}, brute.Star{RA: 0.5}, 1},
		{brute.Star{RA: 10, Dec: 20}, brute.Star{RA: 190, Dec: -20}, 180}, {brute.Star{Dec: 89.5}, brute.Star{RA: 180, Dec: 89.5}, 1},
	} {
		files := []match.Catalog{match.File(brute.Write(t, []brute.Star{c.a})), match.File(brute.Write(t, []brute.Star{c.b}))}
		if _, result := run(t, match.Job{Catalogs: files, Radius: c.radius}); result.Pairs != 1 {
			t.Errorf("%v and %v are not a pair within %v", c.a, c.b, c.radius)
		}
	}
}

func TestThreeCataloguesEachMatchTheFirst(t *testing.T) {
	eachScenario(t, testkit.Rounds(10, 40), allRadii[1:6], func(t *testing.T, s *scenario) {
		c := s.a[len(s.a)/2:]
		for _, stars := range [][]brute.Star{s.a, s.b, c} {
			s.job.Catalogs = append(s.job.Catalogs, match.File(brute.Write(t, stars)))
			s.job.Catalogs[len(s.job.Catalogs)-1].Unit = "deg"
		}
		s.job.Join, s.job.Suffixes, s.job.KeepOrder = pick(s.random, "inner", "left"), []string{"_g", "_r", "_i"}, true
		table, result := run(t, s.job)

		var best [2]map[int]brute.Pair
		for i, stars := range [][]brute.Star{s.b, c} {
			best[i] = map[int]brute.Pair{}
			for _, p := range brute.Choose(brute.Pairs(s.a, stars, brute.Within(s.job.Radius.Degrees()), false), "best1", 1) {
				best[i][p.A] = p
			}
		}
		if want := []int64{int64(len(best[0])), int64(len(best[1]))}; !slices.Equal(result.MatchedRowsByCatalog, want) {
			t.Errorf("the catalogues are said to match %v rows, want %v", result.MatchedRowsByCatalog, want)
		}
		var want, got []string
		for a := range s.a {
			r, hasR := best[0][a]
			i, hasI := best[1][a]
			if s.job.Join == "left" || (hasR && hasI) {
				id := func(p brute.Pair, has bool) float64 { return map[bool]float64{true: float64(p.B), false: -1}[has] }
				want = append(want, fmt.Sprintf("%v %v %v %.4f %.4f", a, id(r, hasR), id(i, hasI), r.Sep*3600, i.Sep*3600))
			}
		}
		r, i := numbers(t, table, "id_r", -1), numbers(t, table, "id_i", -1)
		sepR, sepI := numbers(t, table, "sep_arcsec_2", 0), numbers(t, table, "sep_arcsec_3", 0)
		for row, a := range table.Column(t, "id_g") {
			got = append(got, fmt.Sprintf("%v %v %v %.4f %.4f", a, r[row], i[row], sepR[row], sepI[row]))
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}
