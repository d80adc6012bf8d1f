package pack_test

import (
	"slices"
	"testing"

	"github.com/skybeam-project/skybeam/internal/engine/pack"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/schema"
)

func TestGatheredPacksHaveTheSameRows(t *testing.T) {
	for _, lane := range []int64{1 << 10, 64 << 10, 64 << 20} { // no pack is small, a few fit at once, and all do
		work := workspace(t, t.TempDir(), 64<<10, false)
		packs, want, _, err := shuffle(work)
		testkit.Must(t, err)
		work.Lane = lane
		g := pack.NewGatherer(work)
		testkit.Must(t, g.Do(schema.Task{Packs: packs}))
		gathered, _ := g.Finish()
		if lane == 64<<20 && len(gathered) != len(want) {
			t.Errorf("%d packs of %d keys became %d", len(packs), len(want), len(gathered))
		}
		for _, windowBytes := range []int64{500, 1 << 20} {
			r := pack.NewReader(work, fields, windowBytes)
			for key, rows := range want {
				testkit.Must(t, r.Open(slices.DeleteFunc(slices.Clone(gathered), func(p schema.Pack) bool { return p.Key != key }), int(key.Catalogue)))
				check(t, r, windowBytes, slices.Sorted(slices.Values(rows)))
			}
		}
	}
}

func TestOnlyManySmallPacksTakeTwoRounds(t *testing.T) {
	got := []pack.Rounds{pack.PlanRounds(2, 4, 2048, 2, 1e9), pack.PlanRounds(10, 160, 2048, 2, 1e12), pack.PlanRounds(100, 1600, 2048, 2, 128e9)}
	if !slices.Equal(got, []pack.Rounds{{}, {}, {Groups: 13, Blocks: 64}}) {
		t.Errorf("got %v", got)
	}
}
