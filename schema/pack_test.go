package schema_test

import (
	"maps"
	"testing"

	"github.com/skybeam-project/skybeam/schema"
)

func TestRowNumbersOrderBySplitAndThenRow(t *testing.T) {
	const lastRow = 1e12
	for _, split := range []int{0, 1, 1_000_000} {
		number := schema.FirstRowNumber(split) + lastRow
		if gotSplit, gotRow := schema.SplitOf(number); gotSplit != split || gotRow != lastRow || number >= schema.FirstRowNumber(split+1) {
			t.Errorf("a late row of split %d reads as row %d of split %d", split, gotRow, gotSplit)
		}
	}
}

func TestTalliesAddUp(t *testing.T) {
	var first, second, sum schema.Tally
	first.Count("rows", 2)
	first.Raise("dec", -40)
	second.Count("rows", 3)
	second.Count("pairs", 1)
	second.Raise("dec", -60)
	first.Pieces, second.Pieces = make([]schema.Piece, 1), make([]schema.Piece, 2)
	for _, tally := range []schema.Tally{first, {}, second} {
		sum.Add(tally)
	}
	if !maps.Equal(sum.Counts, map[string]int64{"rows": 5, "pairs": 1}) || sum.Maxima["dec"] != -40 || len(sum.Pieces) != 3 || first.Counts["rows"] != 2 {
		t.Errorf("%+v and %+v give %+v", first, second, sum)
	}
}
