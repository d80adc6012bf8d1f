package parquet

import (
	"bytes"
	"encoding/binary"
	"io"
	"iter"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/format/arrow"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

const (
	maxGroupRows  = 1 << 20
	maxGroupBytes = 64 << 20
	maxGroups     = math.MaxInt16 // their numbers are 16 bits wide
	trailerSize   = 8             // the footer's length, then the magic
)

var compact thrift.CompactProtocol

// Writer writes Snappy-compressed Parquet. Each piece is a whole file, so it can
// be published as a shard, or have its row groups copied into a larger file.
type Writer struct{ Provenance string }

// NewEncoder implements table.Writer.
func (p Writer) NewEncoder(fields []schema.Field, memory int) table.Encoder {
	e := &encoder{Writer: p, fields: fields, groupBytes: min(memory/2, maxGroupBytes)}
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

	w      io.Writer
	offset int64
	rows   int64 // in chunks
	groups []format.RowGroup
}

func (e *encoder) Begin(w io.Writer) { e.w, e.offset, e.groups = w, 0, nil }

func (e *encoder) Write(rows schema.Batch) (err error) {
	size := 0
	for i, chunks := range e.chunks {
		if e.fields[i].IsNested() {
			err = e.maker.addNested(chunks, &rows[i])
		} else {
			err = e.maker.addFlat(&chunks[0], &rows[i])
		}
		if err != nil {
			return err
		}
		for j := range chunks {
			size += len(chunks[j].pages)
		}
	}
	e.rows += int64(rows.Len())
	if size >= e.groupBytes || e.rows >= maxGroupRows {
		return e.flush()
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
	group := format.RowGroup{NumRows: e.rows, FileOffset: e.offset}
	kept := 0
	for _, chunks := range e.chunks {
		for i := range chunks {
			c := &chunks[i]
			if _, err := e.w.Write(c.pages); err != nil {
				return err
			}
			group.Columns = append(group.Columns, c.describe(e.offset))
			group.TotalByteSize += c.uncompressed
			e.offset += int64(len(c.pages))
			c.reset()
			// Columns that are long by turns would each keep room for a whole group.
			kept += cap(c.pages)
			if kept > 2*e.groupBytes {
				c.pages = nil
			}
		}
	}
	group.TotalCompressedSize = e.offset - group.FileOffset
	e.groups, e.rows = append(e.groups, group), 0
	return nil
}

func (e *encoder) End() error {
	if err := e.flush(); err != nil {
		return err
	}
	// Another shard of the same table may have nulls where this one has none.
	return e.writeFooter(e.w, e.fields, e.groups, func(int) bool { return true })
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
	return p.writeFooter(w, fields, groups, func(primitive int) bool {
		for i := range groups {
			if groups[i].Columns[primitive].MetaData.Statistics.NullCount > 0 {
				return true
			}
		}
		return false
	})
}

func readFooter(piece table.Piece) (footer format.FileMetaData, start int64, err error) {
	var trailer, encoded bytes.Buffer
	if err := piece.CopyTo(&trailer, piece.Size-trailerSize, trailerSize); err != nil {
		return footer, 0, err
	}
	size := int64(binary.LittleEndian.Uint32(trailer.Bytes()))
	start = piece.Size - trailerSize - size
	if err := piece.CopyTo(&encoded, start, size); err != nil {
		return footer, 0, err
	}
	return footer, start, thrift.Unmarshal(&compact, encoded.Bytes(), &footer)
}

func (p Writer) writeFooter(w io.Writer, fields []schema.Field, groups []format.RowGroup, hasNulls func(primitive int) bool) error {
	if len(groups) > maxGroups {
		return option.Errorf("the output needs more than the %d row groups that a Parquet file can have; write a folder, as in %s",
			maxGroups, option.Output.As("OUT/"))
	}
	footer := format.FileMetaData{
		Version: 1, CreatedBy: "skybeam", RowGroups: groups,
		Schema: []format.SchemaElement{{Name: "schema", NumChildren: thrift.New(int32(len(fields)))}},
	}
	var withNulls []schema.Field
	for i := range fields {
		if fields[i].Nullable && hasNulls(len(footer.ColumnOrders)) {
			withNulls = append(withNulls, fields[i])
		}
		footer.Schema = appendElements(footer.Schema, &fields[i])
		for range fields[i].Primitives() {
			footer.ColumnOrders = append(footer.ColumnOrders, format.ColumnOrder{Value: &format.TypeDefinedOrder{}})
		}
	}
	for i := range groups {
		groups[i].Ordinal = int16(i)
		footer.NumRows += groups[i].NumRows
	}
	var err error
	if footer.KeyValueMetadata, err = metadataFor(fields, withNulls); err != nil {
		return err
	}
	if p.Provenance != "" {
		footer.KeyValueMetadata = append(footer.KeyValueMetadata, format.KeyValue{Key: table.ProvenanceKey, Value: p.Provenance})
	}
	if message := arrow.Schema(fields, footer.KeyValueMetadata); message != "" {
		footer.KeyValueMetadata = append(footer.KeyValueMetadata, format.KeyValue{Key: arrowKey, Value: message})
	}
	encoded, err := thrift.Marshal(&compact, &footer)
	if err != nil {
		return err
	}
	_, err = w.Write(append(binary.LittleEndian.AppendUint32(encoded, uint32(len(encoded))), Magic...))
	return err
}

// EndGroup ends the row group, for a writer who wants them small.
func (e *encoder) EndGroup() error { return e.flush() }
