package xmatch

import (
	"math"
	"math/bits"
	"slices"

	"github.com/skybeam-project/skybeam/internal/engine/layout"
	"github.com/skybeam-project/skybeam/internal/engine/shuffle"
	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/table/output"
	"github.com/skybeam-project/skybeam/schema"
)

// sorter turns ranges of finished rows into pieces.
type sorter struct {
	area   *staging.Area
	side   *shuffle.Side
	sink   *output.Sink
	run    *shuffle.Run
	report schema.Tally

	sorted, unsorted []int32
}

// sortBytes is the most that a lane sorts at once.
func sortBytes(b staging.Budget) int64 { return min(b.Lane/6, 256<<20) }

// NewSorter returns one lane of the stage that follows Match if the order is kept.
func NewSorter(area *staging.Area) (Worker[schema.BlockGroup], error) {
	plan, err := planOf(area)
	if err != nil {
		return nil, err
	}
	fields, err := FieldsOf(area, plan)
	if err != nil {
		return nil, err
	}
	return &sorter{
		area: area, side: shuffle.NewSide(area, withSortKey(fields), sortBytes(area.Budget)),
		sink: output.NewSink(area, plan.Format, fields, sinkBytes(area.Budget)), run: shuffle.NewRun(0, withSortKey(fields), len(fields)),
	}, nil
}

func (s *sorter) Do(group schema.BlockGroup) error {
	if err := s.write(group.Packs); err != nil {
		return err
	}
	return s.sink.EndPiece(group.Block, &s.report)
}

// write gives the sink the rows of some packs, in order.
func (s *sorter) write(packs []schema.Pack) error {
	if err := s.side.Open(packs, 0); err != nil {
		return err
	}
	if len(s.side.All) == 1 {
		return s.writeTile()
	}
	parts, err := s.cut()
	for i := 0; i < len(parts) && err == nil; i++ {
		err = s.write(parts[i])
	}
	return err
}

func (s *sorter) writeTile() error {
	if err := s.side.Load(s.side.All[0]); err != nil {
		return err
	}
	s.sorted = s.sorted[:0]
	for row := range int32(s.side.Tile.Len()) {
		s.sorted = append(s.sorted, row)
	}
	s.sort(s.sorted, new(sortKeysOf(s.side.Tile)))
	for rows := range slices.Chunk(s.sorted, min(s.sink.Room(s.side.Tile.MaxRowSize()), 8192)) {
		s.sink.Rows.AppendRows(s.side.Tile, rows)
		if err := s.sink.Added(); err != nil {
			return err
		}
	}
	return s.area.Err()
}

// sort puts rows in the order of their keys. It counts them into buckets of ordinals, and compares only those of a small bucket.
func (s *sorter) sort(rows []int32, keys *sortKeys) {
	const fewRows = 24
	least, most := int64(math.MaxInt64), int64(0)
	for _, row := range rows {
		least, most = min(least, keys.ordinals[row]), max(most, keys.ordinals[row])
	}
	if len(rows) <= fewRows || least == most {
		slices.SortFunc(rows, func(a, b int32) int { return compareKeys(keys.at(a), keys.at(b)) })
		return
	}
	shift := bits.Len64(uint64(most-least) / uint64(4*len(rows)))
	ends, total := make([]int32, (most-least)>>shift+1), int32(0)
	for _, row := range rows {
		ends[(keys.ordinals[row]-least)>>shift]++
	}
	for bucket, n := range ends {
		ends[bucket], total = total, total+n
	}
	s.unsorted = append(s.unsorted[:0], rows...)
	for _, row := range s.unsorted {
		end := &ends[(keys.ordinals[row]-least)>>shift]
		rows[*end] = row
		*end++
	}
	start := int32(0)
	for _, end := range ends {
		if end-start > 1 {
			s.sort(rows[start:end], keys)
		}
		start = end
	}
}

// cut shuffles a range that is too large to sort into smaller ones, and returns the packs of each in their order.
func (s *sorter) cut() ([][]schema.Pack, error) {
	bounds, err := s.bounds()
	if err != nil {
		return nil, err
	}
	writer := shuffle.NewWriter(s.area)
	defer writer.Release()
	for _, tile := range s.side.All {
		if err := s.side.Load(tile); err != nil {
			return nil, err
		}
		keys := sortKeysOf(s.side.Tile)
		for row := range int32(len(keys.ordinals)) {
			part, _ := slices.BinarySearchFunc(bounds, keys.at(row), compareKeys)
			s.run.Placements = append(s.run.Placements, layout.Placement{Row: row, Block: int32(part)})
		}
		s.run.Rows.AppendRange(s.side.Tile, 0, len(keys.ordinals))
		if err := writer.Add(s.run, len(bounds)+1); err != nil {
			return nil, err
		}
	}
	err = writer.Finish()
	parts := make([][]schema.Pack, len(bounds)+1)
	for _, pack := range writer.Packs {
		parts[pack.Key.Block] = append(parts[pack.Key.Block], pack)
	}
	return slices.DeleteFunc(parts, func(packs []schema.Pack) bool { return packs == nil }), err
}

// bounds returns the last keys of all but the last of some even parts of the range, each about half a tile.
func (s *sorter) bounds() (bounds []sortKey, err error) {
	const mostParts, samplesEach = 512, 32
	parts := min(2*len(s.side.All), mostParts)
	step := max(s.side.Rows()/int64(parts*samplesEach), 1)
	var sample []sortKey
	for _, tile := range s.side.All {
		if err := s.side.Load(tile); err != nil {
			return nil, err
		}
		keys := sortKeysOf(s.side.Tile)
		for row := (tile.Start + step - 1) / step * step; row < tile.End; row += step {
			sample = append(sample, keys.at(int32(row-tile.Start)))
		}
	}
	slices.SortFunc(sample, compareKeys)
	for part := 1; part < parts; part++ {
		bounds = append(bounds, sample[part*(len(sample)-1)/parts])
	}
	return slices.Compact(bounds), nil
}

func (s *sorter) Finish() ([]schema.Pack, schema.Tally, error) { return nil, s.report, nil }

func (s *sorter) Close() { s.sink.Close() }
