package parquet

import (
	"errors"
	"fmt"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

// Magic starts and ends every Parquet file.
const Magic = "PAR1"

type file struct {
	*parquet.File
	groups []format.RowGroup
	fields []schema.Field
	// firstPrimitive is, for each field and then for the end, the number of column chunks before it.
	firstPrimitive []int
	// firstRow is, for each row group and then for the end, the number of rows before it.
	firstRow []int64
	// canSkip says that a row is quickly found from the headers of the pages before it.
	canSkip bool
}

// Open implements table.Opener.
func Open(src *table.Source, _ func([]schema.Field) bool) (_ table.Table, err error) {
	defer recoverDamage(&err)
	if src.Packed() {
		return nil, errors.New("it is a Parquet file inside a compressed one; unpack it first")
	}
	tail := make([]byte, len(Magic))
	if n, err := src.ReadAt(tail, src.Size-int64(len(tail))); n < len(tail) {
		return nil, err
	}
	if string(tail) != Magic || src.Size < 12 {
		return nil, table.ErrTruncated
	}
	f := &file{firstPrimitive: []int{0}, firstRow: []int64{0}}
	f.File, err = parquet.OpenFile(src, src.Size, parquet.SkipMagicBytes(true), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, damaged(err)
	}
	if f.fields, _, err = childrenOf(f.Metadata().Schema, 0); err != nil {
		return nil, err
	}
	describe(f.fields, f.Lookup)
	table.NameApart(f.fields)
	primitives, rows := 0, int64(0)
	for i := range f.fields {
		primitives += len(f.fields[i].Primitives())
		f.firstPrimitive = append(f.firstPrimitive, primitives)
	}
	if err := table.CheckColumns(primitives); err != nil {
		return nil, err
	}
	f.groups, f.canSkip = f.Metadata().RowGroups, src.IsLocal && !slices.ContainsFunc(f.fields, func(f schema.Field) bool { return f.IsNested() })
	for i := range f.groups {
		if len(f.groups[i].Columns) != primitives {
			return nil, damaged(errors.New("a row group does not have the schema's columns"))
		}
		rows += f.groups[i].NumRows
		f.firstRow = append(f.firstRow, rows)
	}
	return f, nil
}

var errDamaged = errors.New("the file is damaged; copy or download it again")

func damaged(err error) error { return fmt.Errorf("cannot read it as Parquet: %w", err) }

// recoverDamage turns into an error the panic that damaged pages can cause in decoding them.
func recoverDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = damaged(fmt.Errorf("%w (%v)", errDamaged, cause))
	}
}

func (f *file) Info() table.Info {
	return table.Info{Format: "Parquet", Fields: f.fields, Rows: f.firstRow[len(f.groups)]}
}

// Parts joins small row groups, and cuts large ones in which a row can be found quickly.
func (f *file) Parts(size int64) []table.Part {
	parts := []table.Part{{}}
	for i := range f.groups {
		bytes, indexed := int64(0), true
		for j := range f.groups[i].Columns {
			bytes += f.groups[i].Columns[j].MetaData.TotalCompressedSize
			indexed = indexed && f.groups[i].Columns[j].OffsetIndexOffset > 0
		}
		next := []table.Part{{Start: f.firstRow[i], End: f.firstRow[i+1], Bytes: bytes}}
		if indexed || f.canSkip && f.hasSmallPages(i) {
			// Each part may decode the dictionaries again, so it must be larger than they are.
			next = table.EvenParts(f.firstRow[i], f.firstRow[i+1], bytes, max(size, int64(len(f.groups[i].Columns))<<21))
		}
		if last := &parts[len(parts)-1]; last.Bytes == 0 || last.Bytes+next[0].Bytes <= size {
			last.End, last.Bytes, next = next[0].End, last.Bytes+next[0].Bytes, next[1:]
		}
		parts = append(parts, next...)
	}
	return parts
}

// hasSmallPages reports whether the footer shows that parts of a row group would not each read most of it.
func (f *file) hasSmallPages(group int) bool {
	const small = 2 << 20
	return !slices.ContainsFunc(f.groups[group].Columns, func(c format.ColumnChunk) bool {
		return c.MetaData.TotalUncompressedSize > small*max(dataPages(&c.MetaData), 1)
	})
}

// dataPages returns how many a chunk has, or 0 if its writer did not count them.
func dataPages(c *format.ColumnMetaData) (pages int64) {
	for _, s := range c.EncodingStats {
		if s.PageType != format.DictionaryPage {
			pages += int64(s.Count)
		}
	}
	return pages
}

// chunks returns the metadata of one field's primitives in a row group.
func (f *file) chunks(group, column int) []format.ColumnChunk {
	return f.groups[group].Columns[f.firstPrimitive[column]:f.firstPrimitive[column+1]]
}

// rowSize estimates the decoded bytes of one row.
func (f *file) rowSize(group int, columns []int) int64 {
	var size int64
	for _, column := range columns {
		chunks := f.chunks(group, column)
		for i := range chunks {
			decoded, _ := decodedSize(&chunks[i].MetaData)
			size += decoded
		}
	}
	return size / max(f.groups[group].NumRows, 1)
}

func (f *file) Read(part table.Part, columns []int) (table.Reader, error) {
	r := &reader{file: f, columns: columns, row: part.Start, end: part.End, groupEnd: part.Start, longBatch: part.LongBatch}
	r.group, _ = slices.BinarySearch(f.firstRow, part.Start)
	r.group = max(r.group-1, 0)
	for _, column := range columns {
		r.fields = append(r.fields, newFieldReader(&f.fields[column]))
	}
	return r, nil
}
