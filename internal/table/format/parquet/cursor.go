package parquet

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

// cursor walks the pages of one primitive's column chunk. It reads a page only if some of its values are wanted.
type cursor struct {
	primitive schema.Primitive
	chunk     parquet.ColumnChunk
	pages     pages
	stored    storedPage
	// page is the stored one, once isLoaded.
	page     decoded
	isLoaded bool
	// The dictionary is read when a page refers to it, and dropped when one does not.
	storedDictionary *storedPage
	dictionary       decoded

	// values is the page's, or else the dictionary's.
	values *schema.Column

	entry, entries int // the place in the page, and its length
	value          int // values before that place

	allowance int64 // the most bytes in a batch, or 0 if the chunk need not be watched
	longest   int64 // of the dictionary's values, once it is needed
}

// scratch is working memory that a reader's cursors share.
type scratch struct {
	picks, ranks []int32
	levels       []uint64
}

var errShortColumn = errors.New("it has fewer values than the file has rows")

func (c *cursor) open(f *file, group, primitive int) error {
	c.close()
	stored := &f.groups[group].Columns[primitive]
	if stored.CryptoMetadata.Value != nil {
		return errors.New("it is encrypted")
	}
	c.chunk, c.storedDictionary, c.longest = f.RowGroups()[group].ColumnChunks()[primitive], nil, 0
	c.pages.open(f.File, &stored.MetaData)
	return nil
}

func (c *cursor) release() {
	c.page.release()
	c.isLoaded, c.entry, c.entries, c.value = false, 0, 0, 0
}

func (c *cursor) close() {
	c.release()
	c.dictionary.release()
}

// turn moves to a page that has entries left, or returns io.EOF.
func (c *cursor) turn() error {
	for c.entry == c.entries {
		c.release()
		if err := c.pages.turn(&c.stored); err != nil {
			return err
		}
		if c.stored.isData() {
			c.entries = int(c.stored.entries())
		} else if c.stored.Type == format.DictionaryPage && c.storedDictionary == nil {
			c.storedDictionary = new(c.stored)
		}
	}
	return nil
}

// fill is turn, and also reads the page.
func (c *cursor) fill() error {
	if err := c.turn(); err != nil || c.isLoaded {
		return err
	}
	if err := c.page.decode(&c.pages, &c.stored, &c.primitive); err != nil {
		return err
	}
	c.isLoaded, c.values, c.value = true, &c.page.values, c.presentAmong(0, c.entry)
	switch {
	case c.page.indexes == nil && c.page.present > 0:
		c.dictionary.release()
	case c.page.indexes == nil:
	case c.storedDictionary == nil:
		return errors.New("a page refers to a dictionary that is missing")
	case c.dictionary.present == 0:
		c.values = &c.dictionary.values
		if err := c.dictionary.decode(&c.pages, c.storedDictionary, &c.primitive); err != nil {
			return err
		}
		// An index past the end must not find the rest of a buffer.
		c.values.Data, c.values.Offsets = slices.Clip(c.values.Data), slices.Clip(c.values.Offsets)
	default:
		c.values = &c.dictionary.values
	}
	return nil
}

// presentAmong counts the values in a range of the page's entries.
func (c *cursor) presentAmong(first, end int) int {
	if c.page.definitions == nil {
		return end - first
	}
	return bytes.Count(c.page.definitions[first:end], []byte{c.primitive.MaxDefinition})
}

// valueAt returns the nth of the page's values that are not null.
func (c *cursor) valueAt(n int) []byte {
	if c.page.indexes != nil {
		n = int(c.page.indexes[n])
	}
	return c.values.Value(n)
}

func (c *cursor) mustFill() error { return mustHave(c.fill()) }

func mustHave(err error) error {
	if err == io.EOF { //nolint:errorlint // a wrapped one is a lost connection
		return errShortColumn
	}
	return err
}

// appendFlat passes n rows of a primitive that does not repeat, adding the chosen ones (nil for all) to dst.
func (c *cursor) appendFlat(dst *schema.Column, n int, rows []int32, s *scratch) error {
	for done := 0; done < n; {
		if err := mustHave(c.turn()); err != nil {
			return err
		}
		step := min(n-done, c.entries-c.entry)
		chosen, _ := slices.BinarySearch(rows, int32(done+step))
		if rows == nil || chosen > 0 {
			if err := c.fill(); err != nil {
				return err
			}
		}
		present := c.presentAmong(c.entry, c.entry+step)
		switch {
		case rows == nil && present == step && c.page.indexes == nil:
			dst.AppendRange(c.values, c.value, c.value+step)
		case rows == nil && present == step:
			dst.AppendRows(c.values, c.page.indexes[c.value:c.value+step])
		case rows == nil:
			c.pick(dst, table.AllRows(nil, step), 0, step, present, s)
		case chosen > 0:
			c.pick(dst, rows[:chosen], int32(done), step, present, s)
			rows = rows[chosen:]
		}
		c.entry, c.value, done = c.entry+step, c.value+present, done+step
		if c.entry == c.entries { // another column can have its buffers while they are in the cache
			c.release()
		}
	}
	return nil
}

// pick adds rows from the page's next step entries, the first of which is row base.
func (c *cursor) pick(dst *schema.Column, rows []int32, base int32, step, present int, s *scratch) {
	if present == 0 {
		dst.AppendNulls(len(rows))
		return
	}
	s.picks = slices.Grow(s.picks[:0], len(rows))
	picks := s.picks[:len(rows)]
	if present == step {
		for i, row := range rows {
			picks[i] = row - base + int32(c.value)
		}
	} else {
		c.rank(picks, rows, base, step, s)
	}
	if indexes := c.page.indexes; indexes != nil {
		for i, at := range picks {
			picks[i] = indexes[at]
		}
	}
	switch levels := c.page.definitions; {
	case present == step:
		dst.AppendRows(c.values, picks)
	case dst.Width > 0:
		dst.AppendRows(c.values, picks)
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

// rank sets picks to the places of some rows among the page's values. A null borrows
// a neighbour's, which saves a branch that cannot be predicted. It sums eight levels at a time.
func (c *cursor) rank(picks, rows []int32, base int32, step int, s *scratch) {
	const eachByte = 0x0101010101010101
	words := (step + 7) / 8
	s.levels, s.ranks = slices.Grow(s.levels[:0], words)[:words], slices.Grow(s.ranks[:0], words)[:words]
	levels, ranks, rank := s.levels, s.ranks, int32(c.value-1)
	levels[words-1] = 0
	copy(schema.Cast[byte](levels), c.page.definitions[c.entry:c.entry+step])
	for i, eight := range levels {
		levels[i], ranks[i] = eight*eachByte, rank
		rank += int32(eight * eachByte >> 56)
	}
	sums := schema.Cast[byte](levels)
	for i, row := range rows {
		picks[i] = max(ranks[(row-base)>>3]+int32(sums[row-base]), int32(c.value))
	}
}

// appendEntries adds the next row's entries to a nested value. A row may go on into the next page.
func (c *cursor) appendEntries(nested []byte) ([]byte, error) {
	if err := c.mustFill(); err != nil {
		return nested, err
	}
	for repetition := byte(0); ; {
		e := schema.Entry{Repetition: repetition, Definition: c.primitive.MaxDefinition}
		if c.page.definitions != nil {
			e.Definition = min(c.page.definitions[c.entry], c.primitive.MaxDefinition)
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
			if err := c.fill(); err == io.EOF { //nolint:errorlint // as in mustHave
				return nested, nil
			} else if err != nil {
				return nested, err
			}
		}
		repetition = c.page.repetitions[c.entry]
		if repetition == 0 {
			return nested, nil
		}
	}
}
