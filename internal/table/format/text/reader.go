package text

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
)

// reader cuts a range of a file into records and values.
type reader struct {
	spans []textvalue.Span // of one column
	*buffer
	table   *Table
	stream  *table.Stream
	columns []int
	kinds   []textvalue.Kinds
	width   int // values in a row

	offset, end int64 // of data[0] and of the range, in the file
	at, mark    int   // the first byte and the first mark not yet parsed
	rows        int   // in the batch
	ended       bool  // the <END> of TDAT has been passed
	overflowed  bool  // and the user accepts that; VizieR may then report an error too
}

func newReader(t *Table, stream *table.Stream, start, end int64, columns []int) *reader {
	return &reader{
		buffer: newBuffer(), table: t, stream: stream, columns: columns, offset: start, end: end,
		kinds: make([]textvalue.Kinds, len(columns)), width: len(t.info.Fields),
	}
}

func (r *reader) Next() (int, error) {
	for {
		r.values, r.rows = r.values[:0], 0
		if err := r.parse(); err != nil {
			return 0, err
		}
		if err := r.dropFooter(); err != nil || r.rows > 0 {
			return r.rows, err
		}
		if r.final && r.table.needsTDATEnd && !r.ended {
			return 0, errNoTDATEnd
		} else if r.final {
			return 0, r.stream.Drain()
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
		return r.errorHere(table.ErrLongRow)
	}
	left := max(r.end-r.offset, 0)
	size := min(int64(len(r.data)+max(len(r.data), chunkSize)), left)
	if err := r.fill(r.stream, int(size)); err != nil {
		return err
	}
	if at := bytes.IndexByte(r.data, 0); at >= 0 {
		return fmt.Errorf("%s: %w", r.lineAt(at), table.ErrZeros)
	}
	if r.final && !r.table.src.Packed() {
		return table.ErrTruncated // it has shrunk since the job was planned
	}
	r.final = r.final || size == left
	if d := r.table.Dialect; d.Delimiter == ' ' {
		r.marks = r.marks[:0]
	} else {
		r.findMarks(d)
	}
	return nil
}

// parse adds whole records from the buffer to the batch.
func (r *reader) parse() error {
	// Short lines of a wide table have more values than bytes.
	for r.rows < table.BatchRows && r.at < len(r.data) && len(r.values) < 2*chunkSize {
		r.parsePlain()
		if r.rows == table.BatchRows || r.at == len(r.data) {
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

// parsePlain takes records for as long as they have no quotes and the right number of values.
func (r *reader) parsePlain() {
	d, data, width := r.table.Dialect, r.data, r.width
	values, marks, at, rows := r.values, r.marks[r.mark:], uint32(r.at), r.rows
records:
	for ; rows < table.BatchRows && len(marks) >= width; rows++ {
		last := marks[width-1]
		if data[last] != d.Newline || (data[at] <= '#' || data[at] == d.Delimiter) && r.mayBeNoRow(at, last) {
			break
		}
		start := at
		for _, mark := range marks[:width-1] {
			if data[mark] != d.Delimiter {
				break records
			}
			values = append(values, span{start, mark})
			start = mark + 1
		}
		values = append(values, span{start, last})
		at, marks = last+1, marks[width:]
	}
	r.values, r.mark, r.at, r.rows = values[:rows*width], len(r.marks)-len(marks), int(at), rows
}

// mayBeNoRow reports whether a line is a comment or has only blanks and delimiters.
func (r *reader) mayBeNoRow(start, end uint32) bool {
	for _, c := range r.data[start:end] {
		if !isBlank(c) && c != r.table.Dialect.Delimiter {
			return c == '#'
		}
	}
	return true
}

// parseRecord takes one record of any form, and skips it if it is empty or a comment.
func (r *reader) parseRecord() error {
	d := &r.table.Dialect
	all, next, err := d.splitRecord(r.values, r.data, r.at, false, r.final)
	values := all[len(r.values):]
	r.values = all[:len(r.values)] // or each empty line would grow it again
	for len(values) > r.width && allEmpty(values[len(values)-1:], r.data) {
		values = values[:len(values)-1] // a delimiter at the end of the line
	}
	// Spreadsheets save empty rows as bare delimiters. Where a row is only a position, that is a missing one.
	empty := allEmpty(values, r.data) && (len(values) != r.width || r.width != 2 && !r.table.verbatim)
	switch first := d.skipBlanks(r.data, r.at); {
	case errors.Is(err, errIncomplete):
		return err
	case first < len(r.data) && r.data[first] == '#' && d.cutter == nil && (r.table.Comments || len(values) != r.width || err != nil || bytes.HasPrefix(r.data[first:], []byte("# "))):
		return r.skipComment()
	case r.data[r.at] == endOfFile && next > 0:
	case err != nil && d.cutter != nil:
		return r.spoilRow(err, next)
	case err != nil:
		return err
	case empty || len(values) != r.width && r.isIgnored():
		r.ended = r.ended || r.table.needsTDATEnd && hasTDATEnd(r.data[r.at:next])
	case len(values) != r.width:
		return r.spoilRow(r.wrongWidth(len(values), next), next)
	default:
		if !d.Unquoted {
			unescape(values, r.data)
		}
		r.values = all[:len(r.values)+r.width]
		r.rows++
	}
	r.moveTo(next)
	return nil
}

func (r *reader) isIgnored() bool {
	return slices.ContainsFunc(r.table.ignored, func(start string) bool { return bytes.HasPrefix(r.data[r.at:], []byte(start)) })
}

// spoilRow takes a record that has no known values as a row of nulls, if its fault is excused.
func (r *reader) spoilRow(cause error, next int) error {
	if errors.Is(cause, table.ErrTruncated) {
		return cause
	}
	if err := r.table.src.Spoilt(r.rows, cause); err != nil {
		return err
	}
	for range r.width {
		r.values = append(r.values, span{uint32(r.at), uint32(r.at)})
	}
	r.rows++
	r.moveTo(next)
	return nil
}

// endOfFile is the mark that DOS programs put after the last line.
const endOfFile = 0x1a

func (r *reader) skipComment() error {
	end := indexOrEnd(r.data, r.at, r.table.Dialect.Newline)
	if end == len(r.data) && !r.final {
		return errIncomplete
	}
	if status := statusIn(r.data[r.at:end]); status.IsFault() && !r.overflowed {
		if err := r.table.src.CheckStatus(status); err != nil {
			return err
		}
		r.overflowed = true
	}
	if r.table.several && bytes.HasPrefix(r.data[r.at:], []byte(vizierTable)) {
		end, r.final = len(r.data), true
	}
	r.moveTo(min(end+1, len(r.data)))
	return nil
}

func (r *reader) moveTo(next int) {
	for r.at = next; r.mark < len(r.marks) && int(r.marks[r.mark]) < next; {
		r.mark++
	}
}

func (r *reader) wrongWidth(values, next int) error {
	err := fmt.Errorf("the row has %d cells and the header has %d", values, r.width)
	if values < r.width && r.data[next-1] != r.table.Dialect.Newline {
		return fmt.Errorf("%w: %w", err, table.ErrTruncated)
	}
	return err
}

func (r *reader) Where(row int) string { return r.lineAt(int(r.values[row*r.width].start)) }

func (r *reader) errorHere(err error) error { return fmt.Errorf("%s: %w", r.lineAt(r.at), err) }

func (r *reader) lineAt(at int) string {
	return r.table.src.LineAt(r.offset+int64(at), r.table.Dialect.Newline)
}

func (r *reader) Close() error {
	r.release()
	return r.stream.Close()
}
