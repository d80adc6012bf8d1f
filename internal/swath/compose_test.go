package swath

import (
	"math/rand/v2"
	"testing"

	"github.com/skybeam-project/skybeam/schema"
)

func TestAGroupIsTheTilesUnderOneTile(t *testing.T) {
	r, level := rand.New(rand.NewPCG(1, 1)), int64(0)
	for _, top := range Rounds {
		side := int64(1) << (top - level)
		above, keys := map[int64][2]int64{}, map[[2]int64]int64{}
		for range 2000 {
			// A map has at most 2^20 tiles, which may be in one row or one column.
			far := func() int64 { return r.Int64N(2)*(1<<20-40) + r.Int64N(40) }
			tile := schema.Tile{Level: level, Column: far(), Row: far(), Scene: r.Int64N(9)}
			key, parent := GroupOf(tile, top), [2]int64{tile.Column / side, tile.Row / side}
			if other, seen := above[key]; seen && other != parent {
				t.Fatalf("up to level %d, the tiles under %v and %v are one group", top, parent, other)
			}
			if other, seen := keys[parent]; seen && other != key {
				t.Fatalf("up to level %d, the tiles under %v are two groups", top, parent)
			}
			above[key], keys[parent] = parent, key
		}
		level = top
		if top == Rounds[len(Rounds)-1] && len(keys) != 1 {
			t.Errorf("the last round has %d groups", len(keys))
		}
	}
}
