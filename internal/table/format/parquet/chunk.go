package parquet

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/skybeam-project/skybeam/schema"
)

// chunk gathers one primitive's finished pages for a row group.
type chunk struct {
	primitive       schema.Primitive
	pages           []byte
	uncompressed    int64
	entries, nulls  int64
	bounds          bounds
	numberOfPages   int32
	repetitions     []byte // these three hold a nested primitive's entries until its page is made
	definitions     []byte
	unpackedEntries schema.Column
}

// pageMaker is the working memory for encoding pages.
type pageMaker struct {
	page, levels, compressed, definitions []byte
	present                               schema.Column
	rows                                  []int32
	entries                               []schema.Entry
}

// addFlat makes one page from a column that is not nested.
func (m *pageMaker) addFlat(c *chunk, column *schema.Column) error {
	n := column.Len()
	m.page = m.page[:0]
	switch {
	case slices.Contains(column.Nulls, true):
		m.definitions, m.rows = slices.Grow(m.definitions[:0], n)[:n], slices.Grow(m.rows[:0], n)[:n]
		nulls, present := schema.Cast[byte](column.NullsOfLast(n)), 0
		for row, null := range nulls {
			m.definitions[row], m.rows[present] = null^1, int32(row)
			present += int(null ^ 1)
		}
		if err := m.appendLevels(m.definitions, 1); err != nil {
			return err
		}
		m.present.Width = column.Width
		m.present.Reset()
		m.present.AppendRows(&schema.Column{Width: column.Width, Data: column.Data, Offsets: column.Offsets}, m.rows[:present])
		column = &m.present
	case c.primitive.MaxDefinition > 0:
		run := append(binary.AppendUvarint(m.levels[:0], uint64(n)<<1), 1) // n times level 1
		m.page = append(binary.LittleEndian.AppendUint32(m.page, uint32(len(run))), run...)
	}
	return m.finish(c, column, n)
}

// addNested makes one page for each primitive of a nested column.
func (m *pageMaker) addNested(chunks []chunk, column *schema.Column) error {
	for i := range chunks {
		c := &chunks[i]
		c.repetitions, c.definitions, c.unpackedEntries.Width = c.repetitions[:0], c.definitions[:0], c.primitive.Width
		c.unpackedEntries.Reset()
	}
	for row := range column.Len() {
		nested := column.Value(row)
		for i := range chunks {
			c := &chunks[i]
			if column.IsNull(row) {
				m.entries = append(m.entries[:0], schema.Entry{})
			} else {
				m.entries, nested = c.primitive.CutEntries(m.entries[:0], nested)
			}
			for _, e := range m.entries {
				c.repetitions, c.definitions = append(c.repetitions, e.Repetition), append(c.definitions, e.Definition)
				if e.Definition == c.primitive.MaxDefinition {
					c.unpackedEntries.AppendValue(e.Value)
				}
			}
		}
	}
	for i := range chunks {
		c := &chunks[i]
		m.page = m.page[:0]
		if err := m.appendLevels(c.repetitions, c.primitive.MaxRepetition); err != nil {
			return err
		}
		if err := m.appendLevels(c.definitions, c.primitive.MaxDefinition); err != nil {
			return err
		}
		if err := m.finish(c, &c.unpackedEntries, len(c.definitions)); err != nil {
			return err
		}
	}
	return nil
}

func (m *pageMaker) appendLevels(levels []byte, most byte) (err error) {
	if most == 0 {
		return nil
	}
	m.levels, err = (&rle.Encoding{BitWidth: bits.Len8(most)}).EncodeLevels(m.levels, levels)
	m.page = append(binary.LittleEndian.AppendUint32(m.page, uint32(len(m.levels))), m.levels...)
	return err
}

// appendPlain appends values in the PLAIN encoding.
func appendPlain(page []byte, values *schema.Column, t schema.Type) []byte {
	switch {
	case t == schema.Bool:
		start := len(page)
		page = append(page, make([]byte, (values.Len()+7)/8)...)
		for i, v := range values.Data {
			page[start+i/8] |= v << (i % 8)
		}
	case values.Width == 0:
		for row := range values.Len() {
			v := values.Value(row)
			page = append(binary.LittleEndian.AppendUint32(page, uint32(len(v))), v...)
		}
	default:
		page = append(page, values.Data...)
	}
	return page
}

// finish adds the values to the levels in m.page, and the page to the chunk.
func (m *pageMaker) finish(c *chunk, values *schema.Column, entries int) error {
	m.page = appendPlain(m.page, values, c.primitive.Field.Type)
	m.compressed = s2.EncodeSnappy(m.compressed[:cap(m.compressed)], m.page)
	nulls := int64(entries - values.Len())
	header, err := thrift.Marshal(&compact, &format.PageHeader{
		Type: format.DataPage, UncompressedPageSize: int32(len(m.page)), CompressedPageSize: int32(len(m.compressed)),
		DataPageHeader: thrift.New(format.DataPageHeader{
			NumValues: int32(entries), Encoding: format.Plain,
			DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
			Statistics: format.Statistics{NullCount: nulls},
		}),
	})
	c.pages = append(append(c.pages, header...), m.compressed...)
	c.uncompressed += int64(len(header) + len(m.page))
	c.entries += int64(entries)
	c.nulls += nulls
	c.numberOfPages++
	c.bounds.add(values, c.primitive.Field.Type)
	return err
}

// describe returns the metadata for the chunk at an offset in the file.
func (c *chunk) describe(offset int64) format.ColumnChunk {
	statistics := format.Statistics{NullCount: c.nulls}
	statistics.MinValue, statistics.MaxValue = c.bounds.encode(c.primitive.Field.Type)
	return format.ColumnChunk{MetaData: format.ColumnMetaData{
		Type: physicalType(c.primitive.Field), PathInSchema: c.primitive.Path, Codec: format.Snappy,
		Encoding:  []format.Encoding{format.Plain, format.RLE},
		NumValues: c.entries, DataPageOffset: offset, Statistics: statistics,
		TotalUncompressedSize: c.uncompressed, TotalCompressedSize: int64(len(c.pages)),
		EncodingStats: []format.PageEncodingStats{{PageType: format.DataPage, Encoding: format.Plain, Count: c.numberOfPages}},
	}}
}

func (c *chunk) reset() {
	c.pages, c.uncompressed, c.entries, c.nulls, c.numberOfPages, c.bounds = c.pages[:0], 0, 0, 0, 0, bounds{}
}
