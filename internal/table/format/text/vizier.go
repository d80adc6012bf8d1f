package text

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

// vizierTable starts the comments of each table in an export from VizieR.
const vizierTable = "#Table\t"

func (h *head) isVizier() bool {
	starts := func(word string) bool {
		return slices.ContainsFunc(h.comments, func(at int) bool { return string(h.text[at:min(at+len(word), len(h.text))]) == word })
	}
	return starts(vizierTable) && (starts("#Column\t") || starts("#RESOURCE"))
}

// openVizier looks through the tables, which are counted from 0.
func openVizier(src *table.Source, wanted func([]schema.Field) bool) (table.Table, error) {
	const mostTables = 200
	var first table.Table
	var names []string
	for offset := int64(0); len(names) < mostTables; {
		start, err := src.Index(offset, vizierTable)
		if err != nil {
			return nil, err
		} else if start < 0 {
			break
		}
		h, err := readHead(src, start)
		if err != nil {
			return nil, err
		}
		name, found := h.vizier()
		if found != nil && src.Chosen(len(names), name) {
			src.Note(len(names), name, found.fields)
			found.number = fmt.Sprint("#", len(names))
			t, err := h.table(found)
			if err != nil || src.Choice != "" || wanted(found.fields) {
				return t, err
			}
			first = cmp.Or(first, t)
		}
		names, offset = append(names, fmt.Sprint("#", len(names), " ", name)), start+1
	}
	if src.Choice != "" {
		return nil, src.NoSuchTable(names)
	} else if first == nil {
		return nil, errors.New("it is an answer from VizieR that has no rows")
	}
	return first, nil
}

var vizierColumn = regexp.MustCompile(`^Column\t([^\t]+)\t\((\w?)[^\t]*\t(.*?)\s*(?:\[ucd=([^\]]*)\])?$`)

var vizierTypes = map[string]schema.Type{"I": schema.Int64, "F": schema.Float64, "E": schema.Float64, "D": schema.Float64, "A": schema.String}

// vizier reads the table whose comments h starts with. The header is nil if the query found no rows in it.
func (h *head) vizier() (name string, found *header) {
	described := map[string]schema.Field{}
	for i := range h.comments {
		text := h.comment(i)
		if i > 0 && strings.HasPrefix("#"+text, vizierTable) {
			return name, nil
		} else if title, ok := strings.CutPrefix(text, "Name: "); ok && name == "" {
			name = title
		} else if m := vizierColumn.FindStringSubmatch(text); m != nil {
			described[m[1]] = schema.Field{Type: vizierTypes[strings.ToUpper(m[2])], Description: strings.TrimSpace(m[3]), UCD: m[4]}
		}
	}
	rows := *h
	rows.comments, rows.lines = nil, h.lines[:min(len(h.lines), 4)]
	found, err := rows.delimited(func(fields []schema.Field) bool {
		_, ok := described[fields[0].Name]
		return ok
	})
	if err != nil {
		return name, nil
	}
	for i := range found.fields {
		f, d := &found.fields[i], described[found.fields[i].Name]
		f.Description, f.UCD = d.Description, d.UCD
		if d.Type != 0 && !strings.Contains(f.Unit, ":") {
			f.Type = d.Type
		}
	}
	found.format, found.Comments, found.several, found.footer = "VizieR", true, true, false
	found.Dialect.Unquoted = found.Dialect.Delimiter != ';'
	return name, found
}
