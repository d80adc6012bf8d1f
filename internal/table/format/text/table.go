package text

import (
	"sync/atomic"

	"github.com/skybeam-project/skybeam/internal/table"
)

// Layout is what a header says about the rows that follow it.
type Layout struct {
	Dialect Dialect
	Start   int64 // where the rows begin
	// Comments says that a line that starts with # is no row, even if it has the values of one.
	Comments bool
	// Nulls, if set, is for each column the words that stand for null.
	Nulls [][]string
	// ignored has the starts of lines that are no rows.
	ignored []string
	// needsTDATEnd says that the reader, which is the only one, must come upon <END>.
	needsTDATEnd bool
	// verbatim says that even a line of empty values is a row.
	verbatim bool
	// converter is the memory of what makes the text, if anything does.
	converter int64
	// several says that another table may follow.
	several bool
	// footer says that rows of totals may end the table.
	footer bool
	// categories says that the first column repeats its words, so that "total" may be one of them.
	categories bool
}

// Table is a file of delimited rows.
type Table struct {
	Layout
	src  *table.Source
	info table.Info
	// totals counts the rows of totals that readers have left out.
	totals atomic.Int64
}

// Info implements table.Table.
func (t *Table) Info() table.Info { return t.info }

// StoresNumbers reports whether the text was made from a format that has numbers of its own, in which -0 is often lost.
func (t *Table) StoresNumbers() bool { return t.converter > 0 }

// Parts implements table.Table. A part's range is in bytes, and is moved to the
// start of a record when it is read.
func (t *Table) Parts(size int64) []table.Part {
	if t.several {
		return t.src.PartsBefore(t.Start, size, vizierTable)
	}
	return t.src.PartsBefore(t.Start, size)
}

// ReaderMemory implements table.Table.
func (t *Table) ReaderMemory([]int) int64 {
	return 16*chunkSize + 2*maxQuotedSize + table.ValueCopies*t.longRow() + t.converter
}

// Read implements table.Table.
func (t *Table) Read(part table.Part, columns []int) (table.Reader, error) {
	start, err := t.boundary(part.Start)
	if err != nil {
		return nil, err
	}
	end, err := t.boundary(part.End)
	if err != nil {
		return nil, err
	}
	if end < start {
		return nil, errNoBoundary
	}
	stream, err := t.src.Stream(start)
	if err != nil {
		return nil, err
	}
	if part.SpareCore {
		stream.RunAhead()
	}
	return newReader(t, stream, start, end, columns), nil
}
