package votable

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/format/flat"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
)

// Writer writes version 1.4 as TABLEDATA, in which an empty TD is null.
type Writer struct {
	Provenance string
	// Overflow marks the table as the result of a query that has more rows.
	Overflow bool
}

// nullElement stands for a null in an array of integers, where nothing can be left empty.
const nullElement = "-9223372036854775808"

const (
	tableEnd = "</TABLE>\n"
	closing  = "</RESOURCE>\n</VOTABLE>\n"
)

// VOTable has no signed byte and no wider unsigned integers, so those take the next type up.
var datatypes = map[schema.Type]string{
	schema.Bool: "boolean", schema.Uint8: "unsignedByte", schema.Int8: "short", schema.Int16: "short",
	schema.Uint16: "int", schema.Int32: "int", schema.Uint32: "long", schema.Int64: "long", schema.Uint64: "long",
	schema.Float32: "float", schema.Float64: "double", schema.String: "char",
}

// Header returns a VOTable that describes fields and has no rows.
func Header(fields []schema.Field) []byte {
	return append(opening(flat.Fields(fields), nil), tableEnd+closing...)
}

// TypeOf returns the datatype and the arraysize that a field usually has in a VOTable.
func TypeOf(f schema.Field) (datatype, size string) {
	return flatType(&flat.Fields([]schema.Field{f})[0])
}

func flatType(f *schema.Field) (datatype, size string) {
	if len(f.Shape) > 0 {
		size = strings.ReplaceAll(strings.Trim(fmt.Sprint(f.Shape), "[]"), " ", "x")
	} else if f.Width() == 0 {
		size = "*"
	}
	return datatypes[flat.Type(f)], size
}

// opening returns a VOTable up to its DATA. Without summaries it describes a file of another format, with units unchanged.
func opening(fields []schema.Field, summaries []flat.Summary) []byte {
	var systems []string
	var columns []byte
	for i, f := range fields {
		datatype, size := flatType(&f)
		values, unit := "", f.Unit
		if summaries != nil {
			switch s, t := &summaries[i], flat.Type(&f); {
			case s.BeyondASCII:
				datatype = "unicodeChar"
			case t == schema.Uint64 && !s.FitsInt64():
				datatype, size = "char", "*"
			case t.IsInteger() && f.IsNested() && s.NullValues:
				datatype, values = "long", `<VALUES null="`+nullElement+`"/>`
			}
			unit = voUnit(unit)
		}
		ref := ""
		if system := systemOf(&f); system != "" {
			if !slices.Contains(systems, system) {
				systems = append(systems, system)
			}
			ref = fmt.Sprint("coosys-", slices.Index(systems, system)+1)
		}
		if f.Description != "" {
			values = "<DESCRIPTION>" + string(escape(nil, []byte(f.Description))) + "</DESCRIPTION>" + values
		}
		columns = fmt.Appendf(columns, "<FIELD%s>%s</FIELD>\n",
			attributes("name", f.Name, "datatype", datatype, "arraysize", size, "unit", unit, "ucd", f.UCD, "ref", ref), values)
	}
	text := []byte(xml.Header + `<VOTABLE version="1.4" xmlns="http://www.ivoa.net/xml/VOTable/v1.3">` + "\n<RESOURCE type=\"results\">\n")
	for i, system := range systems {
		text = fmt.Appendf(text, "<COOSYS ID=\"coosys-%d\"%s/>\n", i+1, system)
	}
	return append(append(text, "<TABLE>\n"...), columns...)
}

// systemOf returns the attributes of the COOSYS that a field needs, if any.
func systemOf(f *schema.Field) string {
	if equinox, ok := strings.CutPrefix(f.Frame, "equinox "); ok {
		return attributes("system", "eq_FK5", "equinox", equinox, "epoch", f.Epoch)
	} else if equinox, ok := strings.CutPrefix(f.Frame, "eq_FK4 "); ok {
		return attributes("system", "eq_FK4", "equinox", equinox, "epoch", f.Epoch)
	} else if f.Frame != "" {
		return attributes("system", f.Frame, "epoch", f.Epoch)
	} else if f.Epoch != "" {
		return attributes("system", "ICRS", "epoch", f.Epoch)
	}
	return ""
}

// attributes takes names and values in turn, and leaves out those that are empty.
func attributes(pairs ...string) (text string) {
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			text += fmt.Sprintf(` %s="%s"`, pair[0], escape(nil, []byte(pair[1])))
		}
	}
	return text
}

var (
	spacedOperator = regexp.MustCompile(`\s*([/.*])\s*`)
	power          = regexp.MustCompile(`(^|[^0-9a-zA-Z])([a-zA-Z]+)\^?([-+]?\d+)\b`)
)

// voUnit respells the products and powers of FITS and astropy, as in "km s-1", which VOUnits writes "km.s**-1".
func voUnit(unit string) string {
	if strings.ContainsAny(unit, `'"`) {
		return unit
	}
	words := strings.Fields(power.ReplaceAllString(spacedOperator.ReplaceAllString(unit, "$1"), "$1$2**$3"))
	if len(words) > 1 && words[0][0]-'0' < 10 {
		words = append([]string{words[0] + words[1]}, words[2:]...) // a factor stands right before its unit
	}
	return strings.Join(words, ".")
}

// escape replaces the characters that XML forbids, such as most control characters, with U+FFFD.
func escape(dst, text []byte) []byte {
	if !slices.ContainsFunc(text, func(c byte) bool { return c < ' ' || c > '~' || c == '<' || c == '>' || c == '&' || c == '"' }) {
		return append(dst, text...)
	}
	buffer := bytes.NewBuffer(dst)
	_ = xml.EscapeText(buffer, text) // a Buffer takes all
	return buffer.Bytes()
}

// Join implements table.Writer.
func (v Writer) Join(w io.Writer, fields []schema.Field, pieces []table.Piece) error {
	summaries, pieces, err := flat.Summarize(len(fields), pieces)
	if err != nil {
		return err
	}
	fields = flat.Fields(fields)
	for i, s := range summaries {
		if fields[i].IsNested() && flat.Type(&fields[i]) == schema.Int64 && s.NullValues && s.Least == math.MinInt64 {
			return fmt.Errorf("the arrays in column %s have both nulls and %s, which stands for them; write Parquet or ECSV", fields[i].Name, nullElement)
		}
	}
	end := "</TABLEDATA></DATA>\n"
	if v.Provenance != "" {
		end += "<INFO" + attributes("name", table.ProvenanceKey, "value", v.Provenance) + "/>\n"
	}
	end += tableEnd
	if v.Overflow {
		end += "<INFO" + attributes("name", table.StatusName, "value", "OVERFLOW") + "/>\n"
	}
	return table.Concatenate(w, append(opening(fields, summaries), "<DATA><TABLEDATA>\n"...), slices.Values(pieces), end+closing)
}

// NewEncoder implements table.Writer.
func (Writer) NewEncoder(fields []schema.Field, _ int) table.Encoder {
	var formats []textvalue.Formatter
	var nulls []string
	for _, f := range flat.Fields(fields) {
		format, null := formatterFor(flat.Type(&f))
		formats, nulls = append(formats, format), append(nulls, null)
	}
	return flat.NewEncoder(fields, func(text []byte, columns []flat.Column, rows int) ([]byte, error) {
		for row := range rows {
			text = append(text, "<TR>"...)
			for i, c := range columns {
				lo, hi := row, row+1
				text = append(text, "<TD>"...)
				if c.Lists != nil {
					lo, hi = c.Range(row)
				}
				for at := lo; at < hi; at++ {
					text = append(text, " "[:min(at-lo, 1)]...)
					if !c.Values.IsNull(at) {
						text = formats[i](text, c.Values.Value(at))
					} else if c.Lists != nil {
						text = append(text, nulls[i]...)
					}
				}
				text = append(text, "</TD>"...)
			}
			text = append(text, "</TR>\n"...)
		}
		return text, nil
	})
}

// formatterFor also returns the word for a null in an array.
func formatterFor(t schema.Type) (_ textvalue.Formatter, null string) {
	format := textvalue.FormatterFor(&schema.Field{Type: t})
	switch {
	case t == schema.String:
		return escape, ""
	case t == schema.Bool:
		return func(dst, v []byte) []byte { return append(dst, "FT"[v[0]&1]) }, "?"
	case t.IsFloat():
		names := map[string]string{"nan": "NaN", "inf": "+Inf", "-inf": "-Inf"}
		return textvalue.Renaming(format, names), "NaN"
	}
	return format, nullElement
}
