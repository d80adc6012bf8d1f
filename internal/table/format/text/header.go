package text

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
)

const delimiters = ",\t;| "

var formatNames = map[byte]string{',': "CSV", ';': "CSV", '\t': "TSV", '|': "bar-separated text", ' ': "whitespace table"}

// delimited finds the delimiter and the header of a file that does not describe itself.
func (h *head) delimited(wanted func([]schema.Field) bool) (*header, error) {
	return h.delimitedBy(h.delimitersToTry(), wanted)
}

func (h *head) delimitedBy(delimiters []byte, wanted func([]schema.Field) bool) (*header, error) {
	var best *header
	var sample []sampleRow
	var cause error
	for _, delimiter := range delimiters {
		if best != nil && best.wanted && bytes.IndexByte(h.text, delimiter) < 0 {
			break // it would give one column, and try every line as its name
		}
		rows, err := h.sample(h.dialect(delimiter))
		cause = cmp.Or(cause, err)
		if len(rows) == 0 {
			continue
		}
		if found := findHeader(rows, h.dialect(delimiter), wanted); best == nil || found.betterThan(best) {
			best, sample = found, rows
		}
	}
	if best == nil || (cause != nil && len(best.fields) == 1) {
		return nil, cmp.Or(cause, errors.New("it has no line of column names"))
	}
	for _, r := range sample {
		if int64(r.start) < best.Start && r.start != best.names && !r.comment && !strings.HasPrefix(r.values[0], "# ") && r.values[0] != "#" &&
			(hasNumbers(r.values) || r.start > best.names && len(best.below) > 0 && resemblesRow(r.values, best.below[0])) {
			text, _ := h.line(r.start)
			return nil, fmt.Errorf("line %d: %.40q looks like a row, but is above the header or has other cells than the rows below; correct it, or start it with # if it is a title",
				1+bytes.Count(h.text[:r.start], []byte{h.newline}), text)
		}
	}
	best.Dialect.DecimalMark, best.footer = decimalMarkOf(best.below), !best.Dialect.hasLabels(best.below)
	best.categories = hasCategories(best.below)
	return best, nil
}

// delimitersToTry puts last those that the text lacks.
func (h *head) delimitersToTry() []byte {
	var present, absent []byte
	for _, delimiter := range []byte(delimiters) {
		if bytes.IndexByte(h.text, delimiter) >= 0 {
			present = append(present, delimiter)
		} else {
			absent = append(absent, delimiter)
		}
	}
	return append(present, absent...)
}

// betterThan prefers wanted names, then rows as wide as the header, then more
// columns. Blanks are the last resort, since values of the other formats have them too.
func (h *header) betterThan(other *header) bool {
	score := func(h *header) []int {
		fits := len(h.below) == 0
		if !fits {
			row := h.below[len(h.below)/2]
			fits = len(row) >= len(h.fields) && strings.Join(row[len(h.fields):], "") == ""
		}
		scores := []int{0, 0, 0, len(h.fields)}
		for i, good := range []bool{h.wanted, fits && len(h.fields) > 1, h.Dialect.Delimiter != ' '} {
			if good {
				scores[i] = 1
			}
		}
		return scores
	}
	return slices.Compare(score(h), score(other)) > 0
}

// sampleRow is a line that could be the header or a row.
type sampleRow struct {
	values      []string
	start, next int
	comment     bool
}

// sample cuts the last comments and the first lines into values. It returns the first error too, and goes on.
func (h *head) sample(d Dialect) (rows []sampleRow, first error) {
	const lastComments, mostValues = 6, 1 << 18
	comments := h.comments[max(len(h.comments)-lastComments, 0):]
	next, total := 0, 0
	for i, start := range slices.Concat(comments, h.lines) {
		if start < next || total > mostValues {
			continue // within a quoted value
		}
		at := start
		if i < len(comments) {
			at += namesStart(h.text[at:indexOrEnd(h.text, at, h.newline)])
		}
		values, end, err := h.row(d, at)
		if err != nil && i >= len(comments) && !errors.Is(err, errIncomplete) {
			first = cmp.Or(first, err)
		}
		total += len(values)
		if strings.Join(values, "") != "" {
			rows = append(rows, sampleRow{values, start, end, i < len(comments)})
			if i >= len(comments) {
				next = end
			}
		}
	}
	return rows, first
}

// findHeader takes the first line that has wanted names and no row of numbers above it, or
// else a comment that has them, just above such rows. Failing that, it takes the line that
// seems to be the header, or numbers the columns if the rows start at once.
func findHeader(rows []sampleRow, d Dialect, wanted func([]schema.Field) bool) *header {
	first := slices.IndexFunc(rows, func(r sampleRow) bool { return !r.comment })
	if first < 0 {
		return headerAt(rows, len(rows)-1, d, wanted)
	}
	width := len(rows[(first+len(rows))/2].values)
	fits := func(r sampleRow) bool { return len(r.values) == width }
	if at := slices.IndexFunc(rows[first:], func(r sampleRow) bool { return fits(r) && hasNumbers(r.values) }); at > 0 &&
		!slices.ContainsFunc(rows[first:first+at], func(r sampleRow) bool { return !isLike(r.values, rows[first+at].values) }) {
		return headerless(rows, first, d, wanted) // the first rows only lack their numbers
	}
	var fallback, unfit *header
	for i := first; i < len(rows); i++ {
		h := headerAt(rows, i, d, wanted)
		data := fits(rows[i]) && resemblesRow(rows[i].values, rows[(first+len(rows))/2].values)
		switch {
		case h.wanted && (fits(rows[i]) || i+1 == len(rows) || len(rows[i+1].values) == len(rows[i].values) || hasNumbers(rows[i+1].values)):
			return h
		case h.wanted:
			unfit = cmp.Or(unfit, h) // a title, unless nothing better follows
		case data && (fallback != nil || unfit != nil):
			return cmp.Or(unfit, fallback)
		case data:
			return headerless(rows, i, d, wanted)
		case fits(rows[i]) && (fallback == nil || slices.Contains(rows[i-1].values, "") && !isRule(rows[i].values)):
			fallback = h
		}
	}
	if h := headerless(rows, first, d, wanted); h.wanted && first > 0 {
		return h
	}
	return cmp.Or(unfit, fallback, headerAt(rows, first, d, wanted))
}

// headerless is for rows that start at rows[first], whose names can only be in a comment.
func headerless(rows []sampleRow, first int, d Dialect, wanted func([]schema.Field) bool) *header {
	width := len(rows[first].values)
	numbered := &header{names: -1, Layout: Layout{Dialect: d}, format: formatNames[d.Delimiter], fields: fieldsNamed(make([]string, width))}
	numbered.Start, numbered.Comments, numbered.wanted = int64(rows[first].start), d.Delimiter == ' ', wanted(numbered.fields)
	for _, r := range rows[first:] {
		numbered.below = append(numbered.below, r.values)
	}
	best := numbered
	for i := first - 1; i >= 0 && !best.wanted; i-- {
		if rows[i].comment && len(rows[i].values) == width && !isRule(rows[i].values) {
			if h := headerAt(rows, i, d, wanted); h.wanted || best == numbered {
				best = h
				h.Start = numbered.Start
			}
		}
	}
	return best
}

// headerAt reads rows[i] as the names, with any units and any rule under them.
func headerAt(rows []sampleRow, i int, d Dialect, wanted func([]schema.Field) bool) *header {
	names, rest := rows[i].values, rows[i+1:]
	// Delimiters at the end of the lines make no columns.
	for last := len(names) - 1; last > 0 && names[last] == ""; last-- {
		if slices.ContainsFunc(rest, func(r sampleRow) bool { return len(r.values) > last && r.values[last] != "" }) {
			break
		}
		names = names[:last]
	}
	h := &header{names: rows[i].start, Layout: Layout{Dialect: d, Start: int64(rows[i].next)}, format: formatNames[d.Delimiter], fields: fieldsNamed(names)}
	h.Comments = d.Delimiter == ' '
	if len(rest) > 0 && !hasNumbers(rest[0].values) && (hasAngleUnits(rest[0].values) || len(rest) > 1 && isRuledOff(rest[0].values, rest[1].values)) {
		for i := 0; i < len(names) && len(rest[0].values) >= len(names); i++ {
			h.fields[i].Unit = unitIn(rest[0].values[i])
		}
		h.Start, rest = int64(rest[0].next), rest[1:]
	}
	if len(rest) > 0 && isRule(rest[0].values) {
		h.Start, rest = int64(rest[0].next), rest[1:]
	}
	for _, r := range rest {
		h.below = append(h.below, r.values)
	}
	h.wanted = wanted(h.fields)
	return h
}

// isRule reports whether a row is a line of dashes, as against one of missing values.
func isRule(row []string) bool {
	text := strings.Join(row, "")
	return strings.Trim(text, "-=+: ") == "" && slices.ContainsFunc(row, func(value string) bool { return len(value) > 2 })
}

// isRuledOff reports whether two rows are units and a rule, as against two rows with missing values.
func isRuledOff(units, rule []string) bool {
	return isRule(rule) && (slices.ContainsFunc(units, angleUnit.MatchString) ||
		slices.ContainsFunc(rule, func(text string) bool { return !textvalue.IsNull([]byte(text)) }))
}

// isLike reports whether a row has a number or a missing value wherever another has a number.
func isLike(row, other []string) bool {
	return !isRule(row) && slices.EqualFunc(row, other, func(own, text string) bool {
		return !isNumber(text) || isNumber(own) || textvalue.IsNull([]byte(own))
	})
}

func unitIn(value string) string {
	if len(value) > 1 && (value[0] == '(' && value[len(value)-1] == ')' || value[0] == '[' && angleUnit.MatchString(value)) {
		return value[1 : len(value)-1]
	} else if strings.Trim(value, "-") == "" {
		return ""
	}
	return strings.Trim(value, `"`)
}

var angleUnit = regexp.MustCompile(`(?i)^[("\[]?(deg|degrees?|°|rad|radians?|hours?|[hd]+:?m+:?s+(\.s+)?)[)"\]]?$`)

func hasAngleUnits(row []string) bool { return atLeastTwo(row, angleUnit.MatchString) }

// hasNumbers reports whether a row could hold a position.
func hasNumbers(row []string) bool { return atLeastTwo(row, isNumber) }

func isNumber(text string) bool {
	_, ok := textvalue.ParseFloat([]byte(text))
	if !ok {
		_, ok = textvalue.ParseSexagesimal([]byte(text))
	}
	return ok
}

func atLeastTwo(row []string, test func(string) bool) bool {
	first := slices.IndexFunc(row, test)
	return first >= 0 && slices.ContainsFunc(row[first+1:], test)
}
