package parquet

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/format/arrow"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

const (
	maxGroups   = math.MaxInt16 // their numbers are 16 bits wide
	trailerSize = 8             // the footer's length, then the magic
)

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

// footerFor returns that of a file with no rows.
func (p Writer) footerFor(fields []schema.Field, hasNulls func(primitive int) bool) (_ *format.FileMetaData, err error) {
	footer := &format.FileMetaData{
		Version: 1, CreatedBy: "skybeam",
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
	if footer.KeyValueMetadata, err = metadataFor(fields, withNulls); err != nil {
		return nil, err
	}
	if p.Provenance != "" {
		footer.KeyValueMetadata = append(footer.KeyValueMetadata, format.KeyValue{Key: table.ProvenanceKey, Value: p.Provenance})
	}
	if message := arrow.Schema(fields, footer.KeyValueMetadata); message != "" {
		footer.KeyValueMetadata = append(footer.KeyValueMetadata, format.KeyValue{Key: arrowKey, Value: message})
	}
	return footer, nil
}

func writeFooter(w io.Writer, footer format.FileMetaData, groups []format.RowGroup) error {
	if len(groups) > maxGroups {
		return option.Errorf("the output needs more than the %d row groups that a Parquet file can have; write a folder, as in %s",
			maxGroups, option.Output.As("OUT/"))
	}
	footer.RowGroups = groups
	for i := range groups {
		groups[i].Ordinal = int16(i)
		footer.NumRows += groups[i].NumRows
	}
	encoded, err := thrift.Marshal(&compact, &footer)
	if err != nil {
		return err
	}
	_, err = w.Write(append(binary.LittleEndian.AppendUint32(encoded, uint32(len(encoded))), Magic...))
	return err
}
