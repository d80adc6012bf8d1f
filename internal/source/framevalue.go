package source

import (
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/internal/source/frames"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema/option"
)

// frameValue is what one value of an Equinox says, as in "1950", "(B1950)", "FK4 B1950" or "equinox=1950".
type frameValue struct {
	system, equinox string
	year            float64
	// bare says that it is only a number, and unknown that it has a word which names no frame that can be converted.
	bare, unknown bool
	// unconvertible says that it is only the name of such a frame.
	unconvertible bool
}

func (v frameValue) isNull() bool { return v == frameValue{} }

var (
	shortFrames         = map[string]string{"b50": "b1950", "gal": "galactic", "ecl": "ecliptic", "sgal": "supergalactic"}
	unconvertibleFrames = []string{"app", "apparent", "gappt", "date", "jnow", "altaz", "azel", "hadec", "cirs", "gcrs", "itrs", "tete", "teme"}
	// oldEquinoxes are those that catalogues were made for.
	oldEquinoxes = []float64{1855, 1875, 1900, 1925, 1950, 1975}
)

const firstEquinox, lastEquinox = 1800, 2100

func (e Equinox) read(text string) (v frameValue) {
	const longest = 200
	text = strings.TrimSpace(text[:min(len(text), longest)])
	if e.Sort <= ofEpochs && (text == "1,950" || text == "1 950") { // as a spreadsheet shows thousands
		text = "1950"
	}
	number, isNumber := textvalue.ParseFloat([]byte(text))
	if textvalue.IsNull([]byte(text)) || isNumber && isPlaceholder(number) {
		return v
	}
	if isNumber && (number < firstEquinox || number > lastEquinox) {
		return frameValue{bare: e.Sort != ofNotes, unknown: e.Sort != ofNotes}
	} else if e.Sort == ofNotes && !containsAny(text, "18", "19", "4", "50") {
		return v
	}
	text = strings.ToLower(text)
	words := []string{strings.Replace(text, ",", ".", 1)}
	if !isNumber {
		if strings.HasPrefix(text, "b ") || strings.HasPrefix(text, "j ") {
			text = text[:1] + text[2:]
		}
		words = strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune(" ,;:/=()[]'\"", c) })
	}
	v.bare, v.unconvertible = isNumber, slices.Contains(unconvertibleFrames, text)
	labelled := false
	for _, word := range words {
		if long, ok := shortFrames[word]; ok {
			word = long
		}
		year, hasYear := textvalue.ParseFloat([]byte(strings.TrimLeft(word, "bj")))
		// Among the words of a note, a plain number may be anything.
		hasYear = hasYear && year >= firstEquinox && year <= lastEquinox && (word[0] > '9' || labelled || e.Sort != ofNotes && (e.Sort != ofFrames || !isNumber))
		switch labelled = word == "equinox" || word == "eq" || word == "epoch"; {
		case hasYear && v.equinox == "":
			v.equinox, v.year = word, year
		case labelled || word == "equatorial":
		case !hasYear && v.system == "" && word[0] > '9' && frames.Named(word).IsKnown() && (e.Sort < ofAnything || strings.HasPrefix(word, "fk") || word == icrs):
			v.system = word
		default:
			v.unknown = true
		}
	}
	if e.Sort == ofNotes && (!v.isOld() || containsAny(text, "from", "j2000", "psr")) {
		return frameValue{} // it is about something else
	}
	v.unknown = v.unknown || len(words) == 0
	return v
}

func (v frameValue) isOld() bool {
	return slices.Contains(oldEquinoxes, v.year) || strings.HasPrefix(v.system, "fk4")
}

// suspects reports whether a value looks like a frame that is not ICRS, whatever else its column holds.
func (e Equinox) suspects(v frameValue) bool {
	if e.Sort == ofFrames {
		return v.unconvertible || !v.unknown && (isConverted(frames.Named(v.system)) || isConverted(frames.Named(v.equinox)))
	}
	return v.isOld() && (!v.unknown || e.Sort == ofNotes) || v.unconvertible && e.Sort != ofAnything
}

// refuses reports whether a value stops the job.
func (e Equinox) refuses(v frameValue) bool {
	if e.Doubtful {
		return e.suspects(v)
	}
	return v.unknown && e.Sort != ofNotes
}

// unclearFrameError names the value that gave a row the unclearFrame.
func (p *Position) unclearFrameError(from columnSource, row int) error {
	by := option.Frame.Of(p.RA.Catalogue)
	for _, e := range p.Equinoxes {
		column, f, err := from.Column(e.Field)
		if err != nil {
			return err
		} else if column.IsNull(row) {
			continue
		}
		text := string(textvalue.FormatterFor(f)(nil, column.Value(row)))
		switch v := e.read(text); {
		case !e.refuses(v):
		case e.Doubtful && !v.unconvertible:
			return valueError(e.Field, row, option.Errorf("is %.40q, which may be the row's equinox or frame; pass %s if that column gives them, or %s if all the positions are J2000",
				text, by.As(mixedFrames), by.As(icrs)))
		default:
			return valueError(e.Field, row, option.Errorf("is %.40q, which is no equinox or frame that Skybeam can convert; correct it, or give the frame of all the rows with %s", text, by))
		}
	}
	return nil
}
