package pipelines_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/skybeam-project/skybeam/catalog"
	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/source/tap/taptest"
	"github.com/skybeam-project/skybeam/internal/storage/storagetest"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/pipelines/cone"
	"github.com/skybeam-project/skybeam/pipelines/group"
	"github.com/skybeam-project/skybeam/pipelines/index"
	"github.com/skybeam-project/skybeam/pipelines/info"
	"github.com/skybeam-project/skybeam/pipelines/match"
)

// archive is a table of a service, with the same rows in a file, and targets near some of them.
type archive struct {
	*taptest.Service
	address, file, targets string
}

// starsNear returns n rows around each of some places, which move up to 2 arcsec a year.
func starsNear(r *rand.Rand, places []healpix.Point, n int) testkit.Table {
	table := testkit.Table{Names: []string{"id", "ra", "dec", "east", "north", "err", "year", "z", "B-V"}}
	for _, place := range places {
		for range n {
			v := place.Vector()
			for axis := range v {
				v[axis] += r.NormFloat64() * (8 * healpix.Arcsec).Radians()
			}
			p, row := healpix.PointOf(v), []string{fmt.Sprint(1<<60 + len(table.Rows))}
			for _, value := range []float64{p.RA, p.Dec, 4000*r.Float64() - 2000, 4000*r.Float64() - 2000, 3 * r.Float64(), 1990 + 40*r.Float64(), 0.1 + r.Float64(), r.Float64()} {
				row = append(row, testkit.Float(value))
			}
			if r.IntN(20) == 0 {
				row[1+r.IntN(7)] = ""
			}
			table.Rows = append(table.Rows, row)
		}
	}
	return table
}

func newArchive(t *testing.T, service *taptest.Service) archive {
	r, dir := rand.New(rand.NewPCG(5, 6)), t.TempDir()
	places := []healpix.Point{{RA: 0, Dec: 90}, {RA: 0, Dec: 0}, {RA: 180, Dec: -45}}
	for range 400 {
		places = append(places, healpix.Point{RA: 360 * r.Float64(), Dec: math.Asin(2*r.Float64()-1) * 180 / math.Pi})
	}
	service.Table, service.Limit = starsNear(r, places, 5), 300
	return archive{service, service.Start(t), service.WriteCSV(t, filepath.Join(dir, "stars.csv")),
		starsNear(r, places[:100], 2).WriteCSV(t, filepath.Join(dir, "targets.csv"))}
}

// with returns a catalogue with some options.
func with(path string, a match.Astrometry) match.Catalog {
	return match.Catalog{Input: pipelines.Input{Path: path}, Astrometry: a}
}

var northOfEquator = healpix.Region{Box: &healpix.Box{West: 300, East: 100, South: -1, North: 90}}

func in(region healpix.Region, c match.Catalog) match.Catalog {
	c.Region = region
	return c
}

// partialJobs need only some of a table's rows. They are given its path, and that of the targets.
func partialJobs(table, targets string) map[string]match.Job {
	a, b, all := match.File(targets), match.File(table), func(c ...match.Catalog) []match.Catalog { return c }
	errors := match.Astrometry{Error: "err,z:arcsec"}
	moves := match.Astrometry{Motion: "east,north:mas", Epoch: "2016"}
	dated := match.Astrometry{Epoch: "year"}
	const radius = 10 * healpix.Arcsec
	return map[string]match.Job{
		"all":             {Catalogs: all(a, b), Radius: radius, Counts: true},
		"best1":           {Catalogs: all(a, b), Radius: radius, Find: match.Best1, Join: "left"},
		"best2":           {Catalogs: all(b, a), Radius: radius, Find: match.Best2, Join: "right"},
		"mutual":          {Catalogs: all(b, a), Radius: radius, Find: match.Mutual},
		"best":            {Catalogs: all(a, b), Radius: radius, Find: match.Best, Where: "a.z < b.z"},
		"first of three":  {Catalogs: all(b, a, a), Radius: radius},
		"last of three":   {Catalogs: all(a, b, b), Radius: radius, Join: "left"},
		"errors":          {Catalogs: all(with(targets, errors), with(table, errors)), Sigma: 4},
		"capped errors":   {Catalogs: all(a, with(table, errors)), Sigma: 5, Radius: radius},
		"radii":           {Catalogs: all(a, with(table, match.Astrometry{Radius: "err:arcmin"}))},
		"lengths":         {Catalogs: all(with(targets, match.Astrometry{Redshift: "z"}), b), RadiusKpc: 60},
		"both move":       {Catalogs: all(with(targets, moves), with(table, moves)), Radius: radius, Epoch: "2012"},
		"it moves":        {Catalogs: all(with(targets, dated), with(table, moves)), Radius: radius},
		"it has dates":    {Catalogs: all(with(targets, moves), with(table, dated)), Radius: radius},
		"with a region":   {Catalogs: all(in(northOfEquator, b), a), Radius: radius},
		"a region, whole": {Catalogs: all(in(northOfEquator, b), a), Radius: radius, Join: "outer"},
		"two tables":      {Catalogs: all(b, in(northOfEquator, b)), Radius: radius},
		"itself":          {Catalogs: all(in(healpix.Region{Cone: &healpix.Cone{Radius: radius}}, b)), Radius: 2 * radius, Join: "left"},
	}
}

func wholeJobs(table, targets string) map[string]match.Job {
	a, b, all := match.File(targets), match.File(table), func(c ...match.Catalog) []match.Catalog { return c }
	return map[string]match.Job{
		"--join keeps its unmatched rows; make it the first": {Catalogs: all(a, b), Radius: 10 * healpix.Arcsec, Join: "right"},
		"--probability needs its density; select a region":   {Catalogs: all(with(table, match.Astrometry{Error: "4arcsec"}), a), Probability: true, Join: "inner"},
		"much of the sky is within reach":                    {Catalogs: all(a, b), Radius: 180, Find: match.Best1},
		"matched with itself; select a region":               {Catalogs: all(b), Radius: 10 * healpix.Arcsec},
		"nothing bounds how far its rows reach":              {Catalogs: all(a, with(table, match.Astrometry{Error: "err*2:arcsec"}))},
		"east, north do not bound how far its stars move":    {Catalogs: all(a, with(table, match.Astrometry{Motion: "east,north:arcsec", Epoch: "2000.001"})), Epoch: "2000", Radius: 10 * healpix.Arcsec},
	}
}

func runMatch(ctx context.Context, t *testing.T, job match.Job) ([]string, match.Result, error) {
	var text strings.Builder
	job.Stdout, job.Staging = &text, t.TempDir()
	result, err := match.Run(ctx, job)
	return slices.Sorted(strings.Lines(text.String())), result, err
}

// checkAsLocal returns the result of a job on the service.
func checkAsLocal(ctx context.Context, t *testing.T, name string, local, remote match.Job) match.Result {
	t.Helper()
	want, _, err := runMatch(t.Context(), t, local)
	testkit.Must(t, err)
	got, result, err := runMatch(ctx, t, remote)
	if err != nil || !slices.Equal(got, want) || result.Pairs < 2 {
		t.Errorf("%s: %d lines differ from the %d of the local match: %v", name, len(got), len(want), err)
	}
	return result
}

func TestAnArchiveIsFetchedOnlyWithinReach(t *testing.T) {
	a := newArchive(t, &taptest.Service{IsHuge: true})
	local := partialJobs(a.file, a.targets)
	for name, job := range partialJobs(a.address, a.targets) {
		ctx := t.Context()
		if name == "it moves" || name == "itself" {
			ctx = staging.AsIfRemote(ctx)
		}
		result := checkAsLocal(ctx, t, name, local[name], job)
		for _, input := range result.Inputs {
			if input.Path == a.address && (input.Format != "TAP" || int(input.Rows) > len(a.Rows)/2) {
				t.Errorf("%s: it read %+v", name, input)
			}
		}
		if result.FalseShare != nil && name != "a region, whole" {
			t.Errorf("%s: false pairs are estimated without the rows beyond the radius", name)
		}
	}
}

func TestOnlyASmallArchiveIsFetchedWhole(t *testing.T) {
	small, huge := newArchive(t, &taptest.Service{}), newArchive(t, &taptest.Service{IsHuge: true})
	local := wholeJobs(small.file, small.targets)
	for name, job := range wholeJobs(small.address, small.targets) {
		checkAsLocal(t.Context(), t, name, local[name], job)
	}
	for want, job := range wholeJobs(huge.address, huge.targets) {
		_, _, err := runMatch(t.Context(), t, job)
		storagetest.Fails(t, err, huge.address, "more than 2,000,000 rows", want)
	}
}

func TestOnlyTheColumnsInUseAreFetched(t *testing.T) {
	a := newArchive(t, &taptest.Service{})
	job := func(path string) match.Job {
		b := match.Catalog{Input: pipelines.Input{Path: path, Columns: []string{"B-V"}, Where: "z > 0.5"}}
		return match.Job{Catalogs: []match.Catalog{match.File(a.targets), b}, Radius: 10 * healpix.Arcsec}
	}
	checkAsLocal(t.Context(), t, "columns", job(a.file), job(a.address))
	for _, q := range a.Seen().Queries {
		if q.IsForRows() && (!strings.HasPrefix(q.Text, `SELECT ra, dec, z, "B-V" FROM`) || strings.Contains(q.Text, "z >")) {
			t.Fatalf("it asked for %.80s", q.Text)
		}
	}
}

func TestOtherJobsReadAnArchive(t *testing.T) {
	a, ctx := newArchive(t, &taptest.Service{IsHuge: true}), t.Context()
	rowsOf := func(path string) (lines []string) {
		var text strings.Builder
		_, err := cone.Run(ctx, cone.Job{Input: pipelines.Input{Path: path, Region: healpix.Region{Cone: &healpix.Cone{Radius: 25}}}, Stdout: &text})
		testkit.Must(t, err)
		_, err = group.Run(ctx, group.Job{Input: pipelines.Input{Path: path, Region: northOfEquator, Columns: []string{"id"}}, Radius: 10 * healpix.Arcsec,
			ID: "id", Keep: "singles", Stdout: &text})
		testkit.Must(t, err)
		return slices.Sorted(strings.Lines(text.String()))
	}
	job := index.Job{Input: pipelines.Input{Path: a.address}, Output: filepath.Join(t.TempDir(), "stars.hats"), Append: true}
	_, err := index.Run(ctx, job)
	storagetest.Fails(t, err, "the job reads every row; select a region of it with --cone, --box or --moc")
	job.Input.Region = northOfEquator
	for _, again := range []bool{false, true} {
		result, err := index.Run(ctx, job)
		if err != nil || result.Skipped != again {
			t.Fatalf("%+v, %v", result, err)
		}
	}
	if got, want := rowsOf(a.address), rowsOf(a.file); len(want) < 100 || !slices.Equal(got, want) {
		t.Errorf("%d lines differ from the %d of the file", len(got), len(want))
	}
	checkAsLocal(ctx, t, "the index", match.Job{Catalogs: []match.Catalog{in(northOfEquator, match.File(a.file)), match.File(a.file)}},
		match.Job{Catalogs: []match.Catalog{match.File(job.Output), match.File(a.file)}})

	for count, want := range map[bool]int{false: 2e6, true: len(a.Rows)} {
		r, err := info.Run(ctx, pipelines.Input{Path: a.address}, count)
		if err != nil || int(r.Rows) != want || r.HasMore == count || r.Format != "TAP" || r.Position != "ra and dec" || len(r.Columns) != len(a.Names) {
			t.Errorf("%+v, %v", r, err)
		}
	}
	_, err = catalog.Open(ctx, catalog.Input{Path: a.address}, nil)
	storagetest.Fails(t, err, "only a job reads")
}

func TestAComputedAddressIsFetchedOnceForEachJob(t *testing.T) {
	var requests atomic.Int64
	server := storagetest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		n := requests.Add(1)
		w.Header().Set("Last-Modified", "Mon, 02 Jan 2006 15:04:05 GMT")
		fmt.Fprintf(w, "request,ra,dec\n%d,100,20\n", n)
	}))
	query := match.File(server.URL + "/sync?query=1")
	for job := range int64(2) {
		lines, _, err := runMatch(t.Context(), t, match.Job{Catalogs: []match.Catalog{query, query}})
		if err != nil || requests.Load() != job+1 || !strings.HasPrefix(lines[0], fmt.Sprint(job+1, ",")) {
			t.Errorf("job %d gives %q after %d requests: %v", job, lines, requests.Load(), err)
		}
	}
}
