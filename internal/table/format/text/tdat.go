package text

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

// tdatField matches the name, the type, the unit, the UCD and the description in "field[ra] = float8:.4f_degree [pos.eq.ra] (key) // RA".
var tdatField = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^field\[(\w+)\]\s*=\s*([a-z]+\d*)[^\s_]*(?:_(\S+))?\s*(?:\[([^\]]*)\])?[^/]*(?://(.*))?`)
})

var tdatTypes = map[string]schema.Type{
	"int1": schema.Int8, "int2": schema.Int16, "int4": schema.Int32, "int": schema.Int32, "int8": schema.Int64, "tinyint": schema.Int8, "smallint": schema.Int16,
	"float4": schema.Float32, "real": schema.Float32, "float8": schema.Float64, "float": schema.Float64,
}

// tdat reads the HEASARC's Transportable Database Aggregate Table.
func (h *head) tdat() (*header, error) {
	if len(h.lines) == 0 || !bytes.EqualFold(h.text[h.lines[0]:min(h.lines[0]+len("<HEADER>"), len(h.text))], []byte("<HEADER>")) {
		return nil, nil
	}
	described, order := map[string]schema.Field{}, ""
	for at := h.lines[0]; ; {
		if !h.whole() && indexOrEnd(h.text, at, h.newline) == len(h.text) {
			if err := h.grow(); err != nil {
				return nil, err
			}
			continue
		} else if at == len(h.text) {
			return nil, table.ErrTruncated
		}
		line, next := h.line(at)
		at, line = next, strings.TrimSpace(line)
		key, value, _ := strings.Cut(line, "=")
		switch key = strings.ToLower(strings.TrimSpace(key)); {
		case key == "<data>":
			return h.tdatColumns(described, order, at)
		case key == "line[1]":
			order = value
		case strings.HasPrefix(key, "line[") || key == "record_delimiter" || key == "field_delimiter" && strings.Trim(value, ` "`) != "|":
			return nil, errors.New("it is a TDAT file with several lines to a row, or with delimiters of its own; read it with astropy, and write it as FITS")
		case strings.HasPrefix(key, "field[") && len(described) <= table.MaxColumns:
			if m := tdatField().FindStringSubmatch(line[:min(len(line), maxNameSize)]); m != nil {
				description, _, _ := strings.Cut(m[5], "//")
				f := schema.Field{Name: m[1], Type: schema.String, Nullable: true, Unit: m[3], UCD: m[4], Description: strings.TrimSpace(description)}
				if t, ok := tdatTypes[strings.Replace(strings.ToLower(m[2]), "integer", "int", 1)]; ok {
					f.Type = t
				}
				described[strings.ToLower(f.Name)] = f
			}
		}
	}
}

func (h *head) tdatColumns(described map[string]schema.Field, order string, start int) (*header, error) {
	found := &header{Layout: Layout{Dialect: h.dialect('|'), Start: int64(start), ignored: []string{"<END>", "<end>", "//"}}, format: "TDAT"}
	found.Dialect.Unquoted = true
	for name := range strings.FieldsSeq(order) {
		f, ok := described[strings.ToLower(name)]
		if !ok {
			return nil, fmt.Errorf("its TDAT header lists a column %.40s, which it does not describe", name)
		}
		found.fields = append(found.fields, f)
		if err := table.CheckColumns(len(found.fields)); err != nil {
			return nil, err
		}
	}
	if found.fields == nil {
		return nil, errors.New("its TDAT header has no line[1] to list the columns")
	}
	return found, nil
}
