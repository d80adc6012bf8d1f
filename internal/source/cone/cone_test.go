package cone_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine/budget"
	"github.com/skybeam-project/skybeam/internal/engine/pack"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/source/cone"
	"github.com/skybeam-project/skybeam/internal/source/partition"
	"github.com/skybeam-project/skybeam/internal/table/format"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/internal/testkit/brute"
	"github.com/skybeam-project/skybeam/internal/testkit/inmemory"
	"github.com/skybeam-project/skybeam/schema"
)

func open(t *testing.T, spec source.Spec) *source.Catalog {
	c, err := source.Open(t.Context(), spec, 2)
	testkit.Must(t, err)
	return c
}

// inside returns the ids of the stars in a cone, with their distances in arcseconds.
func inside(stars []brute.Star, c healpix.Cone) (ids []int64, seps []float64) {
	for id, s := range stars {
		if sep := s.Vector().Angle(brute.Star{RA: c.Centre.RA, Dec: c.Centre.Dec}.Vector()); sep <= c.Radius.Degrees() {
			ids, seps = append(ids, int64(id)), append(seps, sep*3600)
		}
	}
	return ids, seps
}

func near(a, b float64) bool { return math.Abs(a-b) < 1e-6 }

func TestASearcherAndAJobFindTheRowsOfBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, centre := range brute.Centres {
		stars := brute.Field(random, centre, 0.01, 300, 180)
		spec := inmemory.Spec(stars, 3)
		searcher := cone.NewSearcher(open(t, spec))
		for _, radius := range []healpix.Angle{1, 1e-7, 0.01} {
			c := healpix.Cone{Centre: healpix.Point{RA: centre.RA, Dec: centre.Dec * 0.99999}, Radius: radius}
			wantIDs, wantSeps := inside(stars, c)
			_, batches, err := searcher.Search(t.Context(), c, 1<<20)
			var ids []int64
			var seps []float64
			for _, b := range batches {
				ids, seps = append(ids, schema.Values[int64](&b[0])...), append(seps, schema.Values[float64](&b[3])...)
			}
			if err != nil || !slices.Equal(ids, wantIDs) || !slices.EqualFunc(seps, wantSeps, near) {
				t.Fatalf("%v: a search gave %d rows, not %d: %v", c, len(ids), len(wantIDs), err)
			}

			spec.Region.Cone, ids, seps = &c, nil, nil
			for _, row := range job(t, spec).Rows {
				id, _ := strconv.ParseInt(row[0], 10, 64)
				sep, _ := strconv.ParseFloat(row[3], 64)
				ids, seps = append(ids, id), append(seps, sep)
			}
			if !slices.Equal(ids, wantIDs) || !slices.EqualFunc(seps, wantSeps, near) {
				t.Fatalf("%v: a job gave %d rows, not %d", c, len(ids), len(wantIDs))
			}
		}
	}
}

func job(t *testing.T, spec source.Spec) testkit.Table {
	work, p := inmemory.Workspace(t, ""), &cone.Plan{Catalog: open(t, spec), Format: format.CSV}
	catalogs := partition.Catalogs{p.Catalog}
	census := partition.NewCensus(catalogs)
	var packs []schema.Pack
	var tally schema.Tally
	inmemory.Lanes(t, inmemory.Tasks(catalogs.AllSplits()), func() *partition.Partitioner { return cone.NewPartitioner(work, p) }, func(lane partition.Result) {
		packs = append(packs, lane.Packs...)
		census.Merge(lane.Census)
	})
	inmemory.Lanes(t, pack.ByBlock(packs), func() *cone.Writer { return cone.NewWriter(work, p, census) }, tally.Add)
	return inmemory.Read(t, work, p.Fields(census), tally.Pieces)
}

func TestASearcherKeepsToItsMemoryAndRecovers(t *testing.T) {
	stars := slices.Repeat([]brute.Star{{RA: 100, Extra: []float64{1}}}, 60_000)
	s, c := cone.NewSearcher(open(t, inmemory.Spec(stars, 1, "SEP_arcsec"))), healpix.Cone{Centre: healpix.Point{RA: 100}, Radius: 1}
	if _, _, err := s.Search(t.Context(), c, 3<<20); !errors.Is(err, budget.ErrShort) {
		t.Errorf("got %v", err)
	}
	fields, batches, err := s.Search(t.Context(), c, 64<<20)
	testkit.Must(t, err)
	var ids []int64
	for _, b := range batches {
		ids = append(ids, schema.Values[int64](&b[0])...)
	}
	if want, _ := inside(stars, c); !slices.Equal(ids, want) || !slices.Equal(schema.Names(fields), []string{"id", "ra", "dec", "SEP_arcsec_1", "sep_arcsec"}) {
		t.Errorf("got %d rows of %v", len(ids), schema.Names(fields))
	}
}
