package catalog_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/catalog"
	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/internal/testkit/brute"
	"github.com/skybeam-project/skybeam/pipelines/index"
)

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// tableOf gives stars the columns id, name, err (arcsec), date, pmra and pmdec, and a mag that is sometimes null.
func tableOf(random *rand.Rand, stars []brute.Star, size healpix.Angle) *catalog.Table {
	var ids []int64
	var names []string
	var ra, dec, errs, dates, pmra, pmdec, mags []float64
	for i, star := range stars {
		ids, names, ra, dec = append(ids, 1<<60+int64(i)), append(names, fmt.Sprint("star ", i)), append(ra, star.RA), append(dec, star.Dec)
		errs, dates, mags = append(errs, size.Arcsec()*(0.05+random.Float64()/3)), append(dates, 2000+20*random.Float64()), append(mags, random.Float64())
		pmra, pmdec = append(pmra, 30*size.Arcsec()*random.NormFloat64()), append(pmdec, 30*size.Arcsec()*random.NormFloat64())
	}
	columns := []catalog.Column{
		catalog.NewColumn("id", ids), catalog.NewColumn("name", names), catalog.NewColumn("ra", ra), catalog.NewColumn("dec", dec),
		catalog.NewColumn("err", errs), catalog.NewColumn("date", dates), catalog.NewColumn("mu_a", pmra), catalog.NewColumn("mu_d", pmdec), catalog.NewColumn("mag", mags),
	}
	columns[2].Unit, columns[3].Unit, columns[4].Unit, columns[8].Nullable = "deg", "deg", "arcsec", true
	for row := 0; row < len(stars); row += 7 {
		columns[8].Values.SetNull(row)
	}
	return catalog.NewTable(columns...)
}

func save(t testing.TB, table *catalog.Table, name string) string {
	t.Helper()
	var file bytes.Buffer
	testkit.Must(t, table.Write(&file, name))
	path := filepath.Join(t.TempDir(), name)
	testkit.Must(t, os.WriteFile(path, file.Bytes(), 0o600))
	return path
}

func indexed(t testing.TB, path string, leafRows int64) string {
	t.Helper()
	job := index.Job{Output: filepath.Join(t.TempDir(), "stars.hats"), LeafRows: leafRows}
	job.Input.Path = path
	_, err := index.Run(t.Context(), job)
	testkit.Must(t, err)
	return job.Output
}

// The forms in which a catalogue is given.
const (
	inMemory = "memory"
	asText   = "text"
	asIndex  = "index"
	// asForeign is an index without the manifest that says that Skybeam wrote it.
	asForeign = "foreign"
)

// open returns a table in some form, and the path of a file or folder that has the same rows.
func open(t *testing.T, table *catalog.Table, form string, resources *catalog.Resources) (_ *catalog.Catalog, path string) {
	t.Helper()
	switch form {
	case inMemory:
		c, err := catalog.FromTable(t.Context(), table, catalog.Input{}, resources)
		testkit.Must(t, err)
		return c, save(t, table, "stars.parquet")
	case asText:
		path = save(t, table, "stars.ecsv")
	default:
		path = indexed(t, save(t, table, "stars.parquet"), max(int64(table.Len()/3), 50))
	}
	if form == asForeign {
		testkit.Must(t, os.Remove(filepath.Join(path, "catalog", "skybeam.json")))
	}
	c, err := catalog.Open(t.Context(), catalog.Input{Path: path}, resources)
	testkit.Must(t, err)
	t.Cleanup(c.Close)
	return c, path
}

func csvOf(t testing.TB, table *catalog.Table) string {
	t.Helper()
	var text strings.Builder
	testkit.Must(t, table.Write(&text, ".csv"))
	return text.String()
}

func sameLines(t *testing.T, got, want string) {
	t.Helper()
	gotLines, wantLines := strings.Split(got, "\n"), strings.Split(want, "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Fatalf("line %d of %d is\n%s\nwant, of %d,\n%s", i+1, len(gotLines), gotLines[i], len(wantLines), wantLines[i])
		}
	}
	if len(gotLines) != len(wantLines) {
		t.Fatalf("got %d lines, want %d", len(gotLines), len(wantLines))
	}
}

// sky returns stars all over the sphere.
func sky(random *rand.Rand, n int) (stars []brute.Star) {
	for range n {
		stars = append(stars, brute.Star{RA: 360 * random.Float64(), Dec: math.Asin(2*random.Float64()-1) * 180 / math.Pi})
	}
	return stars
}
