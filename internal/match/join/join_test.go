package join_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/internal/engine/budget"
	"github.com/skybeam-project/skybeam/internal/engine/layout"
	"github.com/skybeam-project/skybeam/internal/engine/pack"
	"github.com/skybeam-project/skybeam/internal/match/join"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/source/partition"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/internal/testkit/brute"
	"github.com/skybeam-project/skybeam/internal/testkit/inmemory"
	"github.com/skybeam-project/skybeam/schema"
)

func TestNamesThatClashAreSetApart(t *testing.T) {
	work := inmemory.Workspace(t, "")
	for _, c := range []struct {
		plan.Options
		extra []string // of each catalogue
		want  string
	}{
		{plan.Options{}, []string{"Mag x", "mag y"}, "id_1 ra_1 dec_1 Mag_1 x id_2 ra_2 dec_2 mag_2 y sep_arcsec"},
		{plan.Options{}, []string{"id_1", "sep_arcsec"}, "id_1_1 ra_1 dec_1 id_1 id_2 ra_2 dec_2 sep_arcsec_2 sep_arcsec"},
		{plan.Options{Suffixes: []string{"", "_b"}}, []string{"sep_arcsec", ""}, "id ra dec sep_arcsec_1 id_b ra_b dec_b sep_arcsec"},
		{plan.Options{Join: "1not2", Counts: true}, []string{"x", "x"}, "id ra dec x n_candidates"},
		{plan.Options{Join: "2not1", Counts: true}, []string{"x", "y"}, "id ra dec y"},
		{plan.Options{Join: "outer"}, []string{"match_ra match_dec", ""}, "id_1 ra_1 dec_1 id_2 ra_2 dec_2 sep_arcsec match_ra match_dec"},
		{plan.Options{}, []string{"", "match_ra match_dec"}, "id_1 ra_1 dec_1 id_2 ra_2 dec_2 match_ra_2 match_dec_2 sep_arcsec"},
		{plan.Options{}, []string{"x", "", "x"}, "id_1 ra_1 dec_1 x_1 id_2 ra_2 dec_2 id_3 ra_3 dec_3 x_3 sep_arcsec_2 sep_arcsec_3"},
	} {
		var specs []source.Spec
		for _, extra := range c.extra {
			names := strings.Fields(extra)
			spec := inmemory.Spec([]brute.Star{{RA: 100, Extra: make([]float64, len(names))}}, 1, names...)
			spec.RA, spec.Dec = "ra", "dec"
			specs = append(specs, spec)
		}
		p := inmemory.Plan(t, work, c.Options, specs...)
		k := &plan.Known{Plan: p, Census: &plan.Census{Census: partition.NewCensus(p.Catalogs)}}
		if got := strings.Join(schema.Names(join.Fields(k)), " "); got != c.want {
			t.Errorf("%q gave %s, not %s", c.extra, got, c.want)
		}
	}
}

func TestASorterOrdersARangeOfAnySize(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, lane := range []int64{12 << 10, 64 << 20} {
		for name, ordinal := range map[string]func(i int64) int64{
			"even": func(i int64) int64 { return i / 3 }, "one row": func(int64) int64 { return 7 }, "sparse": func(i int64) int64 { return i / 40 << (i / 40) },
		} {
			work := inmemory.Workspace(t, "")
			work.Lane, work.Slabs = lane, budget.NewPool(4<<20)
			spec := inmemory.Spec([]brute.Star{{RA: 100}}, 1)
			spec.Columns = []string{"id"}
			p := inmemory.Plan(t, work, plan.Options{Join: "1not2"}, spec, spec)
			census := &plan.Census{Census: partition.NewCensus(p.Catalogs), Before: []int64{0, 1, 2}, FirstSplit: []int{0, 1, 2}, Matchable: []int64{1, 1}}
			k := &plan.Known{Plan: p, Census: census}
			// Each row's id is its place by ordinal, then score, then partner.
			run := pack.NewRun(0, append(join.Fields(k), schema.Field{Type: schema.Int64}, schema.Field{Type: schema.Float64}, schema.Field{Type: schema.Uint64}), 1)
			var want []string
			for row, id := range random.Perm(1000) {
				schema.Append(&run.Rows[0], int64(id))
				schema.Append(&run.Rows[1], ordinal(int64(id)))
				schema.Append(&run.Rows[2], float64(id/2)-float64(ordinal(int64(id))))
				schema.Append(&run.Rows[3], uint64(1000-id/2*2+id%2))
				run.Placements, want = append(run.Placements, layout.Placement{Row: int32(row), Block: int32(id / 900)}), append(want, strconv.Itoa(row))
			}
			var tally schema.Tally
			packs, err := pack.NewWriter(work).Finish(&tally, 2, run)
			testkit.Must(t, err)
			inmemory.Lanes(t, pack.ByBlock(packs), func() *join.Sorter { return join.NewSorter(work, k) }, tally.Add)
			if got := inmemory.Read(t, work, join.Fields(k), tally.Pieces).Column(t, "id"); !slices.Equal(got, want) {
				t.Errorf("%s, in a lane of %d bytes: %v", name, lane, got)
			}
		}
	}
}

func TestPartnerUsesCountsFewRowsExactlyAndManyClosely(t *testing.T) {
	for _, rows := range []uint64{3000, 600_000} {
		// The first lane takes every row; the second takes a third of them too, some twice.
		var all, again, total join.PartnerUses
		for row := range rows {
			number := schema.FirstRowNumber(int(row%4)) + row/4
			all.Numbers = append(all.Numbers, number)
			if row%3 == 0 {
				again.Numbers = append(again.Numbers, slices.Repeat([]uint64{number}, int(1+row%2))...)
			}
		}
		var first join.PartnerUses
		first.Merge(&all)
		total.Merge(&again)
		total.Merge(&first)
		if off := math.Abs(float64(total.Reused())/float64(rows/3) - 1); off > 0.02 || rows == 3000 && off != 0 || len(total.Numbers) > 1<<18 {
			t.Errorf("of %d rows, %d are reused, by a list of %d", rows, total.Reused(), len(total.Numbers))
		}
	}
}
