package table

import (
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/skybeam-project/skybeam/schema"
)

// Borrowed is a table that another program holds. Only the columns that are read are fetched, some rows at a time.
type Borrowed struct {
	// Fields are its columns. One that StandsFor others is never fetched: it is an Int64 that counts the rows from 0.
	Fields []schema.Field
	Rows   int64
	// InDegrees says that its first two columns are the position, as ICRS degrees, unless the options give a unit or a frame.
	InDegrees bool
	// Fetch replaces the values in dst with the rows of those columns from start up to end. It must be safe for concurrent use.
	Fetch func(dst []*schema.Column, columns []int, start, end int64) error
}

// fetchRows is enough that asking costs little beside copying, and few enough to stay in the processor's cache.
const fetchRows = 8 * BatchRows

// Bytes estimates what a match reads of the table, which is seldom much more than its positions.
func (b *Borrowed) Bytes() int64 { return 16 * b.Rows }

// Open returns the table for reading.
func (b *Borrowed) Open() Table {
	return &borrowedTable{Borrowed: *b, head: make([]*schema.Column, len(b.Fields))}
}

type borrowedTable struct {
	Borrowed
	mu sync.Mutex
	// head keeps the first fetch of each column, which planning looks at several times.
	head []*schema.Column
}

func (t *borrowedTable) Info() Info { return Info{Format: "memory", Fields: t.Fields, Rows: t.Rows} }

// StartsInDegrees spares the reader the search for the position.
func (t *borrowedTable) StartsInDegrees() bool { return t.InDegrees }

func (t *borrowedTable) Parts(size int64) []Part { return EvenParts(0, t.Rows, t.Bytes(), size) }

func (t *borrowedTable) ReaderMemory(columns []int) int64 {
	return 2*BatchBytes + 16*fetchRows*int64(len(columns))
}

func (t *borrowedTable) Read(part Part, columns []int) (Reader, error) {
	r := &borrowedReader{table: t, columns: columns, first: part.Start, end: part.End}
	r.fetched = slices.DeleteFunc(slices.Clone(columns), func(column int) bool { return t.Fields[column].StandsFor != nil })
	return r, nil
}

func (t *borrowedTable) headOf(columns []int) (held []*schema.Column, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var missing []int
	var made []*schema.Column
	for _, column := range columns {
		c := t.head[column]
		if c == nil {
			c = new(schema.NewColumn(&t.Fields[column]))
			missing, made = append(missing, column), append(made, c)
		}
		held = append(held, c)
	}
	if missing == nil {
		return held, nil
	}
	if err := t.Fetch(made, missing, 0, min(t.Rows, fetchRows)); err != nil {
		return nil, err
	}
	for i, column := range missing {
		t.head[column] = made[i]
	}
	return held, nil
}

var spareColumns = sync.Pool{New: func() any { return new(schema.Column) }}

type borrowedReader struct {
	table            *borrowedTable
	columns, fetched []int
	first, end       int64 // of the batch, and of the part
	n                int

	// held has the fetched columns, for the rows from heldStart up to heldEnd. They are the table's head, or own.
	held, own          []*schema.Column
	heldStart, heldEnd int64
	shiftedRows        []int32
}

func (r *borrowedReader) Next() (int, error) {
	r.first, r.n = r.first+int64(r.n), 0
	if r.first >= r.end {
		return 0, io.EOF
	}
	if r.first >= r.heldEnd {
		if err := r.fetch(); err != nil {
			return 0, err
		}
	}
	r.n = int(min(r.end-r.first, r.heldEnd-r.first, BatchRows))
	return r.n, nil
}

func (r *borrowedReader) fetch() (err error) {
	if r.first < fetchRows {
		r.heldStart, r.heldEnd = 0, fetchRows
		r.held, err = r.table.headOf(r.fetched)
		return err
	}
	for _, column := range r.fetched[len(r.own):] {
		c := spareColumns.Get().(*schema.Column)
		c.Width = r.table.Fields[column].Width()
		r.own = append(r.own, c)
	}
	r.held, r.heldStart, r.heldEnd = r.own, r.first, min(r.first+fetchRows, r.end)
	return r.table.Fetch(r.own, r.fetched, r.heldStart, r.heldEnd)
}

func (r *borrowedReader) Append(dst *schema.Column, n int, _ schema.Type, rows []int32) error {
	at, offset := slices.Index(r.fetched, r.columns[n]), int(r.first-r.heldStart)
	switch {
	case at < 0:
		rows = AllRows(rows, r.n)
		for i, numbers := 0, schema.Extend[int64](dst, len(rows)); i < len(rows); i++ {
			numbers[i] = r.first + int64(rows[i])
		}
	case rows == nil:
		dst.AppendRange(r.held[at], offset, offset+r.n)
	default:
		r.shiftedRows = append(r.shiftedRows[:0], rows...)
		for i := range r.shiftedRows {
			r.shiftedRows[i] += int32(offset)
		}
		dst.AppendRows(r.held[at], r.shiftedRows)
	}
	return nil
}

func (r *borrowedReader) Where(row int) string {
	return fmt.Sprintf("row %d (counting from 0)", r.first+int64(row))
}

func (r *borrowedReader) Close() error {
	for _, c := range r.own {
		spareColumns.Put(c)
	}
	r.own, r.held = nil, nil
	return nil
}
