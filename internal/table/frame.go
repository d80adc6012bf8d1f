package table

import (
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

// FrameFor returns the frame that a file declares for all its columns, unless the column's name says otherwise.
func FrameFor(name, frame string) string {
	if name = strings.ToLower(name); strings.Contains(name, "2000") || strings.Contains(name, "icrs") {
		return ""
	}
	return frame
}
