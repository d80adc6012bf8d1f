// Package table is the interface between Skybeam and its table formats.
package table

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"sync"

	"github.com/skybeam-project/skybeam/schema"
)

// Limits that hold for every format. They lie far above real catalogues, and
// let a damaged file be refused before it takes much memory.
const (
	MaxColumns    = 20_000
	MaxNesting    = 32
	MaxHeaderSize = 16 << 20
	MaxRowSize    = 16 << 20
)

// CheckColumns refuses a table that is too wide.
func CheckColumns(n int) error {
	if n > MaxColumns {
		return fmt.Errorf("it has more than %d columns, which is the limit", MaxColumns)
	}
	return nil
}

// ErrLongHeader is the cause when the rows have not begun within MaxHeaderSize.
var ErrLongHeader = fmt.Errorf("its header is longer than %d MiB", MaxHeaderSize>>20)

// ErrLongRow is the cause when a row has not ended within MaxRowSize.
var ErrLongRow = fmt.Errorf("the row is longer than %d MiB", MaxRowSize>>20)

// A batch is small enough to stay in the processor's cache between the steps that work on it.
const (
	BatchRows  = 8192
	BatchBytes = 1 << 20
	// LongBatchRows is the most for a Part that has a LongBatch.
	LongBatchRows = 256 << 10
)

// A row group of an output has about so many rows or bytes at most.
const (
	GroupRows  = 1 << 20
	GroupBytes = 64 << 20
)

// RowsPerBatch returns how many rows of the given size make a batch.
func RowsPerBatch(rowSize int64) int { return int(min(max(BatchBytes/max(rowSize, 1), 1), BatchRows)) }

// ErrTruncated is the cause when a file ends before its own structure says it should.
var ErrTruncated = errors.New("the file is cut short; copy or download it again")

// Opener reads a file's header. Where a file has several tables, or several
// lines that could be the header, it takes the first whose fields are wanted,
// or else the first of all.
type Opener func(src *Source, wanted func([]schema.Field) bool) (Table, error)

// Table is one table in an open file.
type Table interface {
	Info() Info
	// Parts cuts the table into ranges of about size bytes that can be read
	// independently. There is at least one.
	Parts(size int64) []Part
	// ReaderMemory estimates the bytes that a Reader of these columns holds.
	ReaderMemory(columns []int) int64
	// Read starts on a part. It will be asked only for the given columns.
	Read(part Part, columns []int) (Reader, error)
}

// Info is what a header says.
type Info struct {
	Format    string
	Table     string // as "#2", in a format whose files may have several
	Fields    []schema.Field
	Rows      int64
	Estimated bool // Rows is a guess from the start of the file
}

// Part is a range of a table, in rows or bytes as its format prefers.
type Part struct {
	Start, End int64
	Bytes      int64 // its share of the file
	// LongBatch, if set, is the bytes of a batch that a reader who will take few of its rows can allow.
	// A format that is stored by columns then works on fewer of them at a time.
	LongBatch int64
	// SpareCore says that the parts are too few to keep the workers busy.
	SpareCore bool
}

// Reader steps through a part in batches. Columns are decoded only on request,
// so that rows can be chosen by position before the rest of them is touched.
type Reader interface {
	// Next moves to the next batch and returns its number of rows, or io.EOF.
	Next() (int, error)
	// Append adds the given rows of the batch to dst, from the nth of the columns
	// given to Read. Rows ascend; nil means all. Each n is asked for at most once a batch.
	// The type is the field's own, except that Text may be asked for as Float64.
	Append(dst *schema.Column, n int, as schema.Type, rows []int32) error
	// Where names a row of the batch for the user: "line 12" or "row 11".
	Where(row int) string
	Close() error
}

// ValueError is a fault in one value, at a row of the current batch.
type ValueError struct {
	Row int
	Err error
}

func (e *ValueError) Error() string { return e.Err.Error() }
func (e *ValueError) Unwrap() error { return e.Err }

// EvenParts cuts start..end into equal parts of about size bytes, given the bytes of the whole.
func EvenParts(start, end, bytes, size int64) []Part {
	n := max(min((bytes+size/2)/size, end-start), 1)
	parts := make([]Part, n)
	for i := range n {
		parts[i] = Part{Start: start + (end-start)*i/n, End: start + (end-start)*(i+1)/n, Bytes: bytes / n}
	}
	return parts
}

// AllRows returns rows, or if that is nil the numbers of all n rows of a batch.
func AllRows(rows []int32, n int) []int32 {
	switch {
	case rows != nil:
		return rows
	case n <= BatchRows:
		return counting()[:n]
	}
	return longCounting()[:n]
}

var counting, longCounting = countingTo(BatchRows), countingTo(LongBatchRows)

func countingTo(n int32) func() []int32 {
	return sync.OnceValue(func() (rows []int32) {
		rows = make([]int32, n)
		for i := range n {
			rows[i] = i
		}
		return rows
	})
}

// ProvenanceKey names, in a file's metadata, the JSON that says which job wrote it.
const ProvenanceKey = "skybeam"

// Writer is an output format. Workers encode pieces of the output, and the
// launcher joins them without decoding.
type Writer interface {
	// NewEncoder returns an encoder that buffers about memory bytes at most.
	NewEncoder(fields []schema.Field, memory int) Encoder
	// Join writes one whole file from pieces, of which there may be none.
	Join(w io.Writer, fields []schema.Field, pieces []Piece) error
}

// Appender is a Writer whose file begins with nothing that depends on the rows.
type Appender interface {
	// JoinEach is Join, and is done with each piece before it asks for the next.
	JoinEach(w io.Writer, fields []schema.Field, pieces iter.Seq[Piece]) error
}

// Encoder writes pieces, one after another.
type Encoder interface {
	Begin(w io.Writer)
	Write(rows schema.Batch) error
	End() error
}

// ColumnEncoder is an Encoder that can also take rows a column at a time, and then holds only that column.
type ColumnEncoder interface {
	// WriteColumns is Write for so many rows. It calls pages for each field in turn, to be given its values some rows at a time.
	WriteColumns(rows int, pages func(field int, add func(*schema.Column) error) error) error
}

// Piece is what an Encoder wrote between Begin and End.
type Piece struct {
	Rows, Size int64
	// CopyTo writes size bytes of the piece, from offset on, to w.
	CopyTo func(w io.Writer, offset, size int64) error
}

// Product returns the number of elements in an array of a shape.
func Product(shape []int) int {
	n := 1
	for _, length := range shape {
		n *= length
	}
	return n
}

// Concatenate writes a header, the pieces as they are, and a footer.
func Concatenate(w io.Writer, header []byte, pieces iter.Seq[Piece], footer string) error {
	if _, err := w.Write(header); err != nil {
		return err
	}
	for piece := range pieces {
		if err := piece.CopyTo(w, 0, piece.Size); err != nil {
			return err
		}
	}
	_, err := io.WriteString(w, footer)
	return err
}
