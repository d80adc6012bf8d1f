package graph

import (
	"encoding/json"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/skybeam-project/skybeam/schema"
)

// By default a struct travels as a Beam row, which Flink decodes and encodes again, and garbles
// if the struct has a nil map or slice. With a coder of our own it passes the bytes on untouched.
func init() {
	for _, t := range []reflect.Type{reflect.TypeFor[schema.Tally](), reflect.TypeFor[schema.Task](), reflect.TypeFor[schema.Tile]()} {
		beam.RegisterCoder(t, encodeOpaque, decodeOpaque)
	}
}

func encodeOpaque(value beam.T) ([]byte, error) { return json.Marshal(value) }

func decodeOpaque(t reflect.Type, encoded []byte) (beam.T, error) {
	value := reflect.New(t)
	err := json.Unmarshal(encoded, value.Interface())
	return value.Elem().Interface(), err
}
