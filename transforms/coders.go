package transforms

import (
	"encoding/json"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/skybeam-project/skybeam/schema"
)

// A struct with no coder travels as a Beam row, which Java runners decode; Spark
// fails on a Report. With a coder of its own, it is only bytes to them.
func init() {
	beam.RegisterCoder(reflect.TypeFor[schema.Report](), encodeReport, decodeReport)
	beam.RegisterCoder(reflect.TypeFor[schema.Tile](), encodeTile, decodeTile)
}

func encodeReport(r schema.Report) ([]byte, error) { return json.Marshal(r) }
func encodeTile(t schema.Tile) ([]byte, error)     { return json.Marshal(t) }

func decodeReport(data []byte) (schema.Report, error) { return fromJSON[schema.Report](data) }
func decodeTile(data []byte) (schema.Tile, error)     { return fromJSON[schema.Tile](data) }

func fromJSON[T any](data []byte) (value T, err error) {
	err = json.Unmarshal(data, &value)
	return value, err
}
