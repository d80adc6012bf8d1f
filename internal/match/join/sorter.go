package join

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/engine/budget"
	"github.com/skybeam-project/skybeam/internal/engine/layout"
	"github.com/skybeam-project/skybeam/internal/engine/pack"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/table/output"
	"github.com/skybeam-project/skybeam/schema"
)

// Sorting is the stage as a job's progress names it. It counts up to AllRanges.
const (
	Sorting   = "sorting"
	AllRanges = 1 << 40
)

// Sorter turns ranges of finished rows into pieces.
type Sorter struct {
	work   *engine.Workspace
	in     *pack.Reader
	sink   *output.Sink
	run    *pack.Run
	tally  schema.Tally
	ranges int

	keys                   [keyColumns]schema.Column
	sorted, unsorted, ends []int32
}

// sortBytes is the most that a lane sorts at once.
func sortBytes(b budget.Budget) int64 { return min(b.Lane/6, 256<<20) }

// NewSorter returns one lane of the stage that follows Match if the order is kept.
func NewSorter(work *engine.Workspace, k *plan.Known) *Sorter {
	fields := Fields(k)
	return &Sorter{
		work: work, ranges: cutOrder(k).ranges, in: pack.NewReader(work, withSortKey(fields), sortBytes(work.Budget)),
		sink: output.NewSink(work, k.Format, fields, sinkBytes(work.Budget)), run: pack.NewRun(0, withSortKey(fields), len(fields)),
	}
}

// Do writes a range as a piece.
func (s *Sorter) Do(task schema.Task) error {
	if err := s.write(task.Packs); err != nil {
		return err
	}
	s.work.Progress.Advance(Sorting, AllRanges/int64(s.ranges))
	return s.sink.EndPiece(task.Sequence(), &s.tally)
}

// write gives the sink the rows of some packs, in order.
func (s *Sorter) write(packs []schema.Pack) error {
	if err := s.in.Open(packs, 0); err != nil {
		return err
	}
	if s.in.IsAtHand() && s.sink.TakesColumns() {
		return s.writeColumns(packs)
	} else if len(s.in.Windows) == 1 {
		return s.writeWindow(packs)
	}
	parts, err := s.cut()
	pack.Free(s.work, packs)
	for i := 0; i < len(parts) && err == nil; i++ {
		err = s.write(parts[i])
	}
	return err
}

func (s *Sorter) writeWindow(packs []schema.Pack) error {
	if err := s.in.Load(s.in.Windows[0]); err != nil {
		return err
	}
	pack.Free(s.work, packs)
	for rows := range slices.Chunk(s.sortAll(s.in.Window), min(s.sink.Room(s.in.Window.MaxRowSize()), output.BatchRows)) {
		s.sink.Rows.AppendRows(s.in.Window, rows)
		if err := s.sink.Added(); err != nil {
			return err
		}
	}
	return s.work.Err()
}

// writeColumns is writeWindow with fewer copies, since it never holds the window whole.
func (s *Sorter) writeColumns(packs []schema.Pack) error {
	defer pack.Free(s.work, packs)
	for i := range s.keys {
		if err := s.in.LoadColumn(&s.keys[i], s.run.Numbers+i); err != nil {
			return err
		}
	}
	var bytes int64
	for _, p := range packs {
		bytes += p.Size
	}
	return cmp.Or(s.sink.AddColumns(s.sortAll(s.keys[:]), bytes, s.in.LoadColumn), s.work.Err())
}

// sortAll returns the rows of a batch that ends with their keys, in order.
func (s *Sorter) sortAll(rows schema.Batch) []int32 {
	s.sorted = slices.Grow(s.sorted[:0], rows.Len())
	for row := range int32(rows.Len()) {
		s.sorted = append(s.sorted, row)
	}
	s.sort(s.sorted, new(sortKeysOf(rows)), &s.ends)
	return s.sorted
}

// sort puts rows in the order of their keys. It counts them into buckets of ordinals, and compares only those of a small bucket.
func (s *Sorter) sort(rows []int32, keys *sortKeys, room *[]int32) {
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
	*room = append((*room)[:0], make([]int32, (most-least)>>shift+1)...)
	ends, total := *room, int32(0)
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
			s.sort(rows[start:end], keys, new([]int32))
		}
		start = end
	}
}

// cut shuffles a range that is too large to sort into smaller ones, and returns the packs of each in their order.
func (s *Sorter) cut() ([][]schema.Pack, error) {
	bounds, err := s.bounds()
	if err != nil {
		return nil, err
	}
	writer := pack.NewWriter(s.work)
	defer writer.Release()
	for _, window := range s.in.Windows {
		if err := s.in.Load(window); err != nil {
			return nil, err
		}
		keys := sortKeysOf(s.in.Window)
		for row := range int32(len(keys.ordinals)) {
			part, _ := slices.BinarySearchFunc(bounds, keys.at(row), compareKeys)
			s.run.Placements = append(s.run.Placements, layout.Placement{Row: row, Block: int32(part)})
		}
		s.run.Rows.AppendRange(s.in.Window, 0, len(keys.ordinals))
		if err := writer.Add(s.run, len(bounds)+1); err != nil {
			return nil, err
		}
	}
	packs, err := writer.Finish(&s.tally, len(bounds)+1)
	parts := make([][]schema.Pack, len(bounds)+1)
	for _, p := range packs {
		parts[p.Key.Block] = append(parts[p.Key.Block], p)
	}
	return slices.DeleteFunc(parts, func(packs []schema.Pack) bool { return packs == nil }), err
}

// bounds returns the last keys of all but the last of some even parts of the range, each about half a window.
func (s *Sorter) bounds() (bounds []sortKey, err error) {
	const mostParts, samplesEach = 512, 32
	parts := min(2*len(s.in.Windows), mostParts)
	step := max(s.in.Rows()/int64(parts*samplesEach), 1)
	var sample []sortKey
	for _, window := range s.in.Windows {
		if err := s.in.Load(window); err != nil {
			return nil, err
		}
		keys := sortKeysOf(s.in.Window)
		for row := (window.Start + step - 1) / step * step; row < window.End; row += step {
			sample = append(sample, keys.at(int32(row-window.Start)))
		}
	}
	slices.SortFunc(sample, compareKeys)
	for part := 1; part < parts; part++ {
		bounds = append(bounds, sample[part*(len(sample)-1)/parts])
	}
	return slices.Compact(bounds), nil
}

// Finish returns a tally of the lane's pieces.
func (s *Sorter) Finish() (schema.Tally, error) { return s.tally, nil }

// Close discards an unfinished piece.
func (s *Sorter) Close() { s.sink.Close() }
