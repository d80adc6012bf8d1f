package match_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/internal/testkit/brute"
	"github.com/skybeam-project/skybeam/pipelines/match"
	"github.com/skybeam-project/skybeam/pipelines/synth"
)

func synthesise(t *testing.T, job synth.Job) ([]match.Catalog, synth.Result) {
	t.Helper()
	job.Dir = t.TempDir()
	result, err := synth.Run(t.Context(), job)
	testkit.Must(t, err)
	return []match.Catalog{match.File(result.Paths[0]), match.File(result.Paths[1])}, result
}

func TestSyntheticCounterpartsAreFound(t *testing.T) {
	for _, sky := range []synth.Job{{Sky: "galaxy", Footprint: 0.25}, {Sky: "field"}, {Sky: "pole", Wide: true}, {Sky: "uniform", Format: "csv"}} {
		sky.RowsA, sky.RowsB = 3000, 30_000
		catalogs, made := synthesise(t, sky)
		table, _ := run(t, match.Job{Catalogs: catalogs, Radius: 2 * healpix.Arcsec})
		var found int64
		for i, ids := 0, [2][]string{table.Column(t, "counterpart"), table.Column(t, "id_2")}; i < len(table.Rows); i++ {
			if ids[0][i] == ids[1][i] {
				found++
			}
		}
		if found != made.Counterparts || found < 1500 {
			t.Errorf("%+v: found %d of %d counterparts", sky, found, made.Counterparts)
		}
		if most := slices.Max(numbers(t, table, "ra_1", 0)); sky.Footprint > 0 && most > 90.01 {
			t.Errorf("A reaches RA %v, beyond its footprint", most)
		}
	}
}

// The inputs are large enough for several splits each.
func TestRowsRepeatWhateverRunsThem(t *testing.T) {
	catalogs, _ := synthesise(t, synth.Job{RowsA: 100_000, RowsB: 200_000, Sky: "field", Format: "csv"})
	modes := []match.Job{{Find: match.Best, Join: "outer", KeepOrder: true}, {Find: match.All}}
	for round := range testkit.Rounds(1, len(modes)) {
		var want []string
		for i, change := range []func(*match.Job){
			func(j *match.Job) { j.Runner.Workers = 1 },
			func(j *match.Job) { j.Runner.Workers, j.Memory = 4, 4<<20 },
			func(j *match.Job) { j.Runner.Name, j.BlockRows = "prism", 2000 },
		} {
			job := modes[round]
			job.Catalogs, job.Radius = catalogs, 3*healpix.Arcsec
			change(&job)
			table, result := run(t, job)
			if want == nil {
				want = table.Lines()
			}
			if !slices.Equal(table.Lines(), want) {
				t.Errorf("%+v gives other rows", job)
			}
			if (result.SpilledBytes > 0) != (i == 1) || result.CopiedRows == 0 {
				t.Errorf("%+v spills %d bytes and copies %d rows", job, result.SpilledBytes, result.CopiedRows)
			}
			if i != 1 {
				continue
			}
			if again, _ := run(t, job); !slices.EqualFunc(again.Rows, table.Rows, slices.Equal) {
				t.Errorf("%+v gives another order the second time", job)
			}
		}
	}
}

// A folder has a shard for each block, which shows how even the blocks are.
func TestSortedInputGivesEvenBlocks(t *testing.T) {
	var stars []brute.Star
	for i := range 40_000 {
		stars = append(stars, brute.Star{RA: math.Mod(float64(i)*137.508, 2), Dec: math.Pow(float64(i)/40_000, 3)})
	}
	path, out := brute.Write(t, stars), t.TempDir()+"/out/"
	job := match.Job{Catalogs: []match.Catalog{match.File(path), match.File(path)}, Radius: healpix.Mas, Output: out, BlockRows: 5000}
	_, result := run(t, job)
	shards, _ := filepath.Glob(out + "*.parquet")
	for _, shard := range shards {
		if rows := len(testkit.ReadTable(t, shard).Rows); result.Blocks < 14 || rows < 1500 || rows > 3500 {
			t.Errorf("one of %d blocks has %d of 40,000 rows", result.Blocks, rows)
		}
	}
}

// Listing these pairs would take 2.5e9 tests.
func TestManyRowsAtOnePositionNeedNoListOfPairs(t *testing.T) {
	const n = 50_000
	path := brute.Write(t, slices.Repeat([]brute.Star{{RA: 10, Dec: 20}}, n))
	for find, partner := range map[match.Find]func(row int) int{match.Best1: func(int) int { return 0 }, match.Best: func(row int) int { return row }} {
		table, _ := run(t, match.Job{Catalogs: []match.Catalog{match.File(path), match.File(path)}, Find: find})
		pairs := pairsOf(t, table, "")
		if len(pairs) != n || slices.ContainsFunc(pairs, func(p brute.Pair) bool { return p.B != partner(p.A) }) {
			t.Errorf("%s gives %d pairs, starting with %v", find, len(pairs), pairs[:3])
		}
	}
}

func TestValuesAndNamesSurvive(t *testing.T) {
	write := func(text string) match.Catalog {
		path := filepath.Join(t.TempDir(), "t.csv")
		testkit.Must(t, os.WriteFile(path, []byte(text), 0o666))
		return match.File(path)
	}
	a := write("id,ra,dec,code,id_1,sep_arcsec,note\n9007199254740993,1.5,2.5,007,,1e-7,\"a, \"\"b\"\"\"\n-3,,,12,5,2,x\n")
	b := write("ID,RA,Dec,mag\n18446744073709551615,1.5,2.5,\n1,50,50,3\n")
	var text bytes.Buffer
	_, err := match.Run(t.Context(), match.Job{Catalogs: []match.Catalog{a, b}, Join: "outer", Stdout: &text})
	testkit.Must(t, err)
	const want = `id_1_1,ra_1,dec_1,code,id_1,sep_arcsec_1,note,ID_2,RA_2,Dec_2,mag,sep_arcsec,match_ra,match_dec
9007199254740993,1.5,2.5,007,,1e-07,"a, ""b""",18446744073709551615,1.5,2.5,,0.0,1.5,2.5
-3,,,12,5,2.0,x,,,,,,,
,,,,,,,1,50.0,50.0,3,,50.0,50.0
`
	if text.String() != want {
		t.Errorf("got\n%swant\n%s", &text, want)
	}
}

// Each band sees some of the objects. Joining them one after the other must give each object once.
func TestOuterJoinsChain(t *testing.T) {
	for seed, extension := range []string{".csv", ".parquet", ".fits", ".vot", ".ecsv", "/", ".hats"} {
		r := rand.New(rand.NewPCG(uint64(seed), 3))
		seen, merged := map[int]bool{}, match.Catalog{}
		for band := range 4 {
			var stars []brute.Star
			for object := range 200 {
				if r.IntN(2) == 0 {
					stars, seen[object] = append(stars, brute.Star{RA: float64(object) + r.NormFloat64()/36000, Dec: 40}), true
				}
			}
			next := match.File(brute.Write(t, stars))
			if band == 0 {
				merged = next
				continue
			}
			job := match.Job{Catalogs: []match.Catalog{merged, next}, Find: match.Best, Join: "outer", Output: t.TempDir() + "/out" + extension}
			if r.IntN(2) == 0 {
				slices.Reverse(job.Catalogs)
			}
			result, err := match.Run(t.Context(), job)
			testkit.Must(t, err)
			if result.RowsWritten != int64(len(seen)) {
				t.Errorf("%d bands as %s give %d rows for %d objects", band+1, extension, result.RowsWritten, len(seen))
			}
			merged = match.File(job.Output)
		}
		table, _ := run(t, match.Job{Catalogs: []match.Catalog{merged, merged}, Join: "left"})
		if names := strings.Join(table.Names, " "); strings.Count(names, "match_ra") != 2 || !strings.Contains(names, " match_ra ") {
			t.Errorf("a left join of %s with itself has the columns %s", extension, names)
		}
	}
}

func TestALoneMatchRAIsTheUsersOwn(t *testing.T) {
	own := match.File(brute.Write(t, []brute.Star{{RA: 50, Extra: []float64{7.5}}}, "MATCH_RA"))
	table, _ := run(t, match.Job{Catalogs: []match.Catalog{own, match.File(brute.Write(t, nil))}, Join: "outer"})
	if got := table.Column(t, "MATCH_RA_1")[0] + " " + table.Column(t, "match_ra")[0]; got != "7.5 50.0" {
		t.Errorf("the two columns hold %s", got)
	}
}

func TestTotalsAreCountedAndPointingsPassedOver(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.csv")
	testkit.Must(t, os.WriteFile(path, []byte("name,RA_PNT,DEC_PNT,SC_RA,SC_DEC\na,50,5,50.1,5.1\nb,50,5,50.2,5.2\nTotal,100,10,100.3,10.3\n"), 0o666))
	_, result := run(t, match.Job{Catalogs: []match.Catalog{match.File(path)}})
	if in := result.Inputs[0]; in.Rows != 2 || in.RowsOfTotals != 1 || in.RA != "SC_RA" {
		t.Errorf("A is summed up as %+v", in)
	}
}

// A few rows with very many partners make one range of the order, which is far larger than can be sorted at once.
func TestOrderOfManyPartners(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	for _, rowsA := range []int{1, 30} {
		s := &scenario{random: r, job: match.Job{Radius: 10, KeepOrder: true}}
		s.a, s.b = brute.Field(r, brute.Centres[8], 1, rowsA, 360), brute.Field(r, brute.Centres[8], 1, 60_000/rowsA, 360)
		s.job.Memory = 1 << 19
		s.check(t, brute.Within(10))
	}
}

func TestWhereDropsRowsBeforeMatching(t *testing.T) {
	stars := []brute.Star{{RA: 10, Extra: []float64{15}}, {RA: 10.0001, Extra: []float64{21}}, {RA: 20, Dec: -999, Extra: []float64{math.NaN()}}}
	a, b := match.File(brute.Write(t, stars, "mag")), match.File(brute.Write(t, stars, "mag"))
	a.Where, b.Where, b.Columns = "dec > -91 and mag < 20", "mag > 20", []string{"id"}
	table, result := run(t, match.Job{Catalogs: []match.Catalog{a, b}, Find: match.Best1, Join: "outer"})
	if pairs := pairsOf(t, table, ""); len(pairs) != 1 || pairs[0].A != 0 || pairs[0].B != 1 {
		t.Errorf("the rows are %v", pairs)
	}
	if in := result.Inputs[0]; in.Rows != 3 || in.RowsLeftOut != 2 || in.RowsWithoutPosition != 0 {
		t.Errorf("A is summed up as %+v", in)
	}
}

func TestRealPairs(t *testing.T) {
	for _, c := range []struct {
		a, b   string
		radius healpix.Angle
		rows   int
	}{
		{"fermi_allsky/3fhl.fit.gz", "fermi_allsky/3fgl.fit.gz", 360 * healpix.Arcsec, 1256},
		{"gaia_catwise/gaia/gaia_cone/dataset/*/*/Npix=512.parquet", "gaia_catwise/catwise/catwise_cone/dataset/*/*/Npix=512.parquet", healpix.Arcsec, 10570},
	} {
		catalogs := []match.Catalog{match.File(testkit.Shared(t, "catalogs/pairs/"+c.a)), match.File(testkit.Shared(t, "catalogs/pairs/"+c.b))}
		if table, _ := run(t, match.Job{Catalogs: catalogs, Radius: c.radius, Find: match.Best1}); len(table.Rows) != c.rows {
			t.Errorf("%s gives %d rows, want %d", c.a, len(table.Rows), c.rows)
		}
	}
}
