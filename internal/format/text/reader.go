package text

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/skybeam-project/skybeam/internal/cell"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

// reader cuts a range of a file into records and cells.
type reader struct {
	*buffer
	table    *Table
	stream   *table.Stream
	columns  []int
	findings []cell.Findings
	width    int // cells in a row

	offset, end int64 // of data[0] and of the range, in the file
	at, mark    int   // the first byte and the first mark not yet parsed
	rows        int   // in the batch
}

func newReader(t *Table, stream *table.Stream, start, end int64, columns []int) *reader {
	return &reader{
		buffer: newBuffer(), table: t, stream: stream, columns: columns, offset: start, end: end,
		findings: make([]cell.Findings, len(columns)), width: len(t.info.Fields),
	}
}

func (r *reader) Next() (int, error) {
	r.cells, r.rows = r.cells[:0], 0
	for {
		if err := r.parse(); err != nil || r.rows > 0 {
			return r.rows, err
		}
		if r.final {
			return 0, io.EOF
		}
		if err := r.refill(); err != nil {
			return 0, err
		}
	}
}

// refill keeps the record that was begun, and reads on.
func (r *reader) refill() error {
	r.drop(r.at)
	r.offset += int64(r.at)
	r.at, r.mark = 0, 0
	if len(r.data) > table.MaxRowSize {
		return r.errorHere(fmt.Errorf("the row is longer than %d MiB", table.MaxRowSize>>20))
	}
	left := max(r.end-r.offset, 0)
	size := min(int64(len(r.data)+max(len(r.data), chunkSize)), left)
	if err := r.fill(r.stream, int(size)); err != nil {
		return err
	}
	if r.final && !r.table.src.Packed() {
		return table.ErrTruncated // it has shrunk since the job was planned
	}
	r.final = r.final || size == left
	r.findMarks(r.table.Dialect)
	return nil
}

// parse adds whole records from the buffer to the batch.
func (r *reader) parse() error {
	for r.rows < table.BatchRows && r.at < len(r.data) {
		if r.parsePlain(); r.rows == table.BatchRows || r.at == len(r.data) {
			break
		}
		if err := r.parseRecord(); errors.Is(err, errIncomplete) {
			break
		} else if err != nil {
			return r.errorHere(err)
		}
	}
	return nil
}

// parsePlain takes records for as long as they have no quotes and the right number of cells.
func (r *reader) parsePlain() {
	d, data, width := r.table.Dialect, r.data, r.width
	cells, marks, at, rows := r.cells, r.marks[r.mark:], uint32(r.at), r.rows
records:
	for ; rows < table.BatchRows && len(marks) >= width; rows++ {
		last := marks[width-1]
		if data[last] != d.Newline || last-at <= uint32(width) { // the second may be an empty row
			break
		}
		start := at
		for _, mark := range marks[:width-1] {
			if data[mark] != d.Delimiter {
				break records
			}
			cells = append(cells, span{start, mark})
			start = mark + 1
		}
		cells = append(cells, span{start, last})
		at, marks = last+1, marks[width:]
	}
	r.cells, r.mark, r.at, r.rows = cells[:rows*width], len(r.marks)-len(marks), int(at), rows
}

// parseRecord takes one record of any form, and skips it if it is empty or a comment.
func (r *reader) parseRecord() error {
	all, next, err := r.table.Dialect.splitRecord(r.cells, r.data, r.at, false, r.final)
	if err != nil {
		return err
	}
	cells := all[len(r.cells):]
	for len(cells) > r.width && allEmpty(cells[len(cells)-1:], r.data) {
		cells = cells[:len(cells)-1] // a delimiter at the end of the line
	}
	// Spreadsheets save empty rows as bare delimiters. Where a row is only a position, that is a missing one.
	empty := allEmpty(cells, r.data) && (len(cells) != r.width || r.width != 2)
	switch {
	case empty || (len(cells) != r.width && r.data[r.at] == '#'):
	case len(cells) != r.width:
		return r.wrongWidth(len(cells), next)
	default:
		unescape(cells, r.data)
		r.cells = all[:len(r.cells)+r.width]
		r.rows++
	}
	for r.at = next; r.mark < len(r.marks) && int(r.marks[r.mark]) < next; {
		r.mark++
	}
	return nil
}

func (r *reader) wrongWidth(cells, next int) error {
	err := fmt.Errorf("the row has %d cells and the header has %d", cells, r.width)
	if cells < r.width && r.data[next-1] != r.table.Dialect.Newline {
		return fmt.Errorf("%w: %w", err, table.ErrTruncated)
	}
	return err
}

func (r *reader) cell(row, column int) []byte { return r.cells[row*r.width+column].text(r.data) }

func (r *reader) Append(dst *schema.Column, n int, as schema.Type, rows []int32) error {
	column := r.columns[n]
	rows = table.AllRows(rows, r.rows)
	switch as {
	case schema.Text:
		return r.appendText(dst, n, rows)
	case schema.Float64:
		return r.appendFloats(dst, column, rows)
	}
	for _, row := range rows {
		if err := cell.Append(dst, as, r.cell(int(row), column)); err != nil {
			return &table.CellError{Row: int(row), Err: err}
		}
	}
	return nil
}

// appendFloats is the general case with less work for each cell, since positions are most of what is parsed.
func (r *reader) appendFloats(dst *schema.Column, column int, rows []int32) error {
	first := dst.Len()
	floats := schema.Extend[float64](dst, len(rows))
	for i, row := range rows {
		text := r.cell(int(row), column)
		f, ok := cell.ParseFloat(text)
		if floats[i] = f; ok && f == f {
			continue
		}
		if !cell.IsNull(text) {
			return &table.CellError{Row: int(row), Err: cell.Mismatch(schema.Float64, text)}
		}
		dst.SetNull(first + i)
	}
	return nil
}

// appendText looks at every row, chosen or not, so that a column's type is that of the whole file.
func (r *reader) appendText(dst *schema.Column, n int, rows []int32) error {
	column, found, mark := r.columns[n], r.findings[n], r.table.Dialect.DecimalMark
	for row := range r.rows {
		text := r.cell(row, column)
		if !found.IsText() {
			found |= cell.Classify(text, mark)
		}
		if found.IsText() && !utf8.Valid(text) {
			return &table.CellError{Row: row, Err: cell.Mismatch(schema.Text, text)}
		}
	}
	r.findings[n] = found
	for _, row := range rows {
		if text := r.cell(int(row), column); len(text) > 0 {
			dst.AppendValue(text)
		} else {
			dst.AppendNull()
		}
	}
	return nil
}

// Findings returns what was found in the nth column, if it was read as Text.
func (r *reader) Findings(n int) cell.Findings { return r.findings[n] }

func (r *reader) Where(row int) string { return r.lineAt(int(r.cells[row*r.width].start)) }

func (r *reader) errorHere(err error) error { return fmt.Errorf("%s: %w", r.lineAt(r.at), err) }

// lineAt reads the file up to the buffer again, which is cheaper than counting lines in every job.
func (r *reader) lineAt(at int) string {
	newline := r.table.Dialect.Newline
	stream, err := r.table.src.Stream(0)
	if err != nil {
		return fmt.Sprint("byte ", r.offset+int64(at))
	}
	defer stream.Close()
	return fmt.Sprint("line ", 1+countBytes(stream, r.offset, newline)+int64(bytes.Count(r.data[:at], []byte{newline})))
}

func (r *reader) Close() error {
	r.release()
	return r.stream.Close()
}
