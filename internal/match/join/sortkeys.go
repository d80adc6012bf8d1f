package join

import (
	"cmp"
	"slices"

	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/engine/layout"
	"github.com/skybeam-project/skybeam/internal/engine/pack"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/schema"
)

// To keep the input's order, finished rows are shuffled once more: into ranges
// of that order, each of which is then sorted. They travel with a sort key after
// their columns. A row that has nothing from the first catalogue comes after those, in the order of the next that it has.
type sortKey struct {
	ordinal int64
	score   float64
	partner schema.RowNumber
}

const keyColumns = 3

func withSortKey(fields []schema.Field) []schema.Field {
	return slices.Concat(fields, []schema.Field{{Type: schema.Int64}, {Type: schema.Float64}, {Type: schema.Uint64}})
}

// sortKeys is the last columns of a batch that has them. No two rows have the same.
type sortKeys struct {
	ordinals []int64
	scores   []float64
	partners []schema.RowNumber
}

func sortKeysOf(rows schema.Batch) sortKeys {
	keys := rows[len(rows)-keyColumns:]
	return sortKeys{schema.Values[int64](&keys[0]), schema.Values[float64](&keys[1]), schema.Values[uint64](&keys[2])}
}

func (k *sortKeys) at(row int32) sortKey {
	return sortKey{k.ordinals[row], k.scores[row], k.partners[row]}
}

func compareKeys(a, b sortKey) int {
	if a.ordinal != b.ordinal {
		return cmp.Compare(a.ordinal, b.ordinal)
	}
	return cmp.Or(cmp.Compare(a.score, b.score), cmp.Compare(a.partner, b.partner))
}

// sortRun sends one lane's finished rows to their ranges.
type sortRun struct {
	writer *pack.Writer
	run    *pack.Run
	census *plan.Census
	sortRanges
}

// sortRanges is how the order is cut.
type sortRanges struct {
	ranges int
	// Each catalogue's ordinals start at first, and are cut into ranges from firstRange on.
	first, firstRange, rangeRows [plan.MaxCatalogs]int64
}

func newSortRun(work *engine.Workspace, k *plan.Known, fields []schema.Field) *sortRun {
	return &sortRun{pack.NewWriter(work), pack.NewRun(0, withSortKey(fields), len(fields)), k.Census, cutOrder(k)}
}

func cutOrder(k *plan.Known) (o sortRanges) {
	const varyingSize = 16
	// As many pairs are expected as the fullest catalogue sent rows to the blocks.
	pairs, rowSize := int64(0), int64(8*keyColumns)
	for catalogue, c := range k.Catalogs {
		pairs, rowSize = max(pairs, k.Census.Matchable[catalogue]), rowSize+c.RowSize()
	}
	for _, c := range addedColumns(k) {
		rowSize += int64(cmp.Or(c.Width(), varyingSize))
	}
	expected, all := []int64{pairs}, int64(0)
	if k.Traits().Merges { // a row is in only one object
		expected[0] = 0
	}
	if k.Join.B {
		expected = append(expected, make([]int64, len(k.Catalogs)-1)...)
	}
	for catalogue := range expected {
		if k.Join.Keeps(catalogue) {
			expected[catalogue] = max(expected[catalogue], k.Catalogs[catalogue].Rows)
		}
		all += expected[catalogue]
	}
	// The catalogues share the ranges, since the memory for their packs bounds them all together.
	total := k.CutCount(all, all*rowSize*2/sortBytes(k.Budget), all*rowSize)
	for catalogue, rows := range expected {
		first, end := k.Census.Ordinals(catalogue)
		ranges := max(int64(float64(total)*float64(rows)/float64(max(all, 1))), 1)
		o.first[catalogue], o.firstRange[catalogue], o.rangeRows[catalogue] = first, int64(o.ranges), (end-first)/ranges+1
		o.ranges += int(ranges)
	}
	return o
}

// added is called when the rows' own columns have been added to the run.
func (o *sortRun) added(inputs []picks) error {
	var numbers [plan.MaxCatalogs][]schema.RowNumber
	for catalogue, from := range inputs {
		if from.window != nil {
			numbers[catalogue] = schema.Values[uint64](&from.window[source.NumberColumn])
		}
	}
	columns, n := o.run.Rows[o.run.Numbers:], len(inputs[0].rows)
	before := columns.Len()
	keys := sortKeys{schema.Extend[int64](&columns[0], n), schema.Extend[float64](&columns[1], n), schema.Extend[uint64](&columns[2], n)}
	for i, row := range inputs[0].rows {
		catalogue := 0
		keys.scores[i], keys.partners[i] = 0, 0
		for ; row < 0; row = inputs[catalogue].rows[i] {
			catalogue++
		}
		if inputs[0].chances != nil {
			keys.scores[i] = float64(inputs[0].chances[i].Place)
		} else if catalogue == 0 && len(inputs) > 1 && inputs[1].score != nil && inputs[1].rows[i] >= 0 {
			keys.scores[i], keys.partners[i] = inputs[1].score[i], numbers[1][inputs[1].rows[i]]
		}
		keys.ordinals[i] = o.census.Ordinal(catalogue, numbers[catalogue][row])
		to := o.firstRange[catalogue] + (keys.ordinals[i]-o.first[catalogue])/o.rangeRows[catalogue]
		o.run.Placements = append(o.run.Placements, layout.Placement{Row: int32(before + i), Block: int32(to)})
	}
	return o.writer.AddIfFull(o.run, o.ranges)
}
