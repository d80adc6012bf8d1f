package source

import (
	"cmp"
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/skybeam-project/skybeam/internal/source/frames"
	"github.com/skybeam-project/skybeam/schema"
)

const icrs = "icrs"

// mixedFrames is the Input.Frame which says that a column gives each row its frame, whatever the first rows show.
const mixedFrames = "mixed"

// errOtherFrame is the cause when a table has positions, but not such as can be matched.
var errOtherFrame = errors.New("Skybeam cannot convert that frame") //nolint:staticcheck // a name

// givenFrame returns the one frame that the options give, or "".
func (in Input) givenFrame() frames.Frame {
	if in.Frame == "" || strings.EqualFold(in.Frame, mixedFrames) {
		return ""
	}
	return frames.Named(in.Frame)
}

// frameWords are compiled on first use, to keep them out of the program's start.
var frameWords = sync.OnceValue(func() (p struct{ equinox, oldYear, named, stated, b50, bare50, simbad *regexp.Regexp }) {
	p.equinox = regexp.MustCompile(`(?i)equinox\W*([bj]?(?:18|19|20)\d\d(?:\.\d+)?)`)
	p.oldYear = regexp.MustCompile(`(?i)(?:\b|_|ra|dec?|alpha|delta)(b(?:18|19)\d\d|j1950)(?:\D|$)|(?:_|ra|dec?|alpha|delta|\()(1950|1900|1875|1855)(?:\D|$)|\b(1950)\b`)
	p.named = regexp.MustCompile(`(?i)(?:ra|dec?|alpha|delta)[\W_]*(j?19(?:25|75)|j1900)(?:\D|$)`)
	// Only a unit may come between the coordinate and its year, since "Smith (1975)" is a reference.
	p.stated = regexp.MustCompile(`(?i)(?:ascension|declination|\b(?:r\.?a|de|decl?|alpha|delta)\b)(?:\W|\b(?:in|for|of|hours?|deg(?:rees?)?|minutes|seconds|sign|decimal)\b)*` +
		`([bj]?((?:18|19)\d\d(?:\.\d+)?))(?:[^-+.\w]|\.?$|\. )`)
	p.b50 = regexp.MustCompile(`(?:ra|ascension|dec?|decl|declination|alpha|delta)(?:_?b)?50(?:_|$)|(?:^|_)b50(?:_|$)`)
	p.bare50 = regexp.MustCompile(`(?:ra|ascension|dec?|decl|declination|alpha|delta)_50(?:_|$)`)
	p.simbad = regexp.MustCompile(`(?i)\((icrs|fk5|fk4|gal|sgal|ecl), ?[bj]?[\d.]+/([\d.]+)\)`) // the frame, the epoch and the equinox
	return p
})

// oldEquinoxIn returns the frame that some words name by its equinox or as FK4, or "".
func oldEquinoxIn(text string) frames.Frame {
	p := frameWords()
	if m := p.equinox.FindStringSubmatch(text); m != nil {
		return frames.Named(m[1])
	} else if m := p.oldYear.FindStringSubmatch(text); m != nil {
		return frames.Named(cmp.Or(m[1:]...))
	} else if strings.Contains(strings.ToLower(text), "fk4") {
		return frames.B1950
	}
	return ""
}

// statedEquinox returns the frame of a description such as "Right ascension (1975)", or "".
func statedEquinox(description string) frames.Frame {
	if !containsAny(description, "18", "19") || containsAny(strings.ToLower(description), "equinox", "j2000", icrs) {
		return ""
	}
	m := frameWords().stated.FindStringSubmatch(description)
	if m == nil {
		return ""
	}
	switch year, _ := strconv.ParseFloat(m[2], 64); {
	case year > 1990: // catalogues have been in J2000 since then, so it is a date
		return ""
	case math.Mod(year, 5) != 0 && m[1][0]|' ' != 'b':
		return frames.Frame("the equinox of " + m[2] + ", unless that is only their date")
	}
	return frames.Named(m[1])
}

// simbadFrame reads a heading such as "coord1 (FK4,B1950/1950)".
func simbadFrame(name string) frames.Frame {
	if !strings.Contains(name, "/") {
		return ""
	}
	m := frameWords().simbad.FindStringSubmatch(strings.ToLower(name))
	if m == nil {
		return ""
	} else if m[1] == "ecl" && frames.Named(m[2]) != frames.ICRS {
		return frames.Frame("the ecliptic of " + m[2])
	}
	return map[string]frames.Frame{
		"icrs": frames.ICRS, "fk5": frames.Named("j" + m[2]), "fk4": frames.Named("b" + m[2]),
		"gal": frames.Galactic, "sgal": frames.Supergalactic, "ecl": frames.Ecliptic,
	}[m[1]]
}

// ownFrame returns the frame that a column's UCD, name or description gives it, or "".
func ownFrame(f *schema.Field) frames.Frame {
	name, _ := plainName(f.Name)
	old := oldEquinoxIn(f.Name)
	if m := frameWords().named.FindStringSubmatch(f.Name); old == "" && m != nil {
		old = frames.Named(m[1])
	} else if old == "" && !containsAny(strings.ToLower(f.Name), "2000", icrs) {
		old = statedEquinox(f.Description)
	}
	if old == "" && (!saysICRS(f) || frameWords().equinox.MatchString(f.Description) && !containsAny(strings.ToLower(f.Name), "2000", icrs)) {
		old = oldEquinoxIn(f.Description)
	}
	switch system := cmp.Or(ucdOf(f).system, systemNamed(name)); {
	case simbadFrame(f.Name) != "":
		return simbadFrame(f.Name)
	case system == frames.Ecliptic && old != "" && old != frames.ICRS:
		return frames.Frame("the ecliptic of " + old.Title())
	case system == frames.Ecliptic && !frames.Named(f.Frame).IsKnown():
		return frames.Frame(f.Frame)
	case system != "":
		return system
	case old == "" && frameWords().b50.MatchString(name):
		return frames.B1950
	case old == "" && frameWords().bare50.MatchString(name):
		return "B1950, unless 50 is a percentile"
	}
	return old
}

// frameOf returns the frame that a column or its file gives it, or "".
func frameOf(f *schema.Field) frames.Frame {
	own, declared := ownFrame(f), frames.Named(f.Frame)
	// A column that has its own COOSYS may say more than its description.
	if f.Frame != "" && (own == "" || declared.HasLongitudes() && own.IsEquatorial() && !saysICRS(f)) {
		return declared
	}
	return own
}

func frameOfPair(lon, lat *schema.Field) frames.Frame {
	if isBare(lon, "l") && isBare(lat, "b") {
		return frames.Galactic
	}
	return cmp.Or(frameOf(lon), frameOf(lat), frames.ICRS)
}

// saysICRS reports whether a column gives its own frame, so that what is said of the whole table does not hold for it.
func saysICRS(f *schema.Field) bool {
	return containsAny(strings.ToLower(f.Name+" "+f.Description), "2000", icrs)
}

// frameRank puts first the frames in which catalogues give their best positions.
func frameRank(f frames.Frame) int {
	switch {
	case f == frames.ICRS:
		return 0
	case f.IsEquatorial():
		return 1
	case f == frames.Galactic:
		return 2
	}
	return 3
}
