package xlsx

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"regexp"
	"slices"
	"sync"
	"unicode/utf16"

	"github.com/klauspost/compress/flate"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
)

// Writer writes a workbook of one sheet. Text is never a formula, and an integer that a spreadsheet would round is text.
type Writer struct{}

const (
	declaration = `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>` + "\n"
	schemas     = "http://schemas.openxmlformats.org/"
	relations   = schemas + "officeDocument/2006/relationships"
	mainType    = "application/vnd.openxmlformats-officedocument.spreadsheetml."
)

func relation(kind, target string) string {
	return `<Relationships xmlns="` + schemas + `package/2006/relationships"><Relationship Id="rId1" Type="` + relations + "/" + kind + `" Target="` + target + `"/></Relationships>`
}

// Join implements table.Writer.
func (Writer) Join(w io.Writer, fields []schema.Field, pieces []table.Piece) (err error) {
	var rows int64
	for _, piece := range pieces {
		rows += piece.Rows
	}
	if rows >= maxRows || len(fields) > maxColumns {
		return fmt.Errorf("the table has %d rows and %d columns, and a workbook holds at most %d and %d; write Parquet or CSV", rows, len(fields), maxRows-1, maxColumns)
	}
	header := fmt.Appendf(nil, `%s<worksheet xmlns="%sspreadsheetml/2006/main"><dimension ref="A1:%s%d"/><sheetData><row>`, declaration, schemas, columnName(len(fields)), rows+1)
	for i := range fields {
		if header, err = appendText(header, []byte(fields[i].Name)); err != nil {
			return fmt.Errorf("the name of column %d %w", i+1, err)
		}
	}
	archive := zip.NewWriter(w)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	for _, part := range [][2]string{
		{"[Content_Types].xml", `<Types xmlns="` + schemas + `package/2006/content-types">` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Default Extension="xml" ContentType="application/xml"/>` +
			`<Override PartName="/xl/workbook.xml" ContentType="` + mainType + `sheet.main+xml"/>` +
			`<Override PartName="/xl/worksheets/sheet1.xml" ContentType="` + mainType + `worksheet+xml"/></Types>`},
		{"_rels/.rels", relation("officeDocument", "xl/workbook.xml")},
		{"xl/workbook.xml", `<workbook xmlns="` + schemas + `spreadsheetml/2006/main" xmlns:r="` + relations + `"><sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>`},
		{"xl/_rels/workbook.xml.rels", relation("worksheet", "worksheets/sheet1.xml")},
	} {
		if err := addPart(archive, part[0], []byte(declaration+part[1]), nil, ""); err != nil {
			return err
		}
	}
	if err := addPart(archive, "xl/worksheets/sheet1.xml", append(header, "</row>"...), pieces, "</sheetData></worksheet>"); err != nil {
		return err
	}
	return archive.Close()
}

func addPart(archive *zip.Writer, name string, header []byte, pieces []table.Piece, footer string) error {
	w, err := archive.Create(name)
	if err != nil {
		return err
	}
	return table.Concatenate(w, header, slices.Values(pieces), footer)
}

// columnName returns the letters of a column, counted from 1.
func columnName(n int) (name string) {
	for ; n > 0; n = (n - 1) / 26 {
		name = string(rune('A'+(n-1)%26)) + name
	}
	return name
}

// NewEncoder implements table.Writer. Rows and cells have no numbers, so that pieces can simply be joined.
func (Writer) NewEncoder(fields []schema.Field, _ int) table.Encoder {
	e := &encoder{fields: fields}
	for i := range fields {
		e.formats = append(e.formats, textvalue.FormatterFor(&fields[i]))
	}
	return e
}

type encoder struct {
	w           io.Writer
	fields      []schema.Field
	formats     []textvalue.Formatter
	text, value []byte
}

func (e *encoder) Begin(w io.Writer) { e.w = w }

func (e *encoder) End() error { return nil }

func (e *encoder) Write(rows schema.Batch) (err error) {
	text := e.text[:0]
	for row := range rows.Len() {
		text = append(text, "<row>"...)
		for i, format := range e.formats {
			if e.value = e.value[:0]; !rows[i].IsNull(row) {
				e.value = format(e.value, rows[i].Value(row))
			}
			if text, err = appendCell(text, &e.fields[i], e.value); err != nil {
				return fmt.Errorf("a value of column %s %w", e.fields[i].Name, err)
			}
		}
		text = append(text, "</row>"...)
	}
	e.text = text
	_, err = e.w.Write(text)
	return err
}

func appendCell(dst []byte, f *schema.Field, value []byte) ([]byte, error) {
	const keptDigits = 15
	isPlain := f.Logical.Kind == "" && !f.IsNested()
	switch isFloat := isPlain && f.Type.IsFloat() || f.Logical.Kind == schema.Float16 && !f.IsNested(); {
	case len(value) == 0 || isFloat && string(value) == "nan":
		return append(dst, "<c/>"...), nil
	case isPlain && f.Type == schema.Bool:
		return append(dst, map[byte]string{'t': `<c t="b"><v>1</v></c>`, 'f': `<c t="b"><v>0</v></c>`}[value[0]]...), nil
	case isFloat && value[len(value)-1] <= '9', isPlain && f.Type.IsInteger() && len(bytes.TrimPrefix(value, []byte("-"))) <= keptDigits:
		return append(append(append(dst, "<c><v>"...), value...), "</v></c>"...), nil
	}
	return appendText(dst, value)
}

// lookAlike matches text that a reader could take for the start of an escaped character.
var lookAlike = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`_x[0-9a-fA-F]{4}`) })

func appendText(dst, value []byte) ([]byte, error) {
	const longest = 32767
	if len(value) > longest && len(utf16.Encode(bytes.Runes(value))) > longest {
		return nil, fmt.Errorf("is longer than the %d characters that a cell of a workbook holds; write Parquet or CSV", longest)
	}
	if bytes.Contains(value, []byte("_x")) {
		value = lookAlike().ReplaceAll(value, []byte("_x005F${0}"))
	}
	text := bytes.NewBuffer(append(dst, `<c t="inlineStr"><is><t xml:space="preserve">`...))
	for {
		end := bytes.IndexFunc(value, func(c rune) bool { return c < ' ' && c != '\t' && c != '\n' && c != '\r' })
		if end < 0 {
			break
		}
		_ = xml.EscapeText(text, value[:end]) // a Buffer takes all
		fmt.Fprintf(text, "_x%04X_", value[end])
		value = value[end+1:]
	}
	_ = xml.EscapeText(text, value)
	return append(text.Bytes(), "</t></is></c>"...), nil
}
