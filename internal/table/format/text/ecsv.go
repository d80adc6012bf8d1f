package text

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/format/ecsv"
	"github.com/skybeam-project/skybeam/internal/table/format/flat"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
)

// ECSV writes astropy's Enhanced CSV, with commas.
type ECSV struct{ Provenance string }

// Join implements table.Writer.
func (e ECSV) Join(w io.Writer, fields []schema.Field, pieces []table.Piece) error {
	yaml, err := ecsv.Header(flat.Fields(fields), ",")
	if err != nil {
		return err
	}
	_, pieces, err = flat.Summarize(len(fields), pieces)
	if err != nil {
		return err
	}
	if e.Provenance != "" {
		yaml = fmt.Appendf(yaml, "meta:\n  %s: %q\n", table.ProvenanceKey, e.Provenance)
	}
	header := []byte("# %ECSV 1.0\n# ---\n")
	for line := range bytes.Lines(yaml) {
		header = append(append(header, "# "...), line...)
	}
	return table.Concatenate(w, append(header, namesLine(fields, ',')...), slices.Values(pieces), "")
}

// NewEncoder implements table.Writer.
func (ECSV) NewEncoder(fields []schema.Field, _ int) table.Encoder {
	simple := flat.Fields(fields)
	formats := make([]textvalue.Formatter, len(simple))
	for i := range simple {
		formats[i] = textvalue.FormatterFor(&schema.Field{Type: flat.Type(&simple[i])})
		switch {
		case simple[i].IsNested():
			formats[i] = textvalue.JSONFormatterFor(&schema.Field{Type: flat.Type(&simple[i])})
		case simple[i].Type == schema.String:
			formats[i] = quoting(formats[i], ',')
		case simple[i].Type == schema.Bool:
			formats[i] = func(dst, v []byte) []byte { return append(dst, [2]string{"False", "True"}[v[0]&1]...) }
		}
	}
	return flat.NewEncoder(fields, func(text []byte, columns []flat.Column, rows int) ([]byte, error) {
		for row := range rows {
			for i, c := range columns {
				if c.Lists != nil {
					text = appendArray(text, c, row, simple[i].Shape, formats[i])
				} else if !c.Values.IsNull(row) {
					text = formats[i](text, c.Values.Value(row))
				}
				text = append(text, ',')
			}
			text[len(text)-1] = '\n'
		}
		return text, nil
	})
}

// appendArray writes a null array of fixed shape as its null elements, since astropy reads no other form.
func appendArray(text []byte, c flat.Column, row int, shape []int, format textvalue.Formatter) []byte {
	lo, hi := c.Range(row)
	null := c.Lists.IsNull(row)
	if null && len(shape) == 0 {
		return text
	} else if null {
		hi = lo + table.Product(shape)
	}
	text = append(text, `"[`...)
	for i := lo; i < hi; i++ {
		text = append(text, ","[:min(i-lo, 1)]...)
		if null || c.Values.IsNull(i) {
			text = append(text, "null"...)
		} else {
			text = format(text, c.Values.Value(i))
		}
	}
	return append(text, `]"`...)
}

// ecsv reads the YAML in the comments, and the line of names that follows it.
func (h *head) ecsv() (*header, error) {
	if len(h.comments) == 0 || !strings.HasPrefix(h.comment(0), "%ECSV") {
		return nil, nil
	}
	var yaml []byte
	for _, at := range h.comments[1:] {
		line, _ := h.line(at)
		line = strings.TrimSpace(line)[1:]
		if !strings.HasPrefix(line, "#") {
			yaml = append(append(yaml, strings.TrimPrefix(line, " ")...), '\n')
		}
	}
	described, err := ecsv.Parse(yaml)
	if err != nil {
		return nil, err
	}
	if len(h.lines) == 0 {
		return nil, table.ErrTruncated
	}
	d := h.dialect(described.Delimiter)
	names, next, err := h.row(d, h.lines[0])
	if err != nil {
		return nil, fmt.Errorf("in its line of column names, %w", err)
	}
	if !slices.EqualFunc(names, described.Fields, func(name string, f schema.Field) bool { return name == strings.TrimSpace(f.Name) }) {
		return nil, fmt.Errorf("its line of %d column names differs from the %d names in its ECSV header", len(names), len(described.Fields))
	}
	found := &header{Layout: Layout{Dialect: d, Start: int64(next), Comments: true}, format: "ECSV", fields: described.Fields}
	if described.FromGaia {
		found.Nulls = slices.Repeat([][]string{{"null"}}, len(names))
	}
	return found, nil
}
