package parquet

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

// cursor walks the pages of one primitive's column chunk.
type cursor struct {
	primitive schema.Primitive
	chunk     parquet.ColumnChunk
	pages     parquet.Pages
	page      parquet.Page

	// values is the page's values that are not null, or else the dictionary that indexes refers to.
	values                   schema.Column
	indexes                  []int32
	bools                    []byte
	repetitions, definitions []byte
	hasNulls                 bool

	entry, entries int // the place in the page, and its length
	value          int // values before that place

	allowance int64 // the most bytes in a batch, or 0 if the chunk need not be watched
	longest   int64 // of the dictionary's values, once it is needed
}

// scratch is working memory that a reader's cursors share.
type scratch struct{ picks, ranks []int32 }

var errShortColumn = errors.New("it has fewer values than the file has rows")

func (c *cursor) open(chunk parquet.ColumnChunk) {
	c.close()
	c.chunk, c.pages, c.longest = chunk, chunk.Pages(), 0
}

func (c *cursor) release() {
	parquet.Release(c.page)
	c.page, c.entry, c.entries, c.value = nil, 0, 0, 0
	// These would keep a large page alive for as long as the closed reader is.
	c.values, c.indexes, c.repetitions, c.definitions = schema.Column{}, nil, nil, nil
}

func (c *cursor) close() {
	c.release()
	if c.pages != nil {
		_ = c.pages.Close() // it only returns buffers
		c.pages = nil
	}
}

// fill moves to a page that has entries left, or returns io.EOF.
func (c *cursor) fill() error {
	for c.entry == c.entries {
		c.release()
		page, err := c.pages.ReadPage()
		if err != nil {
			return err
		}
		c.page, c.entries = page, int(page.NumValues())
		c.repetitions, c.definitions = page.RepetitionLevels(), page.DefinitionLevels()
		present := c.entries - int(page.NumNulls())
		c.hasNulls = present < c.entries
		if present == 0 {
			continue
		}
		data := page.Data()
		if dictionary := page.Dictionary(); dictionary != nil {
			c.indexes = data.Int32()
			data, present = dictionary.Page().Data(), dictionary.Len()
		}
		c.setValues(data, present)
		if c.values.Len() < present {
			return errShortColumn
		}
	}
	return nil
}

func (c *cursor) setValues(values encoding.Values, n int) {
	data, offsets := values.Data()
	if c.primitive.Field.Type == schema.Bool {
		c.bools = c.bools[:0]
		for i := range n {
			c.bools = append(c.bools, data[i/8]>>(i%8)&1)
		}
		data = c.bools
	}
	c.values = schema.Column{Width: c.primitive.Width, Data: data, Offsets: offsets}
}

// valueAt returns the nth of the page's values that are not null.
func (c *cursor) valueAt(n int) []byte {
	if c.indexes != nil {
		n = int(c.indexes[n])
	}
	return c.values.Value(n)
}

func (c *cursor) mustFill() error {
	err := c.fill()
	if errors.Is(err, io.EOF) {
		return errShortColumn
	}
	return err
}

// appendFlat passes n rows of a primitive that does not repeat, adding the chosen ones (nil for all) to dst.
func (c *cursor) appendFlat(dst *schema.Column, n int, rows []int32, s *scratch) error {
	for done := 0; done < n; {
		if err := c.mustFill(); err != nil {
			return err
		}
		step := min(n-done, c.entries-c.entry)
		present := step
		if c.hasNulls {
			present = bytes.Count(c.definitions[c.entry:c.entry+step], []byte{c.primitive.MaxDefinition})
		}
		switch chosen, _ := slices.BinarySearch(rows, int32(done+step)); {
		case rows == nil && present == step && c.indexes == nil:
			dst.AppendRange(&c.values, c.value, c.value+step)
		case rows == nil:
			c.pick(dst, table.AllRows(nil, step), 0, step, present, s)
		case chosen > 0:
			c.pick(dst, rows[:chosen], int32(done), step, present, s)
			rows = rows[chosen:]
		}
		c.entry, c.value, done = c.entry+step, c.value+present, done+step
	}
	return nil
}

// pick adds rows from the page's next step entries, the first of which is row base.
func (c *cursor) pick(dst *schema.Column, rows []int32, base int32, step, present int, s *scratch) {
	if present == 0 {
		for range rows {
			dst.AppendNull()
		}
		return
	}
	s.picks = slices.Grow(s.picks[:0], len(rows))
	picks := s.picks[:len(rows)]
	if present == step {
		for i, row := range rows {
			picks[i] = row - base + int32(c.value)
		}
	} else {
		// A null borrows a neighbour's value, which saves a branch that cannot be predicted.
		s.ranks = slices.Grow(s.ranks[:0], step)
		ranks, rank := s.ranks[:step], int32(c.value-1)
		for i, level := range c.definitions[c.entry : c.entry+step] {
			rank += int32(level)
			ranks[i] = rank
		}
		for i, row := range rows {
			picks[i] = max(ranks[row-base], int32(c.value))
		}
	}
	if c.indexes != nil {
		for i, at := range picks {
			picks[i] = c.indexes[at]
		}
	}
	switch levels := c.definitions; {
	case present == step:
		dst.AppendRows(&c.values, picks)
	case dst.Width > 0:
		dst.AppendRows(&c.values, picks)
		nulls := dst.NullsOfLast(len(rows))
		for i, row := range rows {
			nulls[i] = levels[c.entry+int(row-base)] == 0
		}
	default:
		for i, row := range rows {
			if levels[c.entry+int(row-base)] == 0 {
				dst.AppendNull()
			} else {
				dst.AppendValue(c.values.Value(int(picks[i])))
			}
		}
	}
}

// appendEntries adds the next row's entries to a nested value. A row may go on into the next page.
func (c *cursor) appendEntries(nested []byte) ([]byte, error) {
	if err := c.mustFill(); err != nil {
		return nested, err
	}
	for repetition := byte(0); ; {
		e := schema.Entry{Repetition: repetition}
		if c.primitive.MaxDefinition > 0 {
			e.Definition = min(c.definitions[c.entry], c.primitive.MaxDefinition)
		}
		if e.Definition == c.primitive.MaxDefinition {
			e.Value = c.valueAt(c.value)
			c.value++
		}
		nested = c.primitive.AppendEntry(nested, e)
		c.entry++
		if c.primitive.MaxRepetition == 0 {
			return nested, nil
		}
		if c.entry == c.entries {
			if err := c.fill(); errors.Is(err, io.EOF) {
				return nested, nil
			} else if err != nil {
				return nested, err
			}
		}
		repetition = c.repetitions[c.entry]
		if repetition == 0 {
			return nested, nil
		}
	}
}
