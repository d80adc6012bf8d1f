package match_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/source/hats"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/internal/testkit/brute"
	"github.com/skybeam-project/skybeam/pipelines/index"
	"github.com/skybeam-project/skybeam/pipelines/match"
)

// storedInput reads an input of testdata/stored/make.sh, with its decimals as testkit writes those of a Parquet file.
func storedInput(t *testing.T, name string) (table testkit.Table, stars []brute.Star) {
	table = testkit.ReadTable(t, testkit.Stored(name))
	for _, column := range []string{"ra", "dec", "mag"} {
		for i, value := range numbers(t, table, column, math.NaN()) {
			if !math.IsNaN(value) {
				table.Rows[i][slices.Index(table.Names, column)] = testkit.Float(value)
			}
		}
	}
	dec := numbers(t, table, "dec", math.NaN())
	for i, ra := range numbers(t, table, "ra", math.NaN()) {
		stars = append(stars, brute.Star{RA: ra, Dec: dec[i]})
	}
	return table, stars
}

// allRows returns a catalogue's rows in their order, as those that have no partner in an empty one.
func allRows(t *testing.T, c match.Catalog) testkit.Table {
	t.Helper()
	table, _ := run(t, match.Job{Catalogs: []match.Catalog{c, match.File(brute.Write(t, nil))}, Join: "1not2", Output: t.TempDir() + "/all.parquet"})
	return table
}

func checkHolds(t *testing.T, path string, want testkit.Table) {
	t.Helper()
	if got := allRows(t, match.File(path)); !slices.Equal(got.Names, want.Names) || !slices.EqualFunc(got.Rows, want.Rows, slices.Equal) {
		t.Errorf("its %d rows of %v are not the %d of %v", len(got.Rows), got.Names, len(want.Rows), want.Names)
	}
}

// checkPairs matches the stored targets with an index of some rows, at radii within its margin and beyond.
func checkPairs(t *testing.T, path string, rows testkit.Table, stars []brute.Star) {
	t.Helper()
	// A margin that is not recognised costs only time, so no result shows it.
	if c, err := hats.Open(t.Context(), path); err != nil || c.Manifest == nil || c.Margin.Arcsec() < 29.9 || len(c.Margins) < 2 {
		t.Fatalf("the index opens as %+v, %v", c, err)
	}
	targets, targetStars := storedInput(t, "targets.csv")
	raw := match.File(testkit.Stored("targets.csv"))
	for _, radius := range []healpix.Angle{25 * healpix.Arcsec, 70 * healpix.Arcsec} {
		var want testkit.Table
		for _, p := range brute.Pairs(targetStars, stars, brute.Within(radius.Degrees()), false) {
			want.Rows = append(want.Rows, slices.Concat(targets.Rows[p.A], rows.Rows[p.B]))
		}
		for _, a := range []match.Catalog{raw, indexed(t, raw)} {
			got, _ := run(t, match.Job{Catalogs: []match.Catalog{a, match.File(path)}, Radius: radius, Output: t.TempDir() + "/out.parquet"})
			for i, row := range got.Rows {
				got.Rows[i] = row[:len(row)-1] // without the separation
			}
			if !slices.Equal(got.Lines(), want.Lines()) || len(want.Rows) < 100 {
				t.Errorf("%s within %v gives %d pairs, which are not the %d of brute force", a.Path, radius, len(got.Rows), len(want.Rows))
			}
		}
	}
}

func TestAStoredIndexOpensWholeAndMatches(t *testing.T) {
	rows, stars := storedInput(t, "stars.csv")
	testkit.EachStored(t, func(t *testing.T, dir string) {
		checkHolds(t, filepath.Join(dir, "index"), rows)
		checkPairs(t, filepath.Join(dir, "index"), rows, stars)
	})
}

func TestAStoredIndexTakesAnAppend(t *testing.T) {
	rows, stars := storedInput(t, "stars.csv")
	added, addedStars := storedInput(t, "targets.csv")
	rows.Rows, stars = append(rows.Rows, added.Rows...), append(stars, addedStars...)
	testkit.EachStored(t, func(t *testing.T, dir string) {
		job := index.Job{Output: filepath.Join(t.TempDir(), "index"), Append: true}
		testkit.Must(t, os.CopyFS(job.Output, os.DirFS(filepath.Join(dir, "index"))))
		job.Input.Path = testkit.Stored("*.csv")
		result, err := index.Run(t.Context(), job)
		testkit.Must(t, err)
		if result.RowsAdded != int64(len(added.Rows)) || !slices.Equal(result.HeldAs, []string{"stars.csv"}) {
			t.Errorf("want only the targets added, and the stars known again: %+v", result)
		}
		checkHolds(t, job.Output, rows)
		checkPairs(t, job.Output, rows, stars)
	})
}

// The shards are a left join of each star with its nearest target within 20 arcseconds.
func TestStoredShardsOpenWhole(t *testing.T) {
	a, starsA := storedInput(t, "stars.csv")
	b, starsB := storedInput(t, "targets.csv")
	nearest := brute.Choose(brute.Pairs(starsA, starsB, brute.Within(20./3600), false), "best1", 1)
	testkit.EachStored(t, func(t *testing.T, dir string) {
		shards := match.File(filepath.Join(dir, "shards"))
		shards.RA, shards.Dec = "ra_1", "dec_1"
		got := allRows(t, shards)
		const names = "id_1 ra_1 dec_1 mag_1 visits_1 name_1 id_2 ra_2 dec_2 mag_2 visits_2 name_2 sep_arcsec"
		if strings.Join(got.Names, " ") != names || len(got.Rows) != len(a.Rows) {
			t.Fatalf("there are %d rows of %v", len(got.Rows), got.Names)
		}
		slices.SortFunc(got.Rows, slices.Compare) // the ids rise, and have one length
		for _, p := range brute.Join(nearest, "all1", len(a.Rows), len(b.Rows)) {
			want := slices.Concat(a.Rows[p.A], make([]string, len(b.Names)))
			if p.B != brute.Absent {
				copy(want[len(a.Names):], b.Rows[p.B])
			}
			row := got.Rows[p.A]
			sep, err := strconv.ParseFloat(row[len(want)], 64)
			if !slices.Equal(row[:len(want)], want) || (err != nil) != (p.B == brute.Absent) || math.Abs(sep-3600*p.Sep) > 1e-6 {
				t.Fatalf("got %q, want %q at %v arcsec", row, want, 3600*p.Sep)
			}
		}
	})
}
