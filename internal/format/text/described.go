package text

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/skybeam-project/skybeam/internal/format/ecsv"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

// ecsv reads the YAML in the comments, and the line of names that follows it.
func (h *head) ecsv() (*header, error) {
	var yaml []byte
	for _, at := range h.comments[1:] {
		line, _ := h.line(at)
		if line = strings.TrimSpace(line)[1:]; !strings.HasPrefix(line, "#") {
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
		found.Nulls = slices.Repeat([]string{"null"}, len(names))
	}
	return found, nil
}

// isIPAC tells an IPAC table from other tables with bars by its rows, which have none at their start.
func (h *head) isIPAC() bool {
	barred := func(at int) bool { return bytes.HasPrefix(bytes.TrimLeft(h.text[at:], " "), []byte("|")) }
	if len(h.lines) == 0 || !barred(h.lines[0]) {
		return false
	}
	if rows := slices.IndexFunc(h.lines, func(at int) bool { return !barred(at) }); rows >= 0 {
		return rows <= ipacHeaderLines && h.text[h.lines[rows]] != '+'
	} else if len(h.lines) == 1 || len(h.lines) > ipacHeaderLines {
		return false
	}
	types, _ := h.line(h.lines[1])
	return ipacType(strings.Split(types, "|")[1]) != 0
}

const ipacHeaderLines = 4 // names, types, units and nulls

// ipacType knows a type by any start of its name. IPAC gives no widths, so numbers get the widest.
func ipacType(name string) schema.Type {
	name = strings.ToLower(strings.Trim(name, " -"))
	for _, t := range []struct {
		name string
		is   schema.Type
	}{
		{"double", schema.Float64}, {"float", schema.Float64}, {"real", schema.Float64}, {"integer", schema.Int64},
		{"long", schema.Int64}, {"char", schema.String}, {"date", schema.String},
	} {
		if name != "" && strings.HasPrefix(t.name, name) {
			return t.is
		}
	}
	return 0
}

func (h *head) ipac() (*header, error) {
	found := &header{Layout: Layout{Dialect: h.dialect(' ')}, format: "IPAC"}
	var lines [ipacHeaderLines][]string
	for i, at := range h.lines[:min(len(h.lines), ipacHeaderLines)] {
		line, next := h.line(at)
		if !strings.HasPrefix(strings.TrimSpace(line), "|") {
			break
		}
		if err := table.CheckColumns(strings.Count(line, "|") - 1); err != nil {
			return nil, err
		}
		cells := strings.Split(line, "|")
		if len(cells) < 3 || cells[len(cells)-1] != "" || (i > 0 && len(cells) != len(lines[0])+2) {
			return nil, errors.New("the lines of its IPAC header must have a bar at each end, and the same number of bars")
		}
		lines[i], found.Start = cells[1:len(cells)-1], int64(next)
		for j, c := range []rune(line) {
			if i == 0 && c == '|' {
				found.Dialect.Bars = append(found.Dialect.Bars, j)
			}
		}
	}
	found.Dialect.Unquoted = true
	descriptions, frame := h.ipacComments()
	for column, name := range lines[0] {
		under := func(line int) string {
			if lines[line] == nil {
				return ""
			}
			return strings.TrimSpace(lines[line][column])
		}
		name = strings.Trim(name, " -")
		found.Nulls = append(found.Nulls, cmp.Or(under(3), "null"))
		found.fields = append(found.fields, schema.Field{
			Name: name, Type: cmp.Or(ipacType(under(1)), schema.Text), Nullable: true,
			Unit: unitIn(under(2)), Description: descriptions[name], Frame: table.FrameFor(name, frame),
		})
	}
	return found, nil
}

// ipacComments finds the equinox, and IRSA's descriptions: a line with a name, then one that starts with ___.
func (h *head) ipacComments() (descriptions map[string]string, frame string) {
	descriptions = map[string]string{}
	name := ""
	for i := range h.comments {
		text := h.comment(i)
		if description, ok := strings.CutPrefix(text, "___"); ok && len(descriptions[name]) < 4<<10 {
			descriptions[name] = strings.TrimSpace(descriptions[name] + " " + strings.TrimSpace(description))
		} else if key, value, _ := strings.Cut(text, "="); strings.EqualFold(strings.TrimSpace(key), "equinox") {
			frame = table.SystemOf("", strings.Trim(value, ` '"`))
		} else {
			name, _, _ = strings.Cut(text, " ")
		}
	}
	return descriptions, frame
}

var sextractorColumn = regexp.MustCompile(`^(\d{1,5})\s+([\w.+-]+)\s*(.*?)\s*(?:\[([^\[]*)\])?$`)

// sextractor reads comments that number the columns, or returns nil. A gap in
// the numbers is a vector, whose later elements are named as astropy names them.
func (h *head) sextractor() *header {
	found := &header{Layout: Layout{Dialect: h.dialect(' '), Start: int64(len(h.text)), Comments: true}, format: "SExtractor"}
	widen := func(n int) {
		vector := found.fields[len(found.fields)-1]
		for i := 1; len(found.fields) < n; i++ {
			element := vector
			element.Name += fmt.Sprint("_", i)
			found.fields = append(found.fields, element)
		}
	}
	for i := range h.comments {
		text := h.comment(i)
		if text == "" || text[0]-'0' > 9 || len(text) > 1<<10 {
			continue
		}
		m := sextractorColumn.FindStringSubmatch(text)
		if m == nil {
			continue
		}
		n, _ := strconv.Atoi(m[1])
		if n <= len(found.fields) || n > table.MaxColumns || (found.fields == nil && n > 1) {
			return nil
		} else if n > 1 {
			widen(n - 1)
		}
		found.fields = append(found.fields, schema.Field{Name: m[2], Type: schema.Text, Nullable: true, Description: m[3], Unit: m[4]})
	}
	if len(found.fields) < 2 {
		return nil
	}
	if len(h.lines) > 0 {
		cells, _, _ := h.row(found.Dialect, h.lines[0])
		if !hasNumbers(cells) {
			return nil
		}
		widen(len(cells))
		found.Start = int64(h.lines[0])
	}
	return found
}
