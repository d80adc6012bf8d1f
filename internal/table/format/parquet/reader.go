package parquet

import (
	"fmt"
	"io"
	"sort"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

// reader steps through a range of a file's rows.
type reader struct {
	file    *file
	columns []int
	fields  []*fieldReader
	scratch scratch

	row, end, groupEnd int64
	group              int
	rows, mostRows     int // in the batch
	longBatch          int64
}

func (r *reader) Next() (_ int, err error) {
	defer recoverDamage(&err)
	first := r.rows == 0
	r.row += int64(r.rows)
	r.rows = 0
	if r.row >= r.end {
		return 0, io.EOF
	}
	if r.row == r.groupEnd {
		if err := r.enterGroup(); err != nil {
			return 0, err
		}
	}
	rows := int(min(r.groupEnd-r.row, int64(r.mostRows)))
	for n, f := range r.fields {
		if !first && !f.asked { // a scan of the positions alone never asks for the rest
			continue
		}
		if rows, err = f.fit(r.row-r.file.firstRow[r.group], rows); err != nil {
			return 0, r.damagedColumn(n, err)
		}
	}
	r.rows = rows
	return r.rows, nil
}

func (r *reader) enterGroup() error {
	for r.file.firstRow[r.group+1] <= r.row {
		r.group++
	}
	r.groupEnd = min(r.file.firstRow[r.group+1], r.end)
	// Columns are decoded one at a time, so a batch of wide rows can be longer than other formats'.
	rowSize := r.file.rowSize(r.group, r.columns)
	r.mostRows = max(table.RowsPerBatch(rowSize/2), int(min(r.longBatch/max(rowSize, 1), table.LongBatchRows)))
	for n, column := range r.columns {
		r.fields[n].row = 0
		for i := range r.fields[n].primitives {
			if err := r.fields[n].primitives[i].open(r.file, r.group, r.file.firstPrimitive[column]+i); err != nil {
				return r.damagedColumn(n, err)
			}
		}
	}
	r.setAllowances()
	return nil
}

func (r *reader) Append(dst *schema.Column, n int, _ schema.Type, rows []int32) (err error) {
	defer recoverDamage(&err)
	r.fields[n].asked = true
	if rows != nil && len(rows) == 0 {
		return nil // pages that no chosen row needs are not read at all
	}
	if err := r.fields[n].append(dst, r.row-r.file.firstRow[r.group], r.rows, rows, &r.scratch); err != nil {
		return r.damagedColumn(n, err)
	}
	if r.row+int64(r.rows) == r.groupEnd {
		r.fields[n].close()
	}
	return nil
}

func (r *reader) damagedColumn(n int, err error) error {
	return damaged(fmt.Errorf("column %s: %w", r.file.fields[r.columns[n]].Name, err))
}

func (r *reader) Where(row int) string { return fmt.Sprint("row ", r.row+int64(row)+1) }

func (r *reader) Close() error {
	for _, f := range r.fields {
		f.close()
	}
	return nil
}

// fieldReader reads one top-level field of a row group.
type fieldReader struct {
	primitives []cursor
	nested     bool
	asked      bool  // for, if only with no rows
	row        int64 // that the cursors are at
}

func newFieldReader(f *schema.Field) *fieldReader {
	r := &fieldReader{nested: f.IsNested()}
	for _, primitive := range f.Primitives() {
		r.primitives = append(r.primitives, cursor{primitive: primitive})
	}
	return r
}

func (f *fieldReader) close() {
	for i := range f.primitives {
		f.primitives[i].close()
	}
}

func (f *fieldReader) skipTo(row int64) error {
	for i := range f.primitives {
		if err := f.primitives[i].skipTo(f.row, row); err != nil {
			return err
		}
	}
	f.row = row
	return nil
}

// append adds the chosen ones of n rows, starting at a row of the row group.
func (f *fieldReader) append(dst *schema.Column, first int64, n int, rows []int32, s *scratch) error {
	if err := f.skipTo(first); err != nil {
		return err
	}
	f.row = first + int64(n)
	if !f.nested {
		return f.primitives[0].appendFlat(dst, n, rows, s)
	}
	rows = table.AllRows(rows, n)
	for row := range int32(n) {
		start := len(dst.Data)
		for i := range f.primitives {
			var err error
			if dst.Data, err = f.primitives[i].appendEntries(dst.Data); err != nil {
				return err
			}
		}
		if len(rows) > 0 && rows[0] == row {
			dst.EndValue()
			rows = rows[1:]
		} else {
			dst.Data = dst.Data[:start]
		}
	}
	return nil
}

// skipTo moves the cursor on from one row of the row group to a later one.
func (c *cursor) skipTo(from, to int64) error {
	// With an index of the pages, a long way is a jump.
	const longWay = 64 << 10
	if to-from > longWay {
		var err error
		if from, err = c.jumpTowards(from, to); err != nil {
			return err
		}
	}
	if c.primitive.MaxRepetition == 0 {
		return c.appendFlat(nil, int(to-from), []int32{}, nil)
	}
	var nested []byte
	for range to - from {
		var err error
		if nested, err = c.appendEntries(nested[:0]); err != nil {
			return err
		}
	}
	return nil
}

// jumpTowards moves to the start of the page that has a row, if the chunk has an index. It returns the row that it is then at.
func (c *cursor) jumpTowards(from, to int64) (int64, error) {
	index, err := c.chunk.OffsetIndex()
	if err != nil {
		return from, nil //nolint:nilerr // the headers of the pages serve too
	}
	page := sort.Search(index.NumPages(), func(i int) bool { return index.FirstRowIndex(i) > to }) - 1
	if page < 0 || index.FirstRowIndex(page) <= from {
		return from, nil
	}
	if err := mustHave(c.turn()); err != nil { // past any dictionary
		return from, err
	}
	c.release()
	c.pages.next = index.Offset(page)
	return index.FirstRowIndex(page), nil
}
