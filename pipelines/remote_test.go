package pipelines_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/swath/meteor/meteortest"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/pipelines/cone"
	"github.com/skybeam-project/skybeam/pipelines/geotiff"
	"github.com/skybeam-project/skybeam/pipelines/group"
	"github.com/skybeam-project/skybeam/pipelines/index"
	"github.com/skybeam-project/skybeam/pipelines/match"
	"github.com/skybeam-project/skybeam/pipelines/synth"
)

// makeSky returns the paths of two synthetic catalogues.
func makeSky(ctx context.Context, t *testing.T, options pipelines.Options, rows int64, format string) (a, b string) {
	t.Helper()
	dir := t.TempDir()
	_, err := synth.Run(ctx, synth.Job{Dir: dir, RowsA: rows, RowsB: 2 * rows, Sky: "field", Format: format, Options: options})
	testkit.Must(t, err)
	return filepath.Join(dir, "a."+format), filepath.Join(dir, "b."+format)
}

// everyGraph runs a job for each shape of graph, and returns what each wrote.
func everyGraph(ctx context.Context, t *testing.T, options pipelines.Options) map[string]string {
	a, b := makeSky(ctx, t, options, 1500, "csv")
	indexOf := func(path string) string {
		job := index.Job{Input: pipelines.Input{Path: path}, Output: filepath.Join(t.TempDir(), "rows.hats"), LeafRows: 500, Options: options}
		_, err := index.Run(ctx, job)
		testkit.Must(t, err)
		return job.Output
	}
	indexA, indexB := match.File(indexOf(a)), match.File(indexOf(b))
	withErrors, moving := match.File(a), match.File(b)
	dated := match.File(testkit.Table{Names: []string{"ra", "dec", "year"}, Rows: datedRows(t, a)}.WriteCSV(t, filepath.Join(t.TempDir(), "dated.csv")))
	withErrors.Error, dated.Epoch, moving.Epoch, moving.Motion = "5arcsec", "year", "2016", "dec,dec:mas"

	written := map[string]string{}
	for name, job := range map[string]match.Job{
		"all":         {Catalogs: []match.Catalog{match.File(a), match.File(b)}, Join: "outer"},
		"one to one":  {Catalogs: []match.Catalog{match.File(a), match.File(b)}, Find: match.Best},
		"three":       {Catalogs: []match.Catalog{match.File(a), indexB, match.File(b)}},
		"probability": {Catalogs: []match.Catalog{withErrors, match.File(b)}, Probability: true},
		"dated":       {Catalogs: []match.Catalog{dated, moving}},
		"routed":      {Catalogs: []match.Catalog{match.File(a), match.File(b)}, Find: match.Best1, Radius: 180},
		"stored":      {Catalogs: []match.Catalog{indexA, indexB}, Find: match.Mutual},
	} {
		var text strings.Builder
		job.Radius, job.BlockRows, job.Stdout, job.Options = max(job.Radius, 30*healpix.Arcsec), 500, &text, options
		result, err := match.Run(ctx, job)
		testkit.Must(t, err)
		if result.Pairs < 100 || result.Blocks < 2 {
			t.Errorf("%s has %d pairs in %d blocks", name, result.Pairs, result.Blocks)
		}
		written[name] = text.String() + testkit.Float(result.MedianSeparation) + strings.Join(result.Hints, "")
	}

	var groups, inCone strings.Builder
	_, err := group.Run(ctx, group.Job{Input: pipelines.Input{Path: b}, Radius: healpix.Arcmin, SourceColumn: "file", BlockRows: 500, Stdout: &groups, Options: options})
	testkit.Must(t, err)
	_, err = cone.Run(ctx, cone.Job{Input: pipelines.Input{Path: b, Region: healpix.Region{Cone: &healpix.Cone{Radius: 180}}}, Stdout: &inCone, Options: options})
	testkit.Must(t, err)
	written["group"], written["cone"], written["map"] = strings.ReplaceAll(groups.String(), b, "B"), inCone.String(), mapOf(ctx, t, options)
	return written
}

func datedRows(t *testing.T, path string) (rows [][]string) {
	table := testkit.ReadTable(t, path)
	for i, ra := range table.Column(t, "ra") {
		rows = append(rows, []string{ra, table.Rows[i][slices.Index(table.Names, "dec")], testkit.Float(float64(2000 + i%20))})
	}
	return rows
}

var recording = meteortest.Bytes(meteortest.Pass{After: 400, Lines: 40, Wavelength: 600e3}.LRPT)

func mapOf(ctx context.Context, t *testing.T, options pipelines.Options) string {
	job := geotiff.Job{Output: filepath.Join(t.TempDir(), "map.tif"), Options: options}
	job.Paths = []string{filepath.Join(t.TempDir(), "pass")}
	testkit.Must(t, os.WriteFile(job.Paths[0], recording, 0o600))
	_, err := geotiff.Run(ctx, job)
	testkit.Must(t, err)
	image, err := os.ReadFile(job.Output)
	testkit.Must(t, err)
	return string(image)
}

// Prism encodes every element, and AsIfRemote every row and value, as a cluster does.
func TestEveryGraphWorksWithNoSharedMemory(t *testing.T) {
	options := pipelines.Options{Staging: t.TempDir()}
	want := everyGraph(t.Context(), t, options)
	options.Runner.Name = "prism"
	for name, got := range everyGraph(staging.AsIfRemote(t.Context()), t, options) {
		if got != want[name] {
			t.Errorf("%s wrote %d bytes that differ from the %d of a local run", name, len(got), len(want[name]))
		}
	}
}

func TestAWorkersErrorKeepsItsOptions(t *testing.T) {
	path := testkit.Table{Names: []string{"ra", "dec"}, Rows: [][]string{{"30", "10"}, {"40", "100"}}}.WriteCSV(t, filepath.Join(t.TempDir(), "swapped.csv"))
	_, err := group.Run(staging.AsIfRemote(t.Context()), group.Job{Input: pipelines.Input{Path: path}, Output: path + ".csv"})
	if err == nil || !strings.HasSuffix(err.Error(), "line 3: dec is 100, outside -90..90; if ra and dec are swapped, pass --ra1 dec --dec1 ra; to leave out such rows, pass --skip-bad-rows") {
		t.Errorf("got %v", err)
	}
}
