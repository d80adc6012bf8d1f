package plan_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine/layout"
	"github.com/skybeam-project/skybeam/internal/engine/pack"
	"github.com/skybeam-project/skybeam/internal/match/find"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/source/partition"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/internal/testkit/brute"
	"github.com/skybeam-project/skybeam/internal/testkit/inmemory"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

func TestAWrongOptionIsAUsageErrorThatNamesIt(t *testing.T) {
	for _, c := range []struct {
		plan.Options
		catalogues int
		want       string
	}{
		{plan.Options{}, 0, "from 1 to 16"},
		{plan.Options{}, 17, "from 1 to 16"},
		{plan.Options{Find: find.Friends}, 2, "all, best1, best2, mutual or best"},
		{plan.Options{Join: "cross"}, 2, `"cross"`},
		{plan.Options{Neighbours: -1}, 2, "from 1 to 10000"},
		{plan.Options{Neighbours: 2, Find: find.Mutual}, 2, "goes only with"},
		{plan.Options{Find: find.All}, 3, "three or more"},
		{plan.Options{Join: "outer"}, 3, "three or more"},
		{plan.Options{Join: "1not2"}, 3, "three or more"},
		{plan.Options{Suffixes: []string{"a", "a"}}, 2, "a different one"},
		{plan.Options{Suffixes: []string{"a"}}, 1, "a different one"},
		{plan.Options{Completeness: 0.5}, 2, "between 0 and 1"},
		{plan.Options{Completeness: math.NaN(), Probability: true}, 2, "between 0 and 1"},
		{plan.Options{Probability: true}, 2, "need errors"},
		{plan.Options{Probability: true, Where: "b.mag < 23"}, 2, "select rows with"},
		{plan.Options{Probability: true, RadiusKpc: 30}, 2, "as an angle"},
		{plan.Options{Radius: -1}, 2, "at most 180deg"},
	} {
		_, err := c.Check(make([]rule.Options, c.catalogues))
		if _, usage := errors.AsType[option.UsageError](err); !usage || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v gave %v", c, err)
		}
	}
	for keep, valid := range map[string]bool{"": true, "singles": true, "first": true, "max:mag": true, "min": false, "min:": false, "first:mag": false, "last": false} {
		if _, err := (&plan.GroupOptions{Keep: keep}).Check(); (err == nil) != valid {
			t.Errorf("keeping %q gave %v", keep, err)
		}
	}
}

func TestOptionsDecideTheModeAndTheStages(t *testing.T) {
	for _, c := range []struct {
		plan.Options
		catalogues int
		find       find.Name
		shape      plan.Shape
	}{
		{plan.Options{}, 1, find.All, plan.Shape{}},
		{plan.Options{Join: "left"}, 3, find.Best1, plan.Shape{}},
		{plan.Options{Neighbours: 3, Join: "right"}, 2, find.Best1, plan.Shape{Proposes: true}},
		{plan.Options{Find: find.Mutual}, 2, find.Mutual, plan.Shape{Proposes: true}},
		{plan.Options{Find: find.Best}, 2, find.Best, plan.Shape{Proposes: true, Resolves: true}},
		{plan.Options{Probability: true}, 2, find.All, plan.Shape{Proposes: true, EstimatesPrior: true}},
		{plan.Options{Probability: true, Completeness: 0.5}, 2, find.All, plan.Shape{}},
	} {
		r, err := c.Check(slices.Repeat([]rule.Options{{Error: "1arcsec"}}, c.catalogues))
		testkit.Must(t, err)
		if r.Find != c.find || r.Shape() != c.shape || r.Self != (c.catalogues == 1) || len(r.Suffixes) != max(c.catalogues, 2) {
			t.Errorf("%+v gave %+v with %+v", c, r.Result, r.Shape())
		}
	}
}

func stars(n, splits int) source.Spec {
	return inmemory.Spec(slices.Repeat([]brute.Star{{RA: 100, Dec: 20}}, n), splits)
}

func TestABlockHasTasksOnlyIfItCanGiveRows(t *testing.T) {
	work, blocks := inmemory.Workspace(t, ""), &plan.Blocks{Layout: layout.New(nil, 1, 0, 0, nil), Rows: 10_000}
	for _, c := range []struct {
		plan.Options
		block, a, b, tasks int64
	}{
		{plan.Options{}, 0, 5, 5, 1},
		{plan.Options{}, 0, 5, 0, 0},
		{plan.Options{Join: "left"}, 0, 5, 0, 1},
		{plan.Options{Join: "left"}, 0, 0, 5, 0},
		{plan.Options{Join: "2not1"}, 0, 0, 5, 1},
		{plan.Options{Join: "2not1"}, 0, 5, 0, 0},
		{plan.Options{}, 0, 60_000, 5, 3},
		{plan.Options{}, 0, 1e9, 5, 4}, // twice the workers
		{plan.Options{}, 0, 2, 1e9, 2}, // no portion is empty
		{plan.Options{Find: find.Best2}, 0, 1e9, 5, 1},
		{plan.Options{Join: "left"}, 1, 1e9, 0, 1}, // not of the sky
	} {
		whole := schema.Task{Number: c.block, Values: []string{"census"}}
		for catalogue, rows := range map[int64]int64{0: c.a, 1: c.b, -1: 99} {
			whole.Packs = append(whole.Packs, schema.Pack{Key: schema.BlockKey{Catalogue: catalogue}, Rows: rows})
		}
		tasks := inmemory.Plan(t, work, c.Options, stars(3, 1), stars(4, 1)).Tasks(blocks, whole)
		if int64(len(tasks)) != c.tasks {
			t.Errorf("%+v has %d tasks", c, len(tasks))
		}
		for i, task := range tasks {
			if task.Portion != int64(i) || task.Portions != c.tasks || len(task.Packs) != 3 || len(task.Values) != 1 {
				t.Errorf("%+v has the task %+v", c, task)
			}
		}
	}
}

func TestBlocksFitTheWindowsOfALane(t *testing.T) {
	work := inmemory.Workspace(t, "")
	p := inmemory.Plan(t, work, plan.Options{}, stars(9, 1), stars(4, 1))
	for _, rows := range []int64{10, 1e6, 1e8} { // with many more, the memory for packs limits the blocks
		p.Catalogs[0].Rows, p.Catalogs[1].Rows = 2*rows, rows
		n := p.CountBlocks(rows)
		if window := p.Setting(&plan.Blocks{}, work.Budget).WindowBytes; p.Surveyed() != 1 || rows/n*p.Catalogs[1].RowSize() > window || (n == 1) != (rows == 10) {
			t.Errorf("%d rows make %d blocks", rows, n)
		}
	}
}

func TestACensusPutsEveryRowInItsPlace(t *testing.T) {
	p := inmemory.Plan(t, inmemory.Workspace(t, ""), plan.Options{}, stars(9, 3), stars(4, 2))
	splits := partition.NewCensus(p.Catalogs)
	for number, rows := range []int64{4, 0, 5, 1, 3} {
		if _, err := p.Complete(splits); err == nil {
			t.Errorf("a census of %d of the 5 splits is taken for whole", number)
		}
		splits.Splits[int64(number)] = &partition.Split{Rows: rows, Matchable: rows / 2}
	}
	c, err := p.Complete(splits)
	testkit.Must(t, err)
	first, end := c.Ordinals(1)
	got := []int64{c.Ordinal(0, 3), c.Ordinal(0, schema.FirstRowNumber(2)), c.Ordinal(1, 0), c.Ordinal(1, schema.FirstRowNumber(1)+2), first, end}
	if !slices.Equal(got, []int64{3, 4, 9, 12, 9, 13}) || !slices.Equal(c.Matchable, []int64{4, 1}) {
		t.Errorf("the ordinals are %v, and %v are matchable", got, c.Matchable)
	}
}

func TestStoredBlocksHaveWorkWhereverAnIndexHasRows(t *testing.T) {
	work, index := inmemory.Workspace(t, ""), inmemory.Stored(t, "20f0650/index")
	rows := testkit.ReadTable(t, testkit.Stored("stars.csv"))
	if inmemory.Plan(t, work, plan.Options{}, index, stars(3, 1)).Stored() {
		t.Error("a raw catalogue is taken for stored")
	}
	var counts []int64
	for _, blockRows := range []int64{0, 20} {
		p := inmemory.Plan(t, work, plan.Options{Join: "left"}, index, index)
		p.BlockRows = blockRows
		blocks, packs := p.StoredBlocks()
		has := map[schema.BlockKey]bool{}
		for _, standIn := range packs {
			has[standIn.Key] = standIn.Rows > 0
		}
		if !p.Stored() || blocks.Bounds[0] != 0 || !slices.IsSorted(blocks.Bounds) || int64(len(pack.ByBlock(packs))) != blocks.Worked+1 {
			t.Fatalf("%d blocks are worked, with the packs %v", blocks.Worked, packs)
		}
		for _, row := range rows.Rows {
			var at healpix.Point
			keys := []schema.BlockKey{{Block: int64(blocks.Blocks())}}
			if _, err := fmt.Sscan(row[1]+" "+row[2], &at.RA, &at.Dec); err == nil {
				block := int64(blocks.BlockOf(healpix.FineCellAt(at)))
				keys = []schema.BlockKey{{Block: block}, {Block: block, Catalogue: 1}}
			}
			if !has[keys[0]] || !has[keys[len(keys)-1]] {
				t.Fatalf("%v is in %v, which has no work", row, keys)
			}
		}
		counts = append(counts, blocks.Worked)
	}
	if counts[1] <= counts[0] {
		t.Errorf("a limit on the rows of a block changes %d blocks to %d", counts[0], counts[1])
	}
}
