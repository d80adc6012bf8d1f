// Package ecsv knows astropy's Enhanced CSV format.
package ecsv

import (
	"go.yaml.in/yaml/v3"

	"github.com/skybeam-project/skybeam/schema"
)

type header struct {
	Columns []column `yaml:"datatype"`
}

type column struct {
	Name        string `yaml:"name"`
	Unit        string `yaml:"unit,omitempty"`
	Datatype    string `yaml:"datatype"`
	Description string `yaml:"description,omitempty"`
}

// Header returns the YAML that describes fields.
func Header(fields []schema.Field) ([]byte, error) {
	var h header
	for _, f := range fields {
		c := column{Name: f.Name, Unit: f.Unit, Datatype: "string", Description: f.Description}
		if f.Type == schema.Bool || f.Type.IsInteger() || f.Type.IsFloat() {
			c.Datatype = f.Type.String()
		}
		h.Columns = append(h.Columns, c)
	}
	return yaml.Marshal(h)
}

// ParseHeader returns the names, units and descriptions in a header's YAML.
func ParseHeader(text []byte) ([]schema.Field, error) {
	var h header
	err := yaml.Unmarshal(text, &h)
	fields := make([]schema.Field, len(h.Columns))
	for i, c := range h.Columns {
		fields[i] = schema.Field{Name: c.Name, Unit: c.Unit, Description: c.Description}
	}
	return fields, err
}
