package text

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
)

// list cuts the lines of an observing list, whose names and coordinates may have blanks in them, by first finding the position.
type list struct {
	form          form
	before, after int // columns
	// named says that a header gave those numbers. Otherwise the equinox may have a column of its own after the position.
	named, equinox bool
	// leads says that the position starts each line.
	leads bool
	// openEnded says that the last column takes the rest of the line, if there is any.
	openEnded bool
	// keywords is how many of the last columns a row may leave out, or fill with words such as pa=30.
	keywords int
}

// form is how a list writes its positions.
type form int

const (
	withSeconds form = iota // in three words for each coordinate, or in one
	withMinutes
	inDegrees
)

var (
	errNoPosition = errors.New("it has no position like those of the other rows")
	errTwoPlaces  = errors.New("its position could start at more than one word; give the Dec its sign")
)

// catalogues are the names that need the number after them, which is therefore no hour.
var catalogues = []string{"m", "messier", "ngc", "ic", "ugc", "abell", "arp", "mrk", "hd", "hr", "hip", "gj", "gl", "3c", "pal", "caldwell"}

// noBreakSpace comes with text that is copied from a web page.
const noBreakSpace = '\u00a0'

// wordsOf appends the words of a line, up to any comment.
func wordsOf(words []span, buf []byte, at, end int) []span {
	for len(words) <= table.MaxColumns {
		at = end - len(bytes.TrimLeftFunc(buf[at:end], func(c rune) bool { return c <= ' ' || c == noBreakSpace }))
		if at == end || buf[at] == '#' && (len(words) == 0 || at+1 == end || buf[at+1]-'0' > 9) {
			break
		}
		start := at
		at = wordEnd(buf[:end], at)
		if i := bytes.IndexRune(buf[start:at], noBreakSpace); i > 0 {
			at = start + i
		}
		words = append(words, span{uint32(start), uint32(at)})
	}
	return words
}

func joined(words []span) span { return span{words[0].start, words[len(words)-1].end} }

// place is the words of a position: the RA from ra up to dec, and the Dec from there up to end.
type place struct {
	ra, dec, end int
	signed       bool
	hasSeconds   bool // in its Dec
}

func isSign(word []byte) bool {
	return word[0] == '+' || word[0] == '-' || bytes.HasPrefix(word, []byte("−")) || bytes.HasPrefix(word, []byte("–"))
}

// placeAt returns the position of so many words for each coordinate that starts at a word, if one does.
func (l *list) placeAt(words []span, buf []byte, at, each int) (place, bool) {
	p := place{ra: at, dec: at + each, end: at + 2*each}
	if p.end > len(words) || buf[words[at].start]-'0' > 9 && buf[words[at].start] != '+' {
		return p, false
	}
	first := words[p.dec].text(buf)
	if p.signed = isSign(first); p.signed && !bytes.ContainsAny(first, "0123456789") && p.end < len(words) {
		p.end++
	}
	ra, dec := joined(words[p.ra:p.dec]).text(buf), joined(words[p.dec:p.end]).text(buf)
	if l.form == inDegrees {
		return p, isDecimal(ra) && isDecimal(dec)
	}
	isAngle := func(text []byte, most float64) bool {
		angle, ok := textvalue.ParseSexagesimal(text)
		return ok && math.Abs(angle.Value) <= most && (each == 1 && angle.Step < 1 || angle.Step == 1/math.Pow(60, float64(each-1)) && each > 1)
	}
	if !isAngle(ra, 24) || !isAngle(dec, 90) {
		return p, false
	}
	p.hasSeconds = each == 3 || each == 1 && hasSeconds(dec)
	if each == 1 || at == 0 {
		return p, true
	}
	last := words[at-1].text(buf)
	isHour := l.form == withMinutes && len(last) == 2 && last[0] == '0'
	return p, !isHour && (last[0]-'0' < 10 || !slices.ContainsFunc(catalogues, func(name string) bool { return len(name) == len(last) && strings.EqualFold(name, string(last)) }))
}

func hasSeconds(angle []byte) bool {
	if colons := bytes.Count(angle, []byte(":")); colons > 0 {
		return colons > 1
	}
	parsed, _ := textvalue.ParseSexagesimal(angle)
	return parsed.Step < 1.0/60
}

func isKeyword(word []byte) bool { return bytes.IndexByte(word, '=') > 0 }

func isDecimal(text []byte) bool {
	_, ok := textvalue.ParseFloat(text)
	return ok && bytes.IndexByte(text, '.') >= 0
}

// find returns a line's position. With errTimes, it returns the first that there may be.
func (l *list) find(words []span, buf []byte) (place, error) {
	p, err := l.findFirst(words, buf)
	if err != nil || l.form != withSeconds || p.signed && p.hasSeconds {
		return p, err
	}
	return l.passTimes(p, words, buf)
}

// findFirst returns the first position, or the one with a sign among several that overlap.
func (l *list) findFirst(words []span, buf []byte) (place, error) {
	var found []place
	first := 0
	if l.named {
		first = l.before
	}
	for at := first; at < len(words) && (found == nil || at < found[0].end); at++ {
		for _, each := range [][]int{withSeconds: {1, 3}, withMinutes: {2}, inDegrees: {1}}[l.form] {
			p, ok := l.placeAt(words, buf, at, each)
			if ok && (each == 1 || p.signed && (found == nil || found[0].end > p.dec) || l.leads && at == 0) {
				return p, nil
			} else if ok {
				found = append(found, p)
			}
		}
	}
	// Where a header says how many words follow, that may leave only one.
	if len(found) > 1 && l.named && !l.openEnded {
		found = slices.DeleteFunc(found, func(p place) bool { return len(words)-p.end != l.after })
	}
	if len(found) > 1 {
		return place{}, errTwoPlaces
	} else if len(found) == 0 {
		return place{}, errNoPosition
	}
	return found[0], nil
}

func (l *list) cut(values []span, buf []byte, at, end int) ([]span, error) {
	var few [32]span
	words := wordsOf(few[:0], buf, at, end)
	if len(words) == 0 || isRuleLine(buf[at:end]) {
		return values, nil
	}
	p, err := l.find(words, buf)
	if err != nil {
		return values, err
	}
	before, after, none := words[:p.ra], words[p.end:], span{uint32(at), uint32(at)}
	switch {
	case l.before == 1 && len(before) == 0:
		values = append(values, none)
	case l.before == 1 && (len(before) == 1 || !l.named || bytes.ContainsFunc(joined(before).text(buf), unicode.IsLetter)):
		values = append(values, unquoted(joined(before), buf))
	default:
		if values, err = appendColumns(values, before, buf, l.before, "before"); err != nil {
			return values, err
		}
	}
	values = append(values, joined(words[p.ra:p.dec]), joined(words[p.dec:p.end]))
	switch {
	case len(after) > 0 && !l.named && strings.EqualFold(string(after[0].text(buf)), "APP"):
		return values, errors.New("its position is an apparent one, which Skybeam cannot convert")
	case l.equinox && len(after) > 0 && isEquinox(after[0].text(buf)):
		values, after = append(values, after[0]), after[1:]
	case l.equinox:
		values = append(values, none)
	}
	switch plain := l.after - l.keywords; {
	case l.keywords > 0 && (len(after) == plain || len(after) > plain && isKeyword(after[plain].text(buf))):
		if len(after) > l.after {
			after = append(after[:l.after-1], joined(after[l.after-1:]))
		}
		return append(append(values, after...), slices.Repeat([]span{none}, l.after-len(after))...), nil
	case l.openEnded && len(after) == l.after-1:
		return append(append(values, after...), none), nil
	case l.openEnded && len(after) >= l.after:
		return append(append(values, after[:l.after-1]...), unquoted(joined(after[l.after-1:]), buf)), nil
	}
	return appendColumns(values, after, buf, l.after, "after")
}

// appendColumns makes n values of some words. If they are more, those that only one space sets apart are one value.
func appendColumns(values, words []span, buf []byte, n int, side string) ([]span, error) {
	first := len(values)
	for i, word := range words {
		if len(words) > n && i > 0 && word.start == words[i-1].end+1 && buf[word.start-1] == ' ' && bytes.ContainsFunc(values[len(values)-1].text(buf), unicode.IsLetter) {
			values[len(values)-1].end = word.end
		} else {
			values = append(values, word)
		}
	}
	if len(values)-first != n {
		return values, fmt.Errorf("it has %d words %s its position, where the list has %d columns", len(words), side, n)
	}
	return values, nil
}

func unquoted(s span, buf []byte) span {
	if s.end-s.start > 1 && buf[s.start] == '"' && buf[s.end-1] == '"' {
		return span{s.start + 1, s.end - 1}
	}
	return s
}

func isEquinox(word []byte) bool {
	year, ok := textvalue.ParseFloat(bytes.TrimLeft(word, "BJbj"))
	return ok && year >= 1800 && year <= 2100
}
