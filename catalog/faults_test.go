package catalog_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skybeam-project/skybeam/catalog"
	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine/budget"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/pipelines/index"
	"github.com/skybeam-project/skybeam/schema/option"
)

func positions(ra, dec []float64) *catalog.Table {
	return catalog.NewTable(catalog.NewColumn("ra", ra), catalog.NewColumn("dec", dec))
}

func fromTable(t *testing.T, table *catalog.Table, resources *catalog.Resources) *catalog.Catalog {
	t.Helper()
	c, err := catalog.FromTable(t.Context(), table, catalog.Input{}, resources)
	testkit.Must(t, err)
	return c
}

func TestErrorsNameTheCauseInGoTerms(t *testing.T) {
	good := fromTable(t, positions([]float64{30, 40}, []float64{1, 2}), nil)
	matching := func(o catalog.Options, others ...*catalog.Catalog) error {
		_, _, err := catalog.Match(t.Context(), o, append([]*catalog.Catalog{good}, others...)...)
		return err
	}
	making := func(table *catalog.Table, in catalog.Input) error {
		_, err := catalog.FromTable(t.Context(), table, in, nil)
		return err
	}
	_, noColumn := good.Select(t.Context(), catalog.Selection{Columns: []string{"mag"}})
	_, noCone := good.Cone(t.Context(), healpix.Point{Dec: 91}, 1)
	_, noFile := catalog.Open(t.Context(), catalog.Input{Path: "nowhere.csv"}, nil)
	_, _, noCatalogue := catalog.Match(t.Context(), catalog.Options{})
	_, noResources := catalog.FromTable(t.Context(), positions(nil, nil), catalog.Input{}, &catalog.Resources{})
	_, _, otherType := catalog.Values[int64](positions(nil, nil), "ra")
	for want, err := range map[string]error{
		`Find is "nearest"; it must be all, best1, best2, mutual or best`: matching(catalog.Options{Find: "nearest"}),
		`so it goes only with Find "best1"`:                               matching(catalog.Options{Find: catalog.Best, Neighbours: 2}),
		`the table, row 2: dec is 100, outside -90..90; if ra and dec are swapped, pass catalogue 2's RA "dec"`: matching(catalog.Options{},
			fromTable(t, positions([]float64{30, 40}, []float64{1, 100}), nil)),
		"column dec has 1 rows, and the first column has 2": making(positions([]float64{1, 2}, []float64{1}), catalog.Input{}),
		"a catalogue is nil": matching(catalog.Options{}, nil), "NewResources": noResources,
		"it has no columns":              making(nil, catalog.Input{}),
		`catalogue 1's Unit is "parsec"`: making(positions(nil, nil), catalog.Input{Unit: "parsec"}),
		`no column "mag"`:                noColumn, "90": noCone, "nowhere.csv": noFile, "from 1 to 16": noCatalogue, "is float64, not int64": otherType,
	} {
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "--") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	err := matching(catalog.Options{Radius: -1})
	if typed, ok := errors.AsType[*option.Error](err); !ok || typed.Mentions()[0].Name != option.Radius || !errors.As(err, new(option.UsageError)) {
		t.Errorf("a negative radius gave %#v", err)
	}
}

func TestAListInHoursIsRefused(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var hours, degrees, dec []float64
	for range 200 {
		ra := 150 + random.Float64()
		hours, degrees, dec = append(hours, ra/15), append(degrees, ra), append(dec, random.Float64())
	}
	_, _, err := catalog.Match(t.Context(), catalog.Options{}, fromTable(t, positions(hours, dec), nil), fromTable(t, positions(degrees, dec), nil))
	if err == nil || !strings.Contains(err.Error(), `pass catalogue 1's Unit "hour"`) {
		t.Errorf("got %v", err)
	}
}

func TestAResultGrowsToTheBudgetAndNoFurther(t *testing.T) {
	resources := catalog.NewResources(1, 256<<20)
	pile := func(rows int) *catalog.Catalog {
		return fromTable(t, positions(slices.Repeat([]float64{30}, rows), make([]float64, rows)), resources)
	}
	if _, _, err := catalog.Match(t.Context(), catalog.Options{}, pile(30_000)); !errors.Is(err, catalog.ErrTooLarge) {
		t.Errorf("900 million pairs gave %v", err)
	}
	table, _, err := catalog.Match(t.Context(), catalog.Options{}, pile(500))
	testkit.Must(t, err)
	if table.Len() != 500*499 {
		t.Errorf("got %d pairs", table.Len())
	}
}

func TestARequestEndsWithItsContextOrItsCatalogue(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	c, _ := open(t, tableOf(random, sky(random, 100), healpix.Arcsec), asIndex, nil)
	requests := func(ctx context.Context, want error) {
		_, coneErr := c.Cone(ctx, healpix.Point{}, 90)
		_, _, matchErr := catalog.Match(ctx, catalog.Options{}, c)
		if !errors.Is(coneErr, want) || !errors.Is(matchErr, want) {
			t.Errorf("got %v and %v, want %v", coneErr, matchErr, want)
		}
	}
	requests(t.Context(), nil)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	requests(cancelled, context.Canceled)
	c.Close()
	requests(t.Context(), catalog.ErrClosed)
}

func TestAReplacedIndexAsksToBeOpenedAgain(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	c, path := open(t, tableOf(random, sky(random, 100), healpix.Arcsec), asIndex, nil)
	job := index.Job{Input: catalog.Input{Path: save(t, tableOf(random, sky(random, 200), healpix.Arcsec), "more.parquet")}, Output: path, Append: true}
	_, err := index.Run(t.Context(), job)
	testkit.Must(t, err)
	if _, err := c.Cone(t.Context(), healpix.Point{}, 180); !errors.Is(err, catalog.ErrChanged) {
		t.Errorf("got %v", err)
	}
}

func TestASelectionOnlyNarrows(t *testing.T) {
	c, err := catalog.FromTable(t.Context(), positions([]float64{30, 40, 50, 60}, []float64{1, 2, 3, 4}), catalog.Input{Where: "dec > 1"}, catalog.NewResources(1, 1))
	testkit.Must(t, err)
	for where, want := range map[string][]float64{"": {40, 50, 60}, "ra < 45 or ra > 55": {40, 60}, "ra > 0) or (ra > 0": nil} {
		var got []float64
		if view, err := c.Select(t.Context(), catalog.Selection{Columns: []string{"ra"}, Where: where}); err == nil {
			found, err := view.Cone(t.Context(), healpix.Point{}, 180)
			testkit.Must(t, err)
			got, _, _ = catalog.Values[float64](found, "ra")
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q gave %v, want %v", where, got, want)
		}
	}
}

// A small cone goes ahead while a job has all the memory, but not one that needs a reader of its own.
func TestOnlyASmallConeRunsWithoutAClaim(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	table := tableOf(random, sky(random, 6000), healpix.Arcsec)
	for memory, want := range map[int64]error{64 << 20: nil, 1 << 20: context.DeadlineExceeded} {
		resources := catalog.NewResources(1, memory)
		c, _ := open(t, table, asIndex, resources)
		all, err := resources.Claim(t.Context(), budget.Needs{})
		testkit.Must(t, err)
		ctx, cancel := context.WithTimeout(t.Context(), map[bool]time.Duration{true: time.Minute, false: 50 * time.Millisecond}[want == nil])
		if _, err := c.Cone(ctx, healpix.Point{RA: 45, Dec: 40}, 1); !errors.Is(err, want) {
			t.Errorf("with %d bytes: got %v, want %v", memory, err, want)
		}
		cancel()
		all.Release()
	}
}

func TestItImportsNeitherBeamNorStaging(t *testing.T) {
	imports, err := exec.Command("go", "list", "-deps", ".").Output()
	testkit.Must(t, err)
	for name := range strings.FieldsSeq(string(imports)) {
		if strings.Contains(name, "apache/beam") || strings.HasSuffix(name, "/staging") {
			t.Errorf("it imports %s", name)
		}
	}
}
