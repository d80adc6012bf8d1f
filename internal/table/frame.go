package table

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/skybeam-project/skybeam/internal/table/textvalue"
)

// SystemOf returns a Field's Frame for a VOTable's system and an equinox, either of which may be empty.
func SystemOf(system, equinox string) string {
	equinox = strings.ToUpper(strings.TrimSpace(equinox))
	year, err := strconv.ParseFloat(strings.TrimLeft(equinox, "JB"), 64)
	if err != nil || year == 0 {
		equinox = ""
	}
	julian, besselian := year, year
	if strings.HasPrefix(equinox, "B") {
		julian = textvalue.ParseYear(equinox)
	} else if strings.HasPrefix(equinox, "J") {
		besselian = 1900 + ((year-2000)*textvalue.DaysPerYear+36524.68648)/365.242198781
	}
	spell := func(year float64) string { return strconv.FormatFloat(math.Round(year*1e5)/1e5, 'f', -1, 64) }
	word := strings.TrimPrefix(strings.ToLower(system), "eq_")
	if word == "" && equinox != "" && equinox[0] != 'J' && year < 1984 { // as the FITS standard says
		word = "fk4"
	}
	switch isUsual := equinox == "" || spell(besselian) == "1950"; word {
	case "icrs", "j2000":
		return ""
	case "galactic", "supergalactic":
		return word
	case "fk4":
		if isUsual {
			return "eq_FK4"
		}
		return "eq_FK4 B" + spell(besselian)
	case "fk4-no-e", "fk4noeterms":
		if isUsual {
			return "FK4-NO-E"
		}
	case "", "fk5":
		if equinox == "" || year == 2000 {
			return ""
		}
		return "equinox J" + spell(julian)
	case "ecliptic", "ecl_fk5", "barycentricmeanecliptic":
		if equinox == "" || year == 2000 {
			return "ecl_FK5"
		}
	default:
		return system
	}
	return system + " of " + equinox
}

// FrameNamed returns the Frame that a word such as B1950, 1975.0 or FK4 stands for. It is empty for J2000, and for a word that names none.
func FrameNamed(word string) string {
	word = strings.ToUpper(strings.TrimSpace(word))
	if slices.Contains([]string{"FK4", "EQ_FK4", "FK4-NO-E", "GALACTIC", "ECLIPTIC", "SUPERGALACTIC"}, word) {
		return SystemOf(strings.ToLower(word), "")
	}
	if year, err := strconv.ParseFloat(strings.TrimLeft(word, "JB"), 64); err != nil || !(year >= 1800 && year <= 2100) {
		return ""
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
