package fits

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

// decodedSize returns the bytes that an array of so many elements takes as a nested value.
func (c *column) decodedSize(count int) int64 {
	if !c.list {
		return int64(count)
	}
	const levels = 2
	return int64(count) * int64((&schema.Field{Type: c.as}).Width()+levels)
}

// arrayMemory returns what the arrays of one row take on their way through a job.
func (t *extension) arrayMemory(columns []int) int64 {
	// Arrays may overlap, so each can be as long as the heap. Most headers give a closer bound.
	var bound int64
	for _, n := range columns {
		if c := &t.columns[n]; c.descriptor > 0 {
			count := min(max(t.heapSize, 0), table.MaxRowSize) / int64(c.element)
			if c.code == 'X' {
				count *= 8
			}
			if declared, _ := c.extent(c.mostRepeats); declared > 0 {
				count = min(count, int64(declared))
			}
			bound += c.decodedSize(int(count))
		}
	}
	if bound > table.BatchBytes {
		bound = t.longestArrays(columns)
	}
	return table.ValueCopies * bound
}

// longestArrays returns the most bytes that a row's arrays take. It reads the rows, but not the heap.
func (t *extension) longestArrays(columns []int) (most int64) {
	r, err := t.readRows(table.Part{End: t.rows}, columns)
	if err != nil {
		return 0 // reading the table will say what is wrong
	}
	defer r.Close()
	for {
		rows, err := r.Next()
		if err != nil {
			return most
		}
		for row := range rows {
			most = max(most, r.arrayBytes(row))
		}
	}
}

// Burden implements table.Burdened.
func (t *extension) Burden(columns []int) string {
	switch arrays := t.arrayMemory(columns); {
	case !t.usesHeap(columns):
		return ""
	case t.src.Packed() && t.heapSize > arrays:
		return fmt.Sprintf("it is compressed, so its heap of %s can be read only whole, unless you unpack the file first", humanize.IBytes(uint64(t.heapSize)))
	default:
		return fmt.Sprintf("the arrays of one row take %s, and a row cannot be cut smaller", humanize.IBytes(uint64(arrays/table.ValueCopies)))
	}
}
