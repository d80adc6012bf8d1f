package catalog_test

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/catalog"
	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/internal/testkit/brute"
	"github.com/skybeam-project/skybeam/pipelines/match"
)

func openText(t *testing.T, text string, columns ...string) *catalog.Catalog {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rows.csv")
	testkit.Must(t, os.WriteFile(path, []byte(text), 0o600))
	c, err := catalog.Open(t.Context(), catalog.Input{Path: path, Columns: columns}, nil)
	testkit.Must(t, err)
	return c
}

func TestConditionsReadWordsDatesAndWholeIds(t *testing.T) {
	const rows = "n,ra,dec,id,band,seen,B-V\n" +
		"1,1,2,4295806720000000001,g,2020-01-02,0.5\n2,1,2,4295806720000000002,r,2019-05-06,\n3,1,2,4295806720000000001,g,2021-01-01,0.7\n"
	c := openText(t, rows, "n")
	for condition, want := range map[string]string{
		"a.id == b.id": "13 31", "a.id < b.id": "12 32", "b.id - a.id == 1": "12 32", "a.band != b.band": "12 21 23 32", "a.seen < b.seen": "13 21 23",
		`a.band == "r" and b.n in [3]`: "23", `a["B-V"] < b["B-V"]`: "13", `b["B-V"] is null`: "12 32", "A.N > B.n and a.dec == 2": "21 31 32",
	} {
		table, _, err := catalog.Match(t.Context(), catalog.Options{Where: condition}, c)
		testkit.Must(t, err)
		var got []string
		for _, row := range testkit.ParseCSV(t, csvOf(t, table)).Rows {
			got = append(got, row[0]+row[1])
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s gives %v, want %s", condition, got, want)
		}
	}
}

func TestFaultsInExpressionsAndRadiiNameTheirCause(t *testing.T) {
	c := openText(t, "ra,dec,z,size,note\n1,2,0.1,3,4\n1,2,0.1,3,bright\n")
	for cause, with := range map[string]struct {
		catalog.Options
		b catalog.Astrometry
	}{
		"write a.z or b.z":                {Options: catalog.Options{Where: "z < 1"}},
		"neither a nor b":                 {Options: catalog.Options{Where: "c.z < 1"}},
		"did you mean size":               {Options: catalog.Options{Score: "b.sise"}},
		"where true or false is needed":   {Options: catalog.Options{Where: "a.z - b.z"}},
		"sep_kpc needs a redshift":        {Options: catalog.Options{Score: "sep_kpc"}},
		`line 3: note is "bright"`:        {Options: catalog.Options{Where: "b.note > 1"}},
		`line 3: note is "bright", which`: {b: catalog.Astrometry{Radius: "2*note:arcsec"}},
		"name its column with":            {Options: catalog.Options{RadiusKpc: 30}},
		"is a length, which needs":        {b: catalog.Astrometry{Radius: "size:kpc"}},
		"an expression has no unit":       {b: catalog.Astrometry{Radius: "size/2"}},
		`no column "sise"`:                {b: catalog.Astrometry{Error: "sise/2:arcsec"}},
		"does not go with":                {b: catalog.Astrometry{Error: "1arcsec", Radius: "1arcsec"}},
		"goes with Probability":           {b: catalog.Astrometry{Prior: "z"}},
		"weighed by itself":               {catalog.Options{Probability: true, Find: catalog.Best}, catalog.Astrometry{Error: "1", Prior: "z"}},
		"no other radius":                 {catalog.Options{AutoRadius: true}, catalog.Astrometry{Error: "1arcsec"}},
	} {
		if _, _, err := catalog.Match(t.Context(), with.Options, c, c.With(with.b)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%+v gives %v, want %q", with, err, cause)
		}
	}
}

func TestRowsWithoutARedshiftOrARadiusAreCounted(t *testing.T) {
	a, b := openText(t, "ra,dec\n1,2\n"), openText(t, "ra,dec,z,size\n1,2,0.1,\n1,2,0,1\n1,2,,1\n1,2,-1,-1\n1,2,99,1\n")
	_, s, err := catalog.Match(t.Context(), catalog.Options{RadiusKpc: 30}, a, b.With(catalog.Astrometry{Redshift: "z"}))
	if err != nil || s.Pairs != 1 || s.Inputs[1].RowsWithoutRedshift != 4 {
		t.Errorf("within a length: %+v, %v", s, err)
	}
	table, s, err := catalog.Match(t.Context(), catalog.Options{}, a, b.With(catalog.Astrometry{Redshift: "z", Radius: "size:arcsec"}))
	testkit.Must(t, err)
	if kpc := testkit.ParseCSV(t, csvOf(t, table)).Column(t, "sep_kpc"); s.Pairs != 3 || s.Inputs[1].RowsWithoutRadius != 2 || strings.Join(kpc, "") != "" {
		t.Errorf("within their radii: %+v, with %q", s, kpc)
	}
}

// An index knows the range of each column, which bounds the column but no expression of it.
func TestRadiiAndMotionsOfAnIndexReachAsFarAsThoseOfItsFile(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 17))
	few, _ := open(t, tableOf(r, brute.Field(r, brute.Centres[8], 1, 40, 360), healpix.Arcmin), inMemory, nil)
	many := tableOf(r, brute.Field(r, brute.Centres[8], 1, 30_000, 360), 3*healpix.Arcmin)
	held, _ := open(t, many, inMemory, nil)
	index, _ := open(t, many, asIndex, nil)
	for _, c := range []struct {
		epoch string
		catalog.Astrometry
		skips bool
	}{
		{"", catalog.Astrometry{Radius: "err"}, true},
		{"", catalog.Astrometry{Radius: "10*err:arcsec"}, false},
		{"2000", catalog.Astrometry{Radius: "err", Epoch: "date + 30", Motion: "mu_a,mu_d:mas"}, false},
		{"2000", catalog.Astrometry{Radius: "err", Epoch: "date", Motion: "9*mu_a,mu_d:mas"}, false},
	} {
		o := catalog.Options{Epoch: c.epoch}
		want, _, err := catalog.Match(t.Context(), o, few, held.With(c.Astrometry))
		testkit.Must(t, err)
		got, s, err := catalog.Match(t.Context(), o, few, index.With(c.Astrometry))
		testkit.Must(t, err)
		sameLines(t, csvOf(t, got), csvOf(t, want))
		if read := s.Inputs[1].RowsRead; (read < 20_000) != c.skips || s.Pairs == 0 {
			t.Errorf("%+v reads %d rows for %d pairs", c, read, s.Pairs)
		}
	}
}

func TestAnExpressionGivesWhatAColumnOfItsValuesDoes(t *testing.T) {
	a := openText(t, "n,ra,dec,east,north,half,day\n1,10,0,3600,0,1800,0\n2,20,0,0,0,0,0\n", "n")
	b := openText(t, "m,ra,dec,year,since\n1,10.01,0,2010,10\n2,20.01,0,2010,10\n", "m")
	for _, with := range [][2]catalog.Astrometry{
		{{Epoch: "2000", Motion: "east,north:mas/yr"}, {Epoch: "year"}},
		{{Epoch: "day + 51544.5", Motion: "2*half,min(north, 5):mas/yr"}, {Epoch: "since+2000"}},
	} {
		table, s, err := catalog.Match(t.Context(), catalog.Options{}, a.With(with[0]), b.With(with[1]))
		testkit.Must(t, err)
		if text := csvOf(t, table); s.Pairs != 1 || !strings.Contains(text, "\n1,1,") {
			t.Errorf("%+v gives %s", with, text)
		}
	}
}

func TestAnAutomaticRadiusFollowsTheScatter(t *testing.T) {
	for _, sigma := range []healpix.Angle{50 * healpix.Mas, 8 * healpix.Arcsec} {
		r := rand.New(rand.NewPCG(2, 17))
		var a, b []brute.Star
		for i := range 20_000 {
			b = append(b, brute.Star{RA: 100 + 6*r.Float64(), Dec: 6 * r.Float64()})
			if i%5 == 0 {
				a = append(a, brute.Star{RA: b[i].RA + sigma.Degrees()*r.NormFloat64(), Dec: b[i].Dec + sigma.Degrees()*r.NormFloat64()})
			}
		}
		first, _ := open(t, tableOf(r, a, sigma), inMemory, nil)
		second, _ := open(t, tableOf(r, b, sigma), inMemory, nil)
		_, s, err := catalog.Match(t.Context(), catalog.Options{AutoRadius: true, Find: catalog.Best1}, first, second)
		testkit.Must(t, err)
		_, same, err := catalog.Match(t.Context(), catalog.Options{Radius: healpix.Angle(s.ChosenRadius / 3600), Find: catalog.Best1}, first, second)
		if sigmas := s.ChosenRadius / sigma.Arcsec(); err != nil || math.Abs(sigmas-3.5) > 1 || s.Pairs != same.Pairs || !strings.Contains(s.Rule, "chosen") {
			t.Errorf("a scatter of %v gives %d pairs %s, %v", sigma, s.Pairs, s.Rule, err)
		}
	}
	lone := openText(t, "ra,dec\n100,50\n")
	if _, _, err := catalog.Match(t.Context(), catalog.Options{AutoRadius: true}, lone, openText(t, "ra,dec\n200,50\n")); err == nil {
		t.Error("a radius is chosen where there are no pairs")
	}
}

// The jobs pass every row and value through files, as on a cluster, and make their trials so too.
func TestConditionsAndPriorsGiveThePipelinesRows(t *testing.T) {
	for seed := range testkit.Rounds(3, 24) {
		r := rand.New(rand.NewPCG(uint64(seed), 26))
		job := []match.Job{
			{RadiusKpc: 500, Where: "a.name != b.name and a.id < b.id", Score: "sep_kpc", Find: match.Best, Join: "outer"},
			{Probability: true, Neighbours: 2, Join: "left", Report: filepath.Join(t.TempDir(), "report.html")},
			{AutoRadius: true, Find: match.Best1},
		}[seed%3]
		with := [][]catalog.Astrometry{
			{{Radius: "3*err:arcsec"}, {Redshift: "mag"}}, {{Error: "err"}, {Error: "err", Prior: "mag,date"}, {Error: "err/2:arcsec", Prior: "mag"}}, {{}, {}},
		}[seed%3]
		var catalogs []*catalog.Catalog
		var objects []brute.Star
		for range 1500 {
			objects = append(objects, brute.Star{RA: 100 + r.Float64(), Dec: r.Float64()})
		}
		for i, astrometry := range with {
			var stars []brute.Star
			for _, at := range r.Perm(len(objects))[:1000] {
				stars = append(stars, brute.Star{RA: objects[at].RA + r.NormFloat64()/3600, Dec: objects[at].Dec + r.NormFloat64()/3600})
			}
			c, path := open(t, tableOf(r, stars, 10*healpix.Arcsec), forms[(seed+i)%len(forms)], nil)
			catalogs, job.Catalogs = append(catalogs, c.With(astrometry)), append(job.Catalogs, match.Catalog{Input: catalog.Input{Path: path}, Astrometry: astrometry})
		}
		var text strings.Builder
		job.Stdout, job.BlockRows = &text, 200
		want, err := match.Run(staging.AsIfRemote(t.Context()), job)
		testkit.Must(t, err)
		table, got, err := catalog.Match(t.Context(), job.MatchOptions(), catalogs...)
		testkit.Must(t, err)
		sameLines(t, csvOf(t, table), text.String())
		if counts(got, true) != counts(want, true) || !slices.Equal(got.Cuts, want.Cuts) || got.Pairs < 100 || (got.Cuts != nil) != job.Probability {
			t.Errorf("seed %d: got %+v, want %+v", seed, got, want)
		}
	}
}
