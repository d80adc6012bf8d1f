// Package frames converts positions and motions from the frames that catalogues use to ICRS.
package frames

import (
	"slices"
	"strconv"
	"strings"
)

// Frame is a frame as a user names it. A year after a b is an equinox of FK4, and after a j one of FK5.
// Other text is the name of a frame that cannot be converted.
type Frame string

// The frames that have names. FK5 at J2000 counts as ICRS.
const (
	ICRS          Frame = "icrs"
	Galactic      Frame = "galactic"
	Supergalactic Frame = "supergalactic"
	Ecliptic      Frame = "ecliptic" // the mean one of J2000
	B1950         Frame = "b1950"
	// NoETerms is B1950 without the elliptic terms of aberration.
	NoETerms Frame = "fk4-no-e"
)

var synonyms = map[string]Frame{
	"": ICRS, "fk5": ICRS, "eq_fk5": ICRS, "fk4": B1950, "eq_fk4": B1950, "ecl_fk5": Ecliptic, "barycentricmeanecliptic": Ecliptic,
}

// Named returns the frame that an option or a schema.Field's Frame names.
func Named(word string) Frame {
	lower := strings.ToLower(strings.TrimSpace(word))
	if f, ok := synonyms[lower]; ok {
		return f
	}
	equinox := strings.TrimPrefix(strings.TrimPrefix(lower, "equinox "), "eq_fk4 ")
	year, err := strconv.ParseFloat(strings.TrimLeft(equinox, "bj"), 64)
	switch {
	case err != nil && Frame(lower).IsKnown():
		return Frame(lower)
	case err != nil || !(year >= 1000 && year <= 3000):
		return Frame(word)
	case equinox[0] == 'b' || equinox[0] != 'j' && year < 1984: // a bare year is read as the FITS standard says
		return Frame("b" + strconv.FormatFloat(year, 'f', -1, 64))
	case year == 2000:
		return ICRS
	}
	return Frame("j" + strconv.FormatFloat(year, 'f', -1, 64))
}

// equinox returns the letter and the year of a frame that is named by them, or else zeros.
func (f Frame) equinox() (letter byte, year float64) {
	if len(f) < 2 || f[0] != 'b' && f[0] != 'j' {
		return 0, 0
	}
	year, err := strconv.ParseFloat(string(f[1:]), 64)
	if err != nil || !(year >= 1000 && year <= 3000) {
		return 0, 0
	}
	return f[0], year
}

// IsKnown reports whether the frame can be converted.
func (f Frame) IsKnown() bool { return f.IsEquatorial() || f.HasLongitudes() }

// IsEquatorial reports whether the frame is known, and its first coordinate is an RA.
func (f Frame) IsEquatorial() bool {
	letter, _ := f.equinox()
	return f == ICRS || f == NoETerms || letter != 0
}

// HasLongitudes reports whether the frame is known, and its first coordinate is never in hours.
func (f Frame) HasLongitudes() bool {
	return slices.Contains([]Frame{Galactic, Supergalactic, Ecliptic}, f)
}

// Title names the frame in a sentence.
func (f Frame) Title() string {
	switch {
	case f == Galactic:
		return "Galactic"
	case f.IsEquatorial():
		return strings.ToUpper(string(f))
	}
	return string(f)
}

// Declaration returns the frame as a schema.Field's Frame has it.
func (f Frame) Declaration() string {
	switch letter, _ := f.equinox(); {
	case f == ICRS:
		return ""
	case f == B1950:
		return "eq_FK4"
	case f == Ecliptic:
		return "ecl_FK5"
	case letter == 'b':
		return "eq_FK4 " + f.Title()
	case letter == 'j':
		return "equinox " + f.Title()
	}
	return string(f)
}
