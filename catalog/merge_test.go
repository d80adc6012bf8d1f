package catalog_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/catalog"
	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/internal/testkit/brute"
	"github.com/skybeam-project/skybeam/pipelines/group"
	"github.com/skybeam-project/skybeam/pipelines/match"
	"github.com/skybeam-project/skybeam/pipelines/merge"
)

// The jobs pass every row and value through files, as on a cluster.
func TestMergesAndStatisticsGiveThePipelinesRows(t *testing.T) {
	for seed := range testkit.Rounds(2, 24) {
		r, ctx := rand.New(rand.NewPCG(uint64(seed), 22)), staging.AsIfRemote(t.Context())
		var text strings.Builder
		job := merge.Job{Radius: healpix.Arcmin, Epoch: "2000", BlockRows: 300, Stdout: &text}
		job.Memory = pick[int64](r, 0, 4<<20)
		centre, rows := pick(r, brute.Centres...), pick(r, 300, 2000)
		var catalogs []*catalog.Catalog
		for i := range 3 {
			stars := brute.Field(r, centre, job.Radius.Degrees()*math.Sqrt(float64(rows)), rows, 360)
			c, path := open(t, tableOf(r, stars, job.Radius), forms[(seed+i)%len(forms)], nil)
			in := match.File(path)
			in.Error = "err"
			if i == 1 {
				in.Epoch, in.Motion = "date", "mu_a,mu_d:mas"
			}
			catalogs, job.Catalogs = append(catalogs, c.With(in.Astrometry)), append(job.Catalogs, in)
		}
		want, err := merge.Run(ctx, job)
		testkit.Must(t, err)
		table, got, err := catalog.Merge(t.Context(), job.MergeOptions(), catalogs...)
		testkit.Must(t, err)
		sameLines(t, csvOf(t, table), text.String())
		if got.Objects != want.Objects || got.Crowded != want.Crowded || got.SeenBy[1] == 0 || want.Blocks < 2 {
			t.Errorf("seed %d: got %+v, want %+v", seed, got, want)
		}

		text.Reset()
		groups := group.Job{
			Input: job.Catalogs[2].Input, Radius: 2 * job.Radius, Link: "a.name != b.name", Keep: pick(r, "mean", "max:mag"),
			ID: "name", Aggregate: "max(id),median(mag)", BlockRows: 100, Stdout: &text,
		}
		_, err = group.Run(ctx, groups)
		testkit.Must(t, err)
		table, _, err = catalog.Group(t.Context(), groups.GroupOptions(), catalogs[2].With(catalog.Astrometry{}))
		testkit.Must(t, err)
		sameLines(t, csvOf(t, table), text.String())
	}
}

func TestStatisticsKeepTheTypesOfIdsAndDates(t *testing.T) {
	const rows = "n,ra,dec,id,name,seen\n1,359.9999,2,4295806720000000002,ZTF1,2020-01-02\n2,0.0001,2,4295806720000000001,ZTF2,2019-05-06\n3,,,7,lost,\n"
	for want, o := range map[string]catalog.GroupOptions{
		"n,group_id,group_size,min_id,last\n1,ZTF1,2,4295806720000000001,2020-01-02\n3,lost,1,7,\n": {Keep: "first", ID: "name", Aggregate: "min(id),last=max(seen)"},
		"n,group_id,group_size\n1,4295806720000000002,2\n2,4295806720000000002,2\n3,7,1\n":          {ID: "id"},
	} {
		table, _, err := catalog.Group(t.Context(), o, openText(t, rows, "n"))
		testkit.Must(t, err)
		sameLines(t, csvOf(t, table), want)
	}
}

func TestFaultsOfGroupsAndMergesNameTheirCause(t *testing.T) {
	c := openText(t, "ra,dec,mag,pmra,pmdec,year\n1,2,3,4,5,2000\n")
	for cause, o := range map[string]catalog.GroupOptions{
		"write count, mean": {Aggregate: "sum(mag)"}, `no column "flux"`: {Aggregate: "mean(flux)"}, `no column "mag+1"`: {ID: "mag+1"},
		"second column mean_mag": {Aggregate: "mean(mag),mean(mag)"}, "second column ra": {Keep: "mean", Aggregate: "ra=min(mag)"},
	} {
		if _, _, err := catalog.Group(t.Context(), o, c); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%+v gives %v, want %q", o, err, cause)
		}
	}
	for cause, with := range map[string][]catalog.Astrometry{
		"from 2 to 16": {{}}, "of all the catalogues or of none": {{Error: "1"}, {}}, "one radius for all": {{}, {Radius: "1"}},
		"at one date": {{Epoch: "2016", Motion: "pmra,pmdec:mas"}, {Epoch: "year"}},
	} {
		var catalogs []*catalog.Catalog
		for i, a := range with {
			catalogs = append(catalogs, []*catalog.Catalog{c, openText(t, "ra,dec,year\n1,2,2000\n")}[i].With(a))
		}
		if _, _, err := catalog.Merge(t.Context(), catalog.MergeOptions{}, catalogs...); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%+v gives %v, want %q", with, err, cause)
		}
	}
}
