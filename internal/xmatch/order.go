package xmatch

import (
	"cmp"
	"math"
	"slices"

	"github.com/skybeam-project/skybeam/internal/catalog"
	"github.com/skybeam-project/skybeam/internal/layout"
	"github.com/skybeam-project/skybeam/internal/output"
	"github.com/skybeam-project/skybeam/internal/shuffle"
	"github.com/skybeam-project/skybeam/internal/staging"
	"github.com/skybeam-project/skybeam/schema"
)

// To keep the input's order, finished rows are shuffled once more: into ranges
// of that order, each of which is then sorted. They travel with a sort key after
// their columns. Rows of the second catalogue alone come last, in its order.
type sortKey struct {
	ordinal int64
	score   float64
	partner schema.RowNumber
	row     int64 // in the range; it does not travel
}

func withSortKey(fields []schema.Field) []schema.Field {
	return slices.Concat(fields, []schema.Field{{Type: schema.Int64}, {Type: schema.Float64}, {Type: schema.Uint64}})
}

// orderPost sends one lane's finished rows to their ranges.
type orderPost struct {
	*post
	run       *shuffle.Run
	facts     *facts
	rangeRows int64
}

func newOrderPost(b *block, fields []schema.Field) *orderPost {
	o := &orderPost{post: newPost(b), run: shuffle.NewRun(0, withSortKey(fields), len(fields)), facts: b.facts}
	// A range is as many rows of the first catalogue as a block is, and so about as large.
	rows, all := b.plan.Catalogs[0].Rows, b.facts.before[len(b.facts.before)-1]
	o.rangeRows = max(rows/b.plan.blockCount(rows), leastRows, all/maxBlocks) + 1
	o.blocks = int(all/o.rangeRows) + 1
	return o
}

// added is called when the rows' own columns have been added to the run.
func (o *orderPost) added(sides []picks) error {
	number := func(catalogue, i int) schema.RowNumber {
		return schema.Values[uint64](&sides[catalogue].tile[catalog.NumberColumn])[sides[catalogue].rows[i]]
	}
	keys := o.run.Rows[o.run.Numbers:]
	for i, row := range sides[0].rows {
		var key sortKey
		if row < 0 {
			key.ordinal = o.facts.ordinal(1, number(1, i))
		} else if key.ordinal = o.facts.ordinal(0, number(0, i)); len(sides) > 1 && sides[1].rows[i] >= 0 {
			key.score, key.partner = sides[1].score[i], number(1, i)
		}
		o.run.Placements = append(o.run.Placements, layout.Placement{Row: int32(keys.Len()), Block: int32(key.ordinal / o.rangeRows)})
		schema.Append(&keys[0], key.ordinal)
		schema.Append(&keys[1], key.score)
		schema.Append(&keys[2], key.partner)
	}
	return o.addIfFull(o.run)
}

// sorter turns ranges of finished rows into pieces.
type sorter struct {
	*block
	side   *shuffle.Side
	sink   *output.Sink
	report schema.Report
}

// NewSorter returns one lane of the stage that follows Match if the order is kept.
func NewSorter(area *staging.Area) (Worker[schema.BlockGroup], error) {
	b, err := newBlock(area)
	if err != nil {
		return nil, err
	}
	fields := fieldsOf(b.facts.columns())
	return &sorter{
		block: b, side: shuffle.NewSide(area, withSortKey(fields), area.Lane/8),
		sink: output.NewSink(area, b.plan.Format, fields, sinkBytes(area.Budget)),
	}, nil
}

func (s *sorter) Do(group schema.BlockGroup) error {
	if err := s.side.Open(group.Packs, 0); err != nil {
		return err
	}
	// A range with more rows than can be sorted at once is taken in windows.
	const keySize = 32
	window := int(max(s.area.Lane/8/keySize, leastRows))
	for last, left := (sortKey{ordinal: -1}), s.side.Rows(); left > 0; left -= int64(window) {
		keys, err := s.keysAfter(last, window)
		if err == nil {
			err = s.write(keys)
		}
		if err != nil {
			return err
		}
		last = keys[len(keys)-1]
	}
	return s.sink.EndPiece(group.Block, &s.report)
}

func (s *sorter) write(keys []sortKey) error {
	rows := make([]int64, len(keys))
	for i := range keys {
		rows[i] = keys[i].row
	}
	for some := range slices.Chunk(rows, s.side.FetchRows()) {
		tile, places, err := s.side.Fetch(some)
		if err != nil {
			return err
		}
		for places := range slices.Chunk(places, min(s.sink.Room(tile.MaxRowSize()), 8192)) {
			s.sink.Rows.AppendRows(tile, places)
			if err := s.sink.Added(); err != nil {
				return err
			}
		}
	}
	return nil
}

func compareKeys(a, b sortKey) int {
	if a.ordinal != b.ordinal {
		return cmp.Compare(a.ordinal, b.ordinal)
	}
	return cmp.Or(cmp.Compare(a.score, b.score), cmp.Compare(a.partner, b.partner), cmp.Compare(a.row, b.row))
}

// keysAfter returns, in order, the first n keys that follow last.
func (s *sorter) keysAfter(last sortKey, n int) ([]sortKey, error) {
	first, limit := make([]sortKey, 0, min(2*int64(n), s.side.Rows())), sortKey{ordinal: math.MaxInt64}
	for _, tile := range s.side.All {
		if err := s.side.Load(tile); err != nil {
			return nil, err
		}
		keys := s.side.Tile[len(s.sink.Rows):]
		scores, partners := schema.Values[float64](&keys[1]), schema.Values[uint64](&keys[2])
		for i, ordinal := range schema.Values[int64](&keys[0]) {
			if key := (sortKey{ordinal, scores[i], partners[i], tile.Start + int64(i)}); compareKeys(key, last) > 0 && compareKeys(key, limit) < 0 {
				if first = append(first, key); len(first) == 2*n {
					first = sortKeys(first)[:n]
					limit = first[n-1]
				}
			}
		}
	}
	return sortKeys(first)[:min(n, len(first))], nil
}

// sortKeys counts the keys into their ordinals, which are few, and compares only those of one.
func sortKeys(keys []sortKey) []sortKey {
	least, most := keys[0].ordinal, keys[0].ordinal
	for i := range keys {
		least, most = min(least, keys[i].ordinal), max(most, keys[i].ordinal)
	}
	starts, sorted := make([]int32, most-least+2), make([]sortKey, len(keys), cap(keys))
	for i := range keys {
		starts[keys[i].ordinal-least+1]++
	}
	for i := range starts[1:] {
		starts[i+1] += starts[i]
	}
	for _, key := range keys {
		sorted[starts[key.ordinal-least]] = key
		starts[key.ordinal-least]++
	}
	start := int32(0)
	for _, end := range starts {
		if end-start > 1 {
			slices.SortFunc(sorted[start:end], compareKeys)
		}
		start = end
	}
	return sorted
}

func (s *sorter) Finish() ([]schema.Pack, schema.Report, error) { return nil, s.report, nil }

func (s *sorter) Close() { s.sink.Close() }
