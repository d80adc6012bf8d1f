package table

import (
	"slices"
	"strconv"
	"strings"
)

// SystemOf returns a Field's Frame for a VOTable's system and an equinox, either of which may be empty.
func SystemOf(system, equinox string) string {
	year, err := strconv.ParseFloat(strings.TrimLeft(equinox, "JBjb"), 64)
	switch strings.TrimPrefix(strings.ToLower(system), "eq_") {
	case "icrs", "j2000":
		return ""
	case "fk4", "fk4-no-e", "fk4noeterms":
		return "eq_FK4"
	case "galactic":
		return "galactic"
	case "", "fk5":
		if err != nil || year == 2000 || year == 0 {
			return ""
		}
		return "equinox " + equinox
	}
	return system
}

// FrameNamed returns the Frame that a word such as B1950, 1975.0 or FK4 stands for. It is empty for J2000, and for a word that names none.
func FrameNamed(word string) string {
	word = strings.ToUpper(strings.TrimSpace(word))
	if slices.Contains([]string{"FK4", "EQ_FK4", "FK4-NO-E", "GALACTIC", "ECLIPTIC", "SUPERGALACTIC"}, word) {
		return SystemOf(strings.ToLower(word), "")
	}
	switch year, err := strconv.ParseFloat(strings.TrimLeft(word, "JB"), 64); {
	case err != nil || !(year >= 1800 && year <= 2100):
		return ""
	case year == 1950 && word[0] != 'J':
		return SystemOf("fk4", word)
	}
	return SystemOf("", word)
}

// FrameFor returns the frame that a file declares for all its columns, unless the column's name says otherwise.
func FrameFor(name, frame string) string {
	name = strings.ToLower(name)
	if strings.Contains(name, "2000") || strings.Contains(name, "icrs") {
		return ""
	}
	return frame
}
