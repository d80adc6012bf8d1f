package text

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/skybeam-project/skybeam/internal/table"
)

// stretch is some places in a line, which count characters.
type stretch struct{ start, end int }

// gaps cuts the lines of a table whose columns are aligned. It has the ends of the blank stretches between them, in pairs.
type gaps struct {
	places []int
	// openEnded says that rows may lack their last value.
	openEnded bool
}

var errAcross = errors.New("a value lies across two of the aligned columns, so its own is not known")

func (g *gaps) cut(values []span, buf []byte, at, end int) ([]span, error) {
	line := bytes.TrimRight(buf[at:end], " \r")
	if len(line) == 0 || isComment(line) || isRuleLine(line) {
		return values, nil
	}
	places, start := barsByCharacter(g.places, line), 0
	for i := 0; i < len(places); i += 2 {
		blank := widestBlank(line, places[i], places[i+1])
		if blank < 0 {
			return values, errAcross
		}
		values, start = append(values, trimmedSpan(buf, at+start, at+blank)), blank
	}
	if end == len(buf) && start == len(line) && !g.openEnded {
		return values, table.ErrTruncated
	}
	return append(values, trimmedSpan(buf, at+start, at+len(line))), nil
}

// widestBlank returns a place in the longest run of blanks in a stretch, or the line's end if that comes first, or -1.
func widestBlank(line []byte, from, to int) int {
	if len(line) < to {
		return len(line)
	}
	best, longest, run := -1, 0, 0
	for i := from; i < to; i++ {
		if run++; line[i] != ' ' {
			run = 0
		} else if run > longest {
			best, longest = i, run
		}
	}
	return best
}

func isRuleLine(line []byte) bool {
	return len(bytes.Trim(line, "-= \r")) == 0 && (bytes.Contains(line, []byte("---")) || bytes.Contains(line, []byte("===")))
}

// ruled reads aligned columns that a line of dashes marks out, below the names and any units.
func (h *head) ruled() *header {
	above, rows := h.headings()
	for i := len(above) - 1; i > 0; i-- {
		rule := h.heading(above[i])
		if !isRuleLine([]byte(rule)) || len(strings.Fields(rule)) < 2 {
			continue
		}
		for names := i - 1; names >= max(i-2, 0); names-- {
			if found := h.alignedUnder(above[names:i], above[i], rule, rows); found != nil && h.wanted(found.fields) {
				return found
			}
		}
	}
	return nil
}

// aligned reads columns that only the blanks down the whole sample set apart.
func (h *head) aligned() *header {
	above, rows := h.headings()
	for i := len(above) - 1; i >= max(len(above)-3, 0); i-- {
		names := above[i : i+1]
		if i+1 < len(above) && hasAngleUnits(strings.Fields(h.heading(above[i+1]))) {
			names = above[i : i+2]
		}
		// A unit in brackets belongs to the name before it.
		marks := strings.NewReplacer(" (", "_(", " [", "_[").Replace(h.heading(above[i]))
		if found := h.alignedUnder(names, names[len(names)-1], marks, rows); found != nil && h.wanted(found.fields) {
			return found
		}
	}
	return nil
}

// alignedUnder makes a column for each word of marks. The names are a line, and perhaps one of units. The rows follow the line at last.
func (h *head) alignedUnder(names []int, last int, marks string, rows []int) *header {
	lines := []string{marks}
	for _, at := range slices.Concat(names, rows) {
		lines = append(lines, h.heading(at))
	}
	g := gapsAmong(slices.DeleteFunc(slices.Clone(lines[1:]), func(line string) bool { return isRuleLine([]byte(line)) }), marks)
	var heads []string
	if g != nil {
		heads = g.texts(lines[1])
	}
	if len(names) == 1 && !isRuleLine([]byte(marks)) && g != nil && g.merges(lines[1:]) {
		// A name may lie over two columns, which the rows alone set apart.
		if own := gapsUnder(marks, lines[2:]); own != nil {
			g, heads = own, nil
			for _, word := range strings.Fields(marks) {
				heads = append(heads, strings.NewReplacer("_(", " (", "_[", " [").Replace(word))
			}
		} else if slices.ContainsFunc(heads, hasGap) {
			return nil
		}
	}
	if g == nil {
		return nil
	}
	cut := g.texts
	_, start := h.line(last)
	found := &header{Layout: h.cutBy(g, start), format: "fixed-width table", names: names[0], fields: fieldsNamed(heads)}
	var below [][]string
	for _, line := range lines[1+len(names):] {
		if texts := cut(line); texts != nil {
			below = append(below, texts)
		}
	}
	if len(found.fields) != len(g.places)/2+1 || below == nil || hasSpareNumbers(below) {
		return nil
	}
	for i, unit := range cut(lines[len(names)]) {
		if len(names) > 1 {
			found.fields[i].Unit = unitIn(unit)
		}
	}
	g.openEnded = isNote(found.fields[len(found.fields)-1].Name) || slices.ContainsFunc(below[:len(below)-1], func(row []string) bool { return row[len(row)-1] == "" })
	return found
}

func (g *gaps) texts(line string) (texts []string) {
	spans, _ := g.cut(nil, []byte(line+"\n"), 0, len(line))
	for _, s := range spans {
		texts = append(texts, line[s.start:s.end])
	}
	return texts
}

// hasGap reports whether a value has more blanks in a row than words have between them.
func hasGap(value string) bool {
	return strings.Contains(strings.ReplaceAll(value, "  (", ""), "  ")
}

// merges reports whether a column that the first line gives a name of several words seems to be several columns.
func (g *gaps) merges(lines []string) bool {
	names := g.texts(lines[0])
	for _, line := range lines {
		for i, text := range g.texts(line) {
			if i < len(names) && strings.Contains(names[i], " ") && hasGap(text) {
				return true
			}
		}
	}
	return false
}

// gapsUnder returns the gaps that the rows alone leave, if there is then one column near each of the names.
func gapsUnder(names string, rows []string) *gaps {
	filledIn := func(lines ...string) (filled []bool) {
		for _, line := range lines {
			if isRuleLine([]byte(line)) {
				continue
			}
			for i, c := range []rune(line) {
				if i == len(filled) {
					filled = append(filled, false)
				}
				filled[i] = filled[i] || c != ' '
			}
		}
		return filled
	}
	words, columns := stretchesOf(filledIn(names)), stretchesOf(filledIn(rows...))
	if len(words) != len(columns) {
		return nil
	}
	g := &gaps{}
	for i := 1; i < len(columns); i++ {
		if words[i-1].start >= columns[i].start || words[i].end <= columns[i-1].end {
			return nil
		}
		g.places = append(g.places, columns[i-1].end, columns[i].start)
	}
	return g
}

// hasSpareNumbers reports whether a column has one number in some rows and several in others, which are then just too long.
func hasSpareNumbers(rows [][]string) bool {
	for column := range rows[0] {
		var counts [3]bool
		for _, row := range rows {
			words := strings.Fields(row[min(column, len(row)-1)])
			if !slices.ContainsFunc(words, func(word string) bool { return !isNumber(word) }) {
				counts[min(len(words), 2)] = true
			}
		}
		if counts[1] && counts[2] {
			return true
		}
	}
	return false
}

// gapsAmong returns the gaps between the words of marks, or nil if the lines leave any doubt of them.
func gapsAmong(lines []string, marks string) *gaps {
	var filled, lettered []bool
	for n, line := range append(lines, marks) {
		for i, c := range []rune(line) {
			if c == '\t' {
				return nil
			} else if i == len(filled) {
				filled, lettered = append(filled, false), append(lettered, false)
			}
			filled[i], lettered[i] = filled[i] || c != ' ', lettered[i] || n > 0 && n < len(lines) && unicode.IsLetter(c) && c|' ' != 'e'
		}
	}
	g, words, marked := &gaps{}, []rune(marks), false
	var widest stretch
	tied, end := false, 0
	for _, s := range stretchesOf(filled) {
		if gap := (stretch{end, s.start}); gap.end-gap.start >= widest.end-widest.start {
			tied, widest = gap.end-gap.start == widest.end-widest.start, gap
		}
		end = s.end
		own := strings.Fields(string(words[min(s.start, len(words)):min(s.end, len(words))]))
		// Several words above one stretch are one name only if its values are words too.
		if len(own) > 1 && (isRuleLine([]byte(marks)) || !slices.Contains(lettered[s.start:s.end], true)) || len(own) > 0 && marked && tied {
			return nil
		} else if len(own) == 0 {
			continue
		}
		if marked {
			g.places = append(g.places, widest.start, widest.end)
		}
		marked, widest, tied = true, stretch{}, false
	}
	if g.places == nil {
		return nil
	}
	return g
}

func stretchesOf(filled []bool) (all []stretch) {
	for i, is := range filled {
		if is && (i == 0 || !filled[i-1]) {
			all = append(all, stretch{i, i})
		}
		if is {
			all[len(all)-1].end++
		}
	}
	return all
}
