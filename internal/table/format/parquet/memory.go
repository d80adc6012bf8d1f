package parquet

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/parquet-go/parquet-go/format"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

// chunkMemory is what reading a column chunk takes, since a page can be decompressed only whole.
type chunkMemory struct {
	column    int
	primitive *schema.Primitive
	metadata  *format.ColumnMetaData

	dictionary, page int64 // decoded, and the page is the largest
	decoding         int64 // what is held beside them while a page is turned
	longest          int64 // the longest value is at least so long
	doubt            int64 // what may lie in one page, or even one value, for all that the footer says
}

// decodedPerValue is a level and an offset or an index into the dictionary.
const decodedPerValue = 5

// bearableDoubt is how much a row group's estimate may be too low. It comes out of the budget's slack.
const bearableDoubt = 16 << 20

// ReaderMemory is a dictionary and a decoded page for each column.
func (f *file) ReaderMemory(columns []int) int64 {
	memory, _ := f.heaviestGroup(columns)
	return memory + 2*table.BatchBytes
}

// Burden implements table.Burdened.
func (f *file) Burden(columns []int) string {
	memory, chunks := f.heaviestGroup(columns)
	if len(chunks) == 0 {
		return ""
	}
	c := slices.MaxFunc(chunks, func(a, b chunkMemory) int { return cmp.Compare(memoryOf(a), memoryOf(b)) })
	if 2*memoryOf(c) < memory {
		return ""
	}
	if table.ValueCopies*c.longest > 2*max(c.dictionary, c.page) {
		return fmt.Sprintf("column %s has a value of %s, which cannot be cut smaller", f.fields[c.column].Name, humanize.IBytes(uint64(c.longest)))
	}
	return fmt.Sprintf("column %s has a Parquet page of %s, which can be read only whole",
		f.fields[c.column].Name, humanize.IBytes(uint64(max(c.dictionary, c.page))))
}

func memoryOf(chunks ...chunkMemory) int64 {
	var held, decoding, longest int64
	for _, c := range chunks {
		held, decoding, longest = held+c.dictionary+c.page, max(decoding, c.decoding), max(longest, c.longest)
	}
	return held*3/2 + decoding + table.ValueCopies*longest // buffers are rounded up, and wait in their pools
}

func (f *file) heaviestGroup(columns []int) (most int64, heaviest []chunkMemory) {
	primitives := make([][]schema.Primitive, len(columns))
	for n, column := range columns {
		primitives[n] = f.fields[column].Primitives()
	}
	for group := range f.groups {
		var chunks []chunkMemory
		for n, column := range columns {
			for i, stored := 0, f.chunks(group, column); i < len(stored); i++ {
				chunks = append(chunks, estimateChunk(column, &primitives[n][i], &stored[i].MetaData))
			}
		}
		f.measurePages(chunks)
		if memory := memoryOf(chunks...); memory > most {
			most, heaviest = memory, chunks
		}
	}
	return most, heaviest
}

// estimateChunk goes by the footer, which gives only the mean size of a page.
func estimateChunk(column int, primitive *schema.Primitive, c *format.ColumnMetaData) chunkMemory {
	m := chunkMemory{column: column, primitive: primitive, metadata: c}
	if c.DictionaryPageOffset > 0 && c.DataPageOffset > c.DictionaryPageOffset {
		share := float64(c.DataPageOffset-c.DictionaryPageOffset) / float64(max(c.TotalCompressedSize, 1))
		m.dictionary = int64(min(share, 1) * float64(c.TotalUncompressedSize))
	}
	pages := dataPages(c)
	const usualPage = 2 << 20 // of the writers that do not count their pages
	m.page = min(c.TotalUncompressedSize-m.dictionary, usualPage)
	if pages > 0 {
		m.page = (c.TotalUncompressedSize - m.dictionary + decodedPerValue*c.NumValues) / pages
	}
	if varies(primitive) || pages <= 0 {
		m.doubt = c.TotalUncompressedSize
	}
	if slices.Contains(c.Encoding, format.DeltaByteArray) { // which can expand without limit, whatever the footer says
		m.doubt += bearableDoubt
	}
	m.decoding = 2 * max(m.dictionary, m.page)
	return m
}

// measurePages reads the headers of pages, which costs a request for each, until what may be missed is small.
func (f *file) measurePages(chunks []chunkMemory) {
	var doubt int64
	for _, c := range chunks {
		doubt += c.doubt
	}
	if doubt <= bearableDoubt {
		return
	}
	slices.SortStableFunc(chunks, func(a, b chunkMemory) int { return cmp.Compare(b.doubt, a.doubt) })
	for i := 0; i < len(chunks) && doubt > bearableDoubt; i++ {
		doubt -= chunks[i].doubt
		if measured, err := f.measureChunk(chunks[i]); err == nil { // else reading the rows will say what is wrong
			chunks[i] = measured
		}
	}
}

// measureChunk goes by the headers of the pages.
func (f *file) measureChunk(estimate chunkMemory) (m chunkMemory, err error) {
	defer recoverDamage(&err)
	m = chunkMemory{column: estimate.column, primitive: estimate.primitive, metadata: estimate.metadata}
	var from pages
	var page storedPage
	for from.open(f.File, m.metadata); ; {
		if err := from.turn(&page); err == io.EOF { //nolint:errorlint // a wrapped one is a lost connection
			return m, nil
		} else if err != nil {
			return m, err
		}
		size, longest, err := m.measure(&from, &page)
		if err != nil {
			return m, err
		}
		size += decodedPerValue * page.entries()
		// The page before may not have been collected yet.
		m.longest, m.decoding = max(m.longest, longest), max(m.decoding, int64(page.CompressedPageSize)+min(m.page, size))
		if page.Type == format.DictionaryPage {
			m.dictionary = size
		} else {
			m.page = max(m.page, size)
		}
	}
}
