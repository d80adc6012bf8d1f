// Package scatter brings the rows of one catalogue to blocks: from its splits through packs, or straight from its index.
package scatter

import (
	"fmt"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine/layout"
	"github.com/skybeam-project/skybeam/internal/engine/shuffle"
	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
)

// Reading names the stage in a job's progress, which counts rows.
const Reading = "reading"

// The counters in a job's report.
const (
	splitsRead   = "splits"
	RowsKept     = "rows"
	SpilledBytes = "spilled_bytes"
)

const factsPrefix = "scattered"

// laneFacts is what one lane learnt by reading its splits whole.
type laneFacts struct {
	Kinds []textvalue.Kinds
	Rows  map[int64]int64 // of each split
}

// Placer appends the blocks of some points of a split, whose rows are numbered from first.
type Placer func(dst []layout.Placement, split int64, points healpix.Points, first int32) []layout.Placement

// Reader is one lane's reader of splits.
type Reader struct {
	// Extra packs are handed on with those of split 0.
	Extra []schema.Pack

	area    *staging.Area
	scanner *source.Scanner
	blocks  int
	place   Placer
	run     *shuffle.Run
	writer  *shuffle.Writer
	report  schema.Tally
	rows    map[int64]int64
}

// NewReader returns a reader that sends rows to a number of blocks, and to one after them.
func NewReader(area *staging.Area, c *source.Catalog, blocks int, place Placer) *Reader {
	r := &Reader{area: area, scanner: c.NewScanner(), blocks: blocks, place: place, writer: shuffle.NewWriter(area), rows: map[int64]int64{}}
	r.run = shuffle.NewRun(0, c.Packed().Fields, source.NumberColumn)
	r.run.Beyond = int64(blocks)
	return r
}

// Do reads a split.
func (r *Reader) Do(split int64) error {
	run := r.run
	err := r.scanner.Scan(r.area.Context(), int(split), func() error {
		first := run.Rows.Len()
		r.rows[split] = r.scanner.Passed()
		if err := r.scanner.Take(run.Rows, r.scanner.Rows); err != nil {
			return err
		}
		run.Placements = r.place(run.Placements, split, source.PointsOf(run.Rows).Slice(first, run.Rows.Len()), int32(first))
		r.report.Count(RowsKept, int64(len(r.scanner.Rows)))
		if r.area.Advance(Reading, int64(r.scanner.Points.Len())); !r.writer.IsFull(run, r.blocks) {
			return nil
		}
		return r.writer.Add(run, r.blocks)
	})
	if err != nil {
		return err
	}
	if r.report.Count(splitsRead, 1); split == 0 {
		r.writer.Packs = append(r.writer.Packs, r.Extra...)
	}
	return r.writer.Add(run, r.blocks)
}

// Finish returns all the lane's packs.
func (r *Reader) Finish() ([]schema.Pack, schema.Tally, error) {
	if err := r.writer.Finish(); err != nil {
		return nil, r.report, err
	}
	r.report.Count(SpilledBytes, r.writer.Spilled)
	return r.writer.Packs, r.report, r.area.Put(r.area.NewName(factsPrefix), &laneFacts{r.scanner.Kinds, r.rows})
}

// Close releases the reader's file and memory.
func (r *Reader) Close() {
	r.scanner.Close()
	r.writer.Release()
}

// CheckRead guards against a runner that ends a job early and calls it done.
func CheckRead(c *source.Catalog, report *schema.Tally) error {
	if read := report.Counts[splitsRead]; read != int64(len(c.Splits)) {
		return fmt.Errorf("the runner says that the job has finished, but %d of its %d splits were read", read, len(c.Splits))
	}
	return nil
}

// Fields returns c's packed fields, with the types that its Text turned out to have. All its splits must have been read.
func Fields(area *staging.Area, c *source.Catalog) ([]schema.Field, error) {
	found, err := Kinds(area, c)
	fields := c.Packed().Fields
	for i := range fields {
		if fields[i].Type == schema.Text {
			fields[i] = found[i].Infer(fields[i])
		}
	}
	return fields, err
}

// Kinds returns what each of c's packed fields holds, if it is Text. All its splits must have been read.
func Kinds(area *staging.Area, c *source.Catalog) ([]textvalue.Kinds, error) {
	lanes, err := staging.GetAll[laneFacts](area, factsPrefix)
	found := make([]textvalue.Kinds, len(c.Packed().Fields))
	for _, lane := range lanes {
		for i := range min(len(found), len(lane.Kinds)) {
			found[i] |= lane.Kinds[i]
		}
	}
	return found, err
}

// RowsBefore returns, for each of c's splits and then for its end, how many rows come before. All must have been read.
func RowsBefore(area *staging.Area, c *source.Catalog) ([]int64, error) {
	lanes, err := staging.GetAll[laneFacts](area, factsPrefix)
	before := make([]int64, len(c.Splits)+1)
	for _, lane := range lanes {
		for split, rows := range lane.Rows {
			before[split+1] = rows
		}
	}
	for split := range c.Splits {
		before[split+1] += before[split]
	}
	return before, err
}

// Source is the packed column that a field of an output comes from.
type Source struct {
	Column int
	Text   bool // to be parsed on the way
}

// Gather adds some rows of a tile to a column of the field.
func (s Source) Gather(dst *schema.Column, field *schema.Field, tile schema.Batch, rows []int32) error {
	if !s.Text {
		dst.AppendRows(&tile[s.Column], rows)
	} else if err := textvalue.AppendRows(dst, field.Type, &tile[s.Column], rows); err != nil {
		return fmt.Errorf("column %s %w", field.Name, err)
	}
	return nil
}
