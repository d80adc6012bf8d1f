package source

import (
	"cmp"
	"errors"
	"strings"

	"github.com/skybeam-project/skybeam/schema"
)

// The frames that can be read. FK5 at J2000 counts as ICRS.
const (
	icrs     = "icrs"
	galactic = "galactic"
)

// errOtherFrame is the cause when a table has positions, but not such as can be matched.
var errOtherFrame = errors.New("Skybeam reads only ICRS (J2000) and Galactic positions") //nolint:staticcheck // a name

func isReadable(frame string) bool { return frame == icrs || frame == galactic }

// frameOf returns the frame that a column's UCD, name, description or file gives it, or "".
func frameOf(f *schema.Field) string {
	name, _ := plainName(f.Name)
	p, ucd := patterns(), strings.ToLower(f.UCD)
	switch {
	case ucdOf(f).galactic || f.Frame == galactic || p.stems[1][0].MatchString(name) || p.stems[1][1].MatchString(name):
		return galactic
	case strings.HasPrefix(ucd, "pos.ecliptic") || strings.HasPrefix(ucd, "pos.supergalactic") || p.ecliptic.MatchString(name):
		return "ecliptic or supergalactic coordinates"
	case p.oldEquinox.MatchString(name), p.oldName.MatchString(name), f.Frame == "eq_FK4",
		p.oldEquinox.MatchString(f.Description) && !saysICRS(f):
		return "B1950 or another old equinox"
	}
	return f.Frame
}

func frameOfPair(lon, lat *schema.Field) string {
	if isBare(lon, "l") && isBare(lat, "b") {
		return galactic
	}
	return cmp.Or(frameOf(lon), frameOf(lat), icrs)
}

// saysICRS reports whether a column gives its own frame, so that what is said of the whole table does not hold for it.
func saysICRS(f *schema.Field) bool {
	return containsAny(strings.ToLower(f.Name+" "+f.Description), "2000", icrs)
}
