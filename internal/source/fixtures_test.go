package source

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/table/tabletest"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// seeded runs a test with each of some seeds.
func seeded(t *testing.T, seeds int, test func(t *testing.T, r *rand.Rand)) {
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { test(t, rand.New(rand.NewPCG(uint64(seed), 13))) })
	}
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// folderOf returns a folder that has files of these names and texts.
func folderOf(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		testkit.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		testkit.Must(t, os.WriteFile(path, []byte(text), 0o600))
	}
	return dir
}

// contents is all that was read of an input. A column's values are text, with ~ for null.
type contents struct {
	*Catalog
	points []healpix.Point
	values map[string][]string
	faults schema.Faults
}

func readAll(t *testing.T, input Input) (got contents, err error) {
	spec := Spec{Input: input, Number: 1}
	if err := spec.FindFiles(t.Context()); err != nil {
		return got, err
	}
	if got.Catalog, err = Open(t.Context(), spec, 1); err != nil {
		return got, err
	}
	s, packed := got.NewScanner(), got.Packed()
	defer s.Close()
	rows := schema.NewBatch(packed.Fields)
	for split := range got.Splits {
		if err := s.Scan(t.Context(), split, func() error { return s.Take(rows, s.Rows) }); err != nil {
			return got, err
		}
	}
	for row := range rows.Len() {
		got.points = append(got.points, PointsOf(rows).At(row))
	}
	got.values, got.faults = map[string][]string{}, s.Faults
	for _, i := range packed.Chosen {
		got.values[packed.Fields[i].Name] = tabletest.Lines(packed.Fields[i:i+1], rows[i:i+1])
	}
	return got, nil
}

// stars returns positions on whole seconds, of which the first is just south of the equator.
func stars(r *rand.Rand, n int) []healpix.Point {
	points := make([]healpix.Point, n)
	for i := range points {
		points[i] = healpix.Point{RA: float64(3600+r.IntN(82800)) / 240, Dec: float64(r.IntN(576000)-288000) / 3600}
	}
	points[0].Dec = -float64(1+r.IntN(3599)) / 3600
	return points
}

// inParts writes a number of hours or degrees with minutes and seconds.
func inParts(value float64, between string) string {
	seconds, sign := int(math.Round(math.Abs(value)*3600)), ""
	if value < 0 {
		sign = "-"
	}
	return fmt.Sprint(sign, seconds/3600, between, seconds/60%60, between, seconds%60)
}

// linesOf returns a header and a line for each point.
func linesOf(header string, points []healpix.Point, line func(i int, p healpix.Point) string) string {
	lines := []string{header}
	for i, p := range points {
		lines = append(lines, line(i, p))
	}
	return strings.Join(lines, "\n") + "\n"
}

func inDegrees(_ int, p healpix.Point) string { return fmt.Sprintf("%.9f,%.9f", p.RA, p.Dec) }

func checkPoints(t *testing.T, got []healpix.Point, err error, want []healpix.Point) {
	t.Helper()
	if err != nil || len(got) != len(want) {
		t.Fatalf("%d rows, want %d: %v", len(got), len(want), err)
	}
	for i := range want {
		if !(healpix.Separation(got[i], want[i]).Arcsec() < 0.01) {
			t.Fatalf("row %d is at %v, want %v", i, got[i], want[i])
		}
	}
}

func checkRefused(t *testing.T, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(option.Flags.Text(err), phrase) {
			t.Fatalf("the error is %v, want %q in it", err, phrase)
		}
	}
}

func ecsvOf(yaml []byte, rows string) string {
	return "# %ECSV 1.0\n# ---\n# " + strings.ReplaceAll(strings.TrimSpace(string(yaml)), "\n", "\n# ") + "\n" + rows
}
