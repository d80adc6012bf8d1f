package index_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/runners/clustertest"
)

func TestMain(m *testing.M) { clustertest.Main(m, clustertest.Flink, clustertest.Spark) }

// crowds are where leaves and faces meet: a pole, RA 0, and corners of three faces and of four.
var crowds = []healpix.Point{{RA: 0, Dec: 90}, {RA: 0, Dec: 0}, {RA: 90, Dec: 41.810314895778596}, {RA: 225, Dec: 0}, {RA: 200, Dec: -30}}

// sky returns rows within about a spread, in degrees, of the crowds. Some share a position, and some have none.
func sky(r *rand.Rand, firstID, rows int, spread float64, crowds []healpix.Point) testkit.Table {
	table := testkit.Table{Names: []string{"id", "ra", "dec", "mag", "name"}}
	for i := range rows {
		v := crowds[r.IntN(len(crowds))].Vector()
		for axis := range v {
			v[axis] += r.NormFloat64() * spread * math.Pi / 180
		}
		p := healpix.PointOf(v)
		row := []string{fmt.Sprint(firstID + i), testkit.Float(p.RA), testkit.Float(p.Dec), fmt.Sprint(r.IntN(10), ".5"), strings.Repeat("x", r.IntN(4))}
		switch n := r.IntN(100); {
		case n < 10 && i > 0:
			copy(row[1:3], table.Rows[r.IntN(i)][1:3])
		case n == 10:
			row[1+r.IntN(2)] = ""
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}

// outcome is a job's rows, with the numbers in its summary.
type outcome struct {
	testkit.Table
	summary map[string]any
}

func (o outcome) count(name string) int { return int(o.summary[name].(float64)) }

func run(t *testing.T, args ...string) (o outcome) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "summary.json")
	if out := testkit.Succeed(t, append(args, "--summary", path)...); out.Stdout != "" {
		o.Table = testkit.ParseCSV(t, out.Stdout)
	}
	text, err := os.ReadFile(path)
	testkit.Must(t, err)
	testkit.Must(t, json.Unmarshal(text, &o.summary))
	return o
}

func checkSame(t *testing.T, what any, got, want outcome) {
	t.Helper()
	if !slices.Equal(got.Names, want.Names) || !slices.Equal(got.Lines(), want.Lines()) {
		t.Errorf("%v: %d rows of %v differ from the %d of %v", what, len(got.Rows), got.Names, len(want.Rows), want.Names)
	}
}

func checkRefused(t *testing.T, status int, phrase string, args ...string) {
	t.Helper()
	if out := testkit.Run(t, args...); out.Status != status || !strings.Contains(out.Stderr, phrase) || strings.Count(out.Stderr, "\n") != 1 {
		t.Errorf("%v: status %d, %q; want %d, %q", args, out.Status, out.Stderr, status, phrase)
	}
}

// asForeign copies an index's main catalogue without what only Skybeam writes.
func asForeign(t *testing.T, index string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "foreign")
	testkit.Must(t, os.CopyFS(dir, os.DirFS(filepath.Join(index, "catalog"))))
	testkit.Must(t, os.Remove(filepath.Join(dir, "skybeam.json")))
	return dir
}
