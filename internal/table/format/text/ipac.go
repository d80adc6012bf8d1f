package text

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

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
	if !h.isIPAC() {
		return nil, nil
	}
	var bars ipacBars
	found := &header{Layout: h.cutBy(&bars, 0), format: "IPAC"}
	var lines [ipacHeaderLines][]string
	for i, at := range h.lines[:min(len(h.lines), ipacHeaderLines)] {
		line, next := h.line(at)
		if !strings.HasPrefix(strings.TrimSpace(line), "|") {
			break
		}
		if err := table.CheckColumns(strings.Count(line, "|") - 1); err != nil {
			return nil, err
		}
		values := strings.Split(line, "|")
		if len(values) < 3 || values[len(values)-1] != "" || (i > 0 && len(values) != len(lines[0])+2) {
			return nil, errors.New("the lines of its IPAC header must have a bar at each end, and the same number of bars")
		}
		lines[i], found.Start = values[1:len(values)-1], int64(next)
		for j, c := range []rune(line) {
			if i == 0 && c == '|' {
				bars = append(bars, j)
			}
		}
	}
	descriptions, frame := h.ipacComments()
	for column, name := range lines[0] {
		under := func(line int) string {
			if lines[line] == nil {
				return ""
			}
			return strings.TrimSpace(lines[line][column])
		}
		name = strings.Trim(name, " -")
		found.Nulls = append(found.Nulls, []string{cmp.Or(under(3), "null")})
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

var errUnderBar = errors.New("a value lies under one of the header's bars or past the last, so its column is not known")

// ipacBars cuts lines between the places of a header's bars. A line may end early.
type ipacBars []int

func (bars ipacBars) cut(values []span, buf []byte, at, end int) ([]span, error) {
	if buf[at] == '\\' {
		return values, nil
	}
	if line := buf[at:end]; len(line) > bars[len(bars)-1]+1 || len(line) > 0 && line[len(line)-1] > ' ' {
		bars = barsByCharacter(bars, line)
	}
	for i, bar := range bars {
		bar += at
		if bar < end && buf[bar] > ' ' {
			return values, errUnderBar
		}
		if i > 0 {
			values = append(values, span{uint32(min(at+bars[i-1]+1, end)), uint32(min(bar, end))})
		}
	}
	if last := at + bars[len(bars)-1]; last < end && len(bytes.TrimSpace(buf[last:end])) > 0 {
		return values, errUnderBar
	}
	if end == len(buf) && end-at < bars[len(bars)-2] && len(bytes.TrimSpace(buf[at:end])) > 1 {
		return values, table.ErrTruncated
	}
	return values, nil
}
