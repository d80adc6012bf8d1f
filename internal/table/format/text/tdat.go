package text

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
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
	described, order, frame, total := map[string]schema.Field{}, "", "", 0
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
			found, err := h.tdatColumns(described, order, frame, at)
			if err == nil && total > 0 {
				err = h.checkTDATEnd(found, total)
			}
			return found, err
		case key == "equinox":
			frame = table.FrameNamed(strings.Trim(value, ` "'`))
		case strings.HasPrefix(strings.TrimLeft(key, "# "), "total rows:"):
			total, _ = strconv.Atoi(strings.TrimSpace(key[strings.IndexByte(key, ':')+1:]))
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

func (h *head) tdatColumns(described map[string]schema.Field, order, frame string, start int) (*header, error) {
	found := &header{Layout: Layout{Dialect: h.dialect('|'), Start: int64(start), ignored: []string{"<END>", "<end>", "//"}}, format: "TDAT"}
	found.Dialect.Unquoted = true
	for name := range strings.FieldsSeq(order) {
		f, ok := described[strings.ToLower(name)]
		if !ok {
			return nil, fmt.Errorf("its TDAT header lists a column %.40s, which it does not describe", name)
		}
		f.Frame = table.FrameFor(f.Name, frame)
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

var errNoTDATEnd = fmt.Errorf("its TDAT header counts its rows, but no <END> follows them (add that line if they are all there): %w", table.ErrTruncated)

func hasTDATEnd(text []byte) bool {
	return bytes.Contains(text, []byte("<END>")) || bytes.Contains(text, []byte("<end>"))
}

// checkTDATEnd refuses a dump of a whole table that stops early. The format lets other files do without their <END>.
func (h *head) checkTDATEnd(found *header, total int) (err error) {
	rest := h.text[found.Start:]
	switch {
	case h.whole():
		for line := range bytes.SplitSeq(rest, []byte{h.newline}) {
			if bytes.HasSuffix(bytes.TrimSpace(line), []byte("|")) {
				total--
			}
		}
	case h.src.Packed():
		found.needsTDATEnd = true
		return nil
	default:
		rest, _, err = h.src.Head(max(h.src.Size-firstHeadSize, 0), firstHeadSize)
	}
	if err == nil && total > 0 && !hasTDATEnd(rest) {
		return errNoTDATEnd
	}
	return err
}
