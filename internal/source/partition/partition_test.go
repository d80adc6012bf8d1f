package partition_test

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine/layout"
	"github.com/skybeam-project/skybeam/internal/engine/pack"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/source/partition"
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

func ids(t *testing.T, c *source.Catalog, r *pack.Reader) (all []int64) {
	for _, window := range r.Windows {
		testkit.Must(t, r.Load(window))
		all = append(all, schema.Values[int64](&r.Window[c.Packed().Chosen[0]])...)
	}
	return all
}

func TestSplitsAreNumberedAcrossCatalogues(t *testing.T) {
	catalogs := partition.Catalogs{{Splits: make([]source.Split, 2)}, {}, {Splits: make([]source.Split, 3)}}
	var got []int
	for _, task := range inmemory.Tasks(catalogs.AllSplits()) {
		catalogue, within := catalogs.Locate(task.Number)
		got = append(got, 10*catalogue+within)
	}
	if first, end := catalogs.Splits(1, 2); !slices.Equal(got, []int{0, 1, 20, 21, 22}) || first != 2 || end != 5 {
		t.Errorf("got %v, and %d to %d", got, first, end)
	}
}

func TestRowsReachTheirBlocksInOrderAndAreCounted(t *testing.T) {
	stars, want := make([]brute.Star, 1000), map[int64][]int64{}
	for i := range stars {
		stars[i].RA = float64(i * 7 % 360)
		if i%100 == 0 {
			stars[i].RA, want[4] = math.NaN(), append(want[4], int64(i))
		} else if block := int64(stars[i].RA / 120); i < 950 {
			want[block], want[3] = append(want[block], int64(i)), append(want[3], int64(i))
		}
	}
	spec := inmemory.Spec(stars, 5)
	spec.Where = "id < 950"
	c, work := open(t, spec), inmemory.Workspace(t, t.TempDir())
	place := func(dst []layout.Placement, _ int64, points healpix.Points, first int32) []layout.Placement {
		for i, ra := range points.RA {
			if row := first + int32(i); math.IsNaN(ra) {
				dst = append(dst, layout.Placement{Row: row, Block: 4})
			} else {
				dst = append(dst, layout.Placement{Row: row, Block: int32(ra / 120)}, layout.Placement{Row: row, Block: 3})
			}
		}
		return dst
	}
	var packs []schema.Pack
	var tally schema.Tally
	census := partition.NewCensus(partition.Catalogs{c})
	inmemory.Lanes(t, inmemory.Tasks(0, 5), func() *partition.Partitioner { return partition.NewForOne(work, c, 4, place) }, func(lane partition.Result) {
		if census.CheckWhole(partition.Catalogs{c}) == nil {
			t.Error("the census is whole before the last lane")
		}
		packs = append(packs, lane.Packs...)
		tally.Add(lane.Tally)
		census.Merge(lane.Census)
		census.Merge(lane.Census) // as after a retry
	})
	testkit.Must(t, census.CheckWhole(partition.Catalogs{c}))
	got, r := map[int64][]int64{}, pack.NewReader(work, c.Packed().Fields, 4000)
	for _, task := range pack.ByBlock(packs) {
		testkit.Must(t, r.Open(task.Packs, 0))
		got[task.Number] = ids(t, c, r)
	}
	if !maps.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %v", got)
	}
	n := tally.Counts
	counts := []int64{n[partition.Read.Of(0)], n[partition.Kept.Of(0)], n[partition.LeftOut.Of(0)], n[partition.NoPosition.Of(0)], n[partition.CopiedRows], census.Splits[4].Rows}
	if !slices.Equal(counts, []int64{1000, 950, 50, 10, 940, 200}) {
		t.Errorf("the counts are %v", counts)
	}
}

func TestAFetchedBlockHasItsOwnRowsAndThoseWithinReach(t *testing.T) {
	c, points := open(t, inmemory.Stored(t, "20f0650/index")), map[int64]healpix.Point{}
	var sample []healpix.FineCell
	for _, row := range testkit.ReadTable(t, testkit.Stored("stars.csv")).Rows {
		var id int64
		var p healpix.Point
		if _, err := fmt.Sscan(strings.Join(row[:3], " "), &id, &p.RA, &p.Dec); err != nil {
			p.RA = math.NaN()
		} else {
			sample = append(sample, healpix.FineCellAt(p))
		}
		points[id] = p
	}
	r := pack.NewReader(inmemory.Workspace(t, t.TempDir()), c.Packed().Fields, 3000)
	for _, reach := range []healpix.Angle{0, 25 * healpix.Arcsec, 60 * healpix.Arcsec} { // the index's margin lies between the last two
		sky, s := layout.New(sample, 12, reach, 0, nil), c.NewScanner()
		defer s.Close()
		home := map[int64]int{}
		for id, p := range points {
			if home[id] = sky.Blocks(); !p.IsNaN() {
				home[id] = int(sky.BlockOf(healpix.FineCellAt(p)))
			}
		}
		f, own := partition.Fetcher{Catalog: c, Scanner: s, Layout: &sky, Copied: reach > 0, Take: s.Take}, int64(0)
		for block := range sky.Blocks() + 1 {
			testkit.Must(t, f.Fetch(t.Context(), r, block))
			own += r.Rows() - f.Copies
			got := ids(t, c, r)
			for id, p := range points {
				for other, q := range points {
					if home[id] == block && (id == other || healpix.Separation(p, q) < reach) && !slices.Contains(got, other) {
						t.Fatalf("with a reach of %v, block %d lacks row %d", reach, block, other)
					}
				}
			}
		}
		if own != int64(len(points)) {
			t.Errorf("with a reach of %v, the blocks own %d of %d rows", reach, own, len(points))
		}
	}
}
