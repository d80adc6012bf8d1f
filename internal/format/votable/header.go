// Package votable knows the IVOA's VOTable format.
package votable

import (
	"encoding/xml"

	"github.com/skybeam-project/skybeam/schema"
)

type document struct {
	XMLName   xml.Name `xml:"VOTABLE"`
	Version   string   `xml:"version,attr"`
	Namespace string   `xml:"xmlns,attr"`
	Fields    []field  `xml:"RESOURCE>TABLE>FIELD"`
}

type field struct {
	Name        string `xml:"name,attr"`
	Datatype    string `xml:"datatype,attr"`
	Arraysize   string `xml:"arraysize,attr,omitempty"`
	Unit        string `xml:"unit,attr,omitempty"`
	UCD         string `xml:"ucd,attr,omitempty"`
	Description string `xml:"DESCRIPTION,omitempty"`
}

// VOTable has no signed byte and no wider unsigned integers, so those take the next type up.
var datatypes = map[schema.Type]string{
	schema.Bool: "boolean", schema.Uint8: "unsignedByte", schema.Int8: "short", schema.Int16: "short",
	schema.Uint16: "int", schema.Int32: "int", schema.Uint32: "long", schema.Int64: "long", schema.Uint64: "long",
	schema.Float32: "float", schema.Float64: "double",
}

// Header returns a VOTable that describes fields and has no rows.
func Header(fields []schema.Field) ([]byte, error) {
	doc := document{Version: "1.4", Namespace: "http://www.ivoa.net/xml/VOTable/v1.3"}
	for _, f := range fields {
		out := field{Name: f.Name, Datatype: datatypes[f.Type], Unit: f.Unit, UCD: f.UCD, Description: f.Description}
		if element, ok := f.Element(); ok {
			out.Datatype, out.Arraysize = datatypes[element.Type], "*"
		}
		if out.Datatype == "" {
			out.Datatype, out.Arraysize = "char", "*"
		}
		doc.Fields = append(doc.Fields, out)
	}
	encoded, err := xml.Marshal(doc)
	return append([]byte(xml.Header), encoded...), err
}

// ParseHeader returns the names, units, UCDs and descriptions in a VOTable.
func ParseHeader(header []byte) ([]schema.Field, error) {
	var doc document
	err := xml.Unmarshal(header, &doc)
	fields := make([]schema.Field, len(doc.Fields))
	for i, f := range doc.Fields {
		fields[i] = schema.Field{Name: f.Name, Unit: f.Unit, UCD: f.UCD, Description: f.Description}
	}
	return fields, err
}
