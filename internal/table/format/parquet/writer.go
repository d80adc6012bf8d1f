package parquet

import (
	"cmp"
	"io"
	"iter"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

var compact thrift.CompactProtocol

// Writer writes Snappy-compressed Parquet. Each piece is a whole file, so it can
// be published as a shard, or have its row groups copied into a larger file.
type Writer struct{ Provenance string }

// NewEncoder implements table.Writer.
func (p Writer) NewEncoder(fields []schema.Field, memory int) table.Encoder {
	e := &encoder{Writer: p, fields: fields, groupBytes: min(memory/2, table.GroupBytes)}
	for i := range fields {
		var chunks []chunk
		for _, primitive := range fields[i].Primitives() {
			chunks = append(chunks, chunk{primitive: primitive})
		}
		e.chunks = append(e.chunks, chunks)
	}
	return e
}

type encoder struct {
	Writer
	fields     []schema.Field
	chunks     [][]chunk // for each field, for each primitive
	groupBytes int
	maker      pageMaker
	// columnPages is the room that each column has in turn, in WriteColumns.
	columnPages []byte
	footer      *format.FileMetaData // but for the row groups

	w      io.Writer
	offset int64
	rows   int64 // in chunks
	groups []format.RowGroup
}

func (e *encoder) Begin(w io.Writer) { e.w, e.offset, e.groups = w, 0, nil }

func (e *encoder) Write(rows schema.Batch) error {
	size := 0
	for field, chunks := range e.chunks {
		if err := e.addPage(field, &rows[field]); err != nil {
			return err
		}
		for i := range chunks {
			size += len(chunks[i].pages)
		}
	}
	e.rows += int64(rows.Len())
	if size >= e.groupBytes || e.rows >= table.GroupRows {
		return e.flush()
	}
	return nil
}

func (e *encoder) addPage(field int, values *schema.Column) error {
	if e.fields[field].IsNested() {
		return e.maker.addNested(e.chunks[field], values)
	}
	return e.maker.addFlat(&e.chunks[field][0], values)
}

// WriteColumns implements table.ColumnEncoder. The rows are a row group.
func (e *encoder) WriteColumns(rows int, pages func(field int, add func(*schema.Column) error) error) error {
	if err := e.flush(); err != nil {
		return err
	}
	group := e.beginGroup(int64(rows))
	for field, chunks := range e.chunks {
		chunks[0].pages = e.columnPages
		if err := pages(field, func(values *schema.Column) error { return e.addPage(field, values) }); err != nil {
			return err
		}
		if err := e.writeChunks(group, chunks); err != nil {
			return err
		}
		e.columnPages = chunks[0].pages
		for i := range chunks {
			chunks[i].pages = nil
		}
	}
	return nil
}

func (e *encoder) flush() error {
	if e.offset == 0 {
		if _, err := io.WriteString(e.w, Magic); err != nil {
			return err
		}
		e.offset = int64(len(Magic))
	}
	if e.rows == 0 {
		return nil
	}
	group, kept := e.beginGroup(e.rows), 0
	e.rows = 0
	for _, chunks := range e.chunks {
		if err := e.writeChunks(group, chunks); err != nil {
			return err
		}
		// Columns that are long by turns would each keep room for a whole group.
		for i := range chunks {
			kept += cap(chunks[i].pages)
			if kept > 2*e.groupBytes {
				chunks[i].pages = nil
			}
		}
	}
	return nil
}

func (e *encoder) beginGroup(rows int64) *format.RowGroup {
	e.groups = append(e.groups, format.RowGroup{NumRows: rows, FileOffset: e.offset, Columns: make([]format.ColumnChunk, 0, len(e.fields))})
	return &e.groups[len(e.groups)-1]
}

func (e *encoder) writeChunks(group *format.RowGroup, chunks []chunk) error {
	for i := range chunks {
		c := &chunks[i]
		if _, err := e.w.Write(c.pages); err != nil {
			return err
		}
		group.Columns = append(group.Columns, c.describe(e.offset))
		group.TotalByteSize += c.uncompressed
		group.TotalCompressedSize += int64(len(c.pages))
		e.offset += int64(len(c.pages))
		c.reset()
	}
	return nil
}

func (e *encoder) End() (err error) {
	if e.footer == nil {
		// Another shard of the same table may have nulls where this one has none.
		e.footer, err = e.footerFor(e.fields, func(int) bool { return true })
	}
	if err = cmp.Or(err, e.flush()); err != nil {
		return err
	}
	return writeFooter(e.w, *e.footer, e.groups)
}

// Join implements table.Writer.
func (p Writer) Join(w io.Writer, fields []schema.Field, pieces []table.Piece) error {
	return p.JoinEach(w, fields, slices.Values(pieces))
}

// JoinEach implements table.Appender.
func (p Writer) JoinEach(w io.Writer, fields []schema.Field, pieces iter.Seq[table.Piece]) error {
	if _, err := io.WriteString(w, Magic); err != nil {
		return err
	}
	var groups []format.RowGroup
	shift := int64(0)
	for piece := range pieces {
		footer, start, err := readFooter(piece)
		if err != nil {
			return err
		}
		body := start - int64(len(Magic))
		if err := piece.CopyTo(w, int64(len(Magic)), body); err != nil {
			return err
		}
		for _, group := range footer.RowGroups {
			group.FileOffset += shift
			for i := range group.Columns {
				group.Columns[i].MetaData.DataPageOffset += shift
			}
			groups = append(groups, group)
		}
		shift += body
	}
	footer, err := p.footerFor(fields, func(primitive int) bool {
		for i := range groups {
			if groups[i].Columns[primitive].MetaData.Statistics.NullCount > 0 {
				return true
			}
		}
		return false
	})
	if err != nil {
		return err
	}
	return writeFooter(w, *footer, groups)
}

// EndGroup ends the row group, for a writer who wants them small.
func (e *encoder) EndGroup() error { return e.flush() }
