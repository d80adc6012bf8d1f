package text

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
)

// list reads an observing list.
func (h *head) list() *header {
	above, rows := h.headings()
	if rows == nil {
		return nil
	}
	named, at, ra := h.listNames(above)
	found := h.listWith(named, at, ra, above, rows)
	// A comment such as "# RA Dec of my targets" is no header. One with other names may give a frame, so it is not passed over.
	if found == nil && named != nil && slices.Contains(h.comments, at) && strings.EqualFold(named[ra].Name+" "+named[ra+1].Name, "ra dec") {
		return h.listWith(nil, -1, 0, above, rows)
	}
	return found
}

// listWith reads the rows in the first form of position that most of them have, given what listNames returns.
func (h *head) listWith(named []schema.Field, at, ra int, above, rows []int) *header {
	for _, form := range []form{withSeconds, withMinutes, inDegrees} {
		l, fields := &list{form: form}, slices.Clone(named)
		if named != nil {
			l.named, l.before, l.after, l.openEnded = true, ra, len(fields)-ra-2, len(fields) > ra+2 && isNote(fields[len(fields)-1].Name)
			l.keywords = h.keywordColumns(l, fields, rows)
		} else if fields = h.numberList(l, rows); fields == nil {
			continue
		}
		l.leads = l.before == 0
		found := &header{Layout: h.cutBy(l, rows[0]), format: "observing list", fields: fields, names: at}
		for _, row := range rows {
			if _, err := l.cut(nil, h.text, row, indexOrEnd(h.text, row, h.newline)); err != nil && !errors.Is(err, errTimes) {
				found.failures++
			}
		}
		if named != nil {
			found.Start = int64(h.afterUnits(above, at))
		} else {
			found.Start = int64(h.firstTarget(above, rows[0]))
		}
		if 2*found.failures < len(rows) {
			return found
		} else if 4*found.failures <= 3*len(rows) {
			break // the minutes and seconds of such rows would pass for a position to the minute
		}
	}
	return nil
}

// firstTarget returns where a list with no header starts, which is above its first row of numbers if a line there is mistyped.
func (h *head) firstTarget(above []int, first int) int {
	row, _ := h.line(first)
	for _, at := range above {
		if line, _ := h.line(at); !isComment([]byte(line)) && resemblesRow(strings.Fields(line), strings.Fields(row)) {
			return at
		}
	}
	return first
}

// keywordColumns counts the last columns that only some rows fill, with words such as raoffset=27.1, as in the star lists of Keck and Lick.
func (h *head) keywordColumns(l *list, fields []schema.Field, rows []int) int {
	most, plain := 0, 0
	for _, at := range rows {
		words := wordsOf(nil, h.text, at, indexOrEnd(h.text, at, h.newline))
		p, err := l.find(words, h.text)
		if err != nil {
			continue
		}
		after := words[p.end:]
		if first := slices.IndexFunc(after, func(word span) bool { return isKeyword(word.text(h.text)) }); first >= 0 {
			most = max(most, l.after-first)
		} else {
			plain = max(plain, len(after))
		}
	}
	for most < l.after-plain && strings.Contains(strings.ToLower(fields[len(fields)-1-most].Name), "offset") {
		most++
	}
	return most
}

// afterUnits returns where the rows start below a line of names, so that one with no numbers is not taken for a title.
func (h *head) afterUnits(above []int, names int) int {
	_, start := h.line(names)
	for _, at := range above[slices.Index(above, names)+1:] {
		if line, next := h.line(at); hasAngleUnits(strings.Fields(line)) || isComment([]byte(line)) ||
			(strings.Contains(strings.ToLower(line), "mm") || strings.Trim(line, " \t()BJ0123456789.") == "") && !resemblesRow(strings.Fields(line), nil) {
			start = next
		} else {
			break
		}
	}
	return start
}

// listNames returns the fields of the lowest line that names two neighbours as a position, its start, and the place of the RA.
func (h *head) listNames(above []int) (fields []schema.Field, at, ra int) {
	const widest = 200
	for _, at := range slices.Backward(above[max(len(above)-10, 0):]) {
		var names []string
		for word := range strings.FieldsSeq(h.heading(at)) {
			if len(names) > 0 && (word[0] == '(' || word[0] == '[') {
				names[len(names)-1] += " " + word
			} else {
				names = append(names, word)
			}
		}
		if len(names) > widest {
			continue
		}
		fields = fieldsNamed(names)
		for ra := 0; ra+1 < len(fields); ra++ {
			if h.wanted(fields[ra : ra+2]) {
				return fields, at, ra
			}
		}
	}
	return nil, -1, 0
}

// numberList gives a list that has no header the columns that its rows show. It returns none if they could be plain numbers.
func (h *head) numberList(l *list, rows []int) []schema.Field {
	var afters [][]span
	typed := false
	for _, at := range rows {
		words := wordsOf(nil, h.text, at, indexOrEnd(h.text, at, h.newline))
		if p, err := l.find(words, h.text); err == nil || errors.Is(err, errTimes) {
			position := joined(words[p.ra:p.end]).text(h.text)
			isPadded := func(word span) bool {
				return word.end > word.start+1 && h.text[word.start] == '0' && h.text[word.start+1] != '.'
			}
			typed = typed || slices.ContainsFunc(words[p.ra:p.end], isPadded) || bytes.ContainsAny(position, ":h") || p.signed && (l.form == withSeconds || position[words[p.dec].start-words[p.ra].start] == '+')
			l.before, afters = max(l.before, min(p.ra, 1)), append(afters, words[p.end:])
		}
	}
	if !typed || l.form == inDegrees {
		return nil
	}
	names := []string{"name", "ra", "dec"}[1-l.before:]
	l.equinox = slices.ContainsFunc(afters, func(words []span) bool {
		if len(words) == 0 {
			return false
		}
		word := words[0].text(h.text)
		year, _ := textvalue.ParseFloat(word)
		return isEquinox(word) && (year == 1950 || year == 2000 || word[0] > '9')
	})
	// A column of velocities may have a 2000 in it.
	l.equinox = l.equinox && !slices.ContainsFunc(afters, func(words []span) bool {
		const faintest = 100 // a row that lacks its equinox may have a magnitude there
		if len(words) == 0 {
			return false
		}
		number, _ := textvalue.ParseFloat(words[0].text(h.text))
		return math.Abs(number) > faintest && !isEquinox(words[0].text(h.text))
	})
	if l.equinox {
		names = append(names, "equinox")
		for i, words := range afters {
			if len(words) > 0 && isEquinox(words[0].text(h.text)) {
				afters[i] = words[1:]
			}
		}
	}
	lacksNumber := func(words []span) bool {
		return len(words) <= l.after || !isNumber(string(words[l.after].text(h.text))) && !textvalue.IsNull(words[l.after].text(h.text))
	}
	for ; !slices.ContainsFunc(afters, lacksNumber); l.after++ {
		names = append(names, fmt.Sprint("col", len(names)+1))
	}
	if l.openEnded = slices.ContainsFunc(afters, func(words []span) bool { return len(words) > l.after }); l.openEnded {
		names, l.after = append(names, "note"), l.after+1
	}
	return fieldsNamed(names)
}
