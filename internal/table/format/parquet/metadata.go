package parquet

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/format"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/format/arrow"
	"github.com/skybeam-project/skybeam/internal/table/format/ecsv"
	"github.com/skybeam-project/skybeam/internal/table/format/votable"
	"github.com/skybeam-project/skybeam/schema"
)

// Parquet has no place for units, so each tool keeps a header of another format under a key of its own.
const (
	votableKey        = "IVOA.VOTable-Parquet.content" // the IVOA's VOParquet note; STILTS and TOPCAT
	votableVersionKey = "IVOA.VOTable-Parquet.version"
	astropyKey        = "table_meta_yaml"
	pandasKey         = "pandas"
	arrowKey          = "ARROW:schema"
)

// describe gives fields the units, UCDs and descriptions in a file's metadata.
// A header that cannot be read is passed over, since the table is whole without it.
func describe(fields []schema.Field, lookup func(key string) (string, bool)) {
	for _, convention := range []struct {
		key   string
		parse func([]byte) ([]schema.Field, error)
	}{{astropyKey, ecsv.ParseHeader}, {votableKey, votable.ParseHeader}} {
		header, ok := lookup(convention.key)
		if !ok {
			continue
		}
		described, _ := convention.parse([]byte(header))
		table.Describe(fields, described)
	}
	if encoded, ok := lookup(arrowKey); ok {
		arrow.Describe(fields, encoded)
	}
}

func metadataFor(fields, withNulls []schema.Field) (metadata []format.KeyValue, err error) {
	if slices.ContainsFunc(fields, func(f schema.Field) bool { return f.Unit+f.UCD+f.Description+f.Epoch+f.Frame != "" }) {
		vo := votable.Header(fields)
		astropy, err := ecsv.Header(fields, "")
		if err != nil {
			return nil, err
		}
		metadata = []format.KeyValue{{Key: votableVersionKey, Value: "1.0"}, {Key: votableKey, Value: string(vo)}, {Key: astropyKey, Value: string(astropy)}}
	}
	if pandas := pandasColumns(withNulls); len(pandas) > 0 {
		encoded, err := json.Marshal(map[string]any{"columns": pandas, "index_columns": []any{}, "column_indexes": []any{}, "pandas_version": "2.0.0"})
		if err != nil {
			return nil, err
		}
		metadata = append(metadata, format.KeyValue{Key: pandasKey, Value: string(encoded)})
	}
	return metadata, nil
}

// pandasColumns names pandas's nullable types, without which it reads integers that have nulls as floats.
func pandasColumns(withNulls []schema.Field) (columns []map[string]any) {
	for _, f := range withNulls {
		if f.Logical.Kind == "" && !f.IsDuration && (f.Type.IsInteger() || f.Type == schema.Bool) {
			nullable := strings.NewReplacer("uint", "UInt", "int", "Int", "bool", "boolean").Replace(f.Type.String())
			columns = append(columns, map[string]any{
				"name": f.Name, "field_name": f.Name, "pandas_type": f.Type.String(), "numpy_type": nullable, "metadata": nil,
			})
		}
	}
	return columns
}
