package source

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/skybeam-project/skybeam/internal/source/frames"
	"github.com/skybeam-project/skybeam/schema"
)

// axisColumn is what a header says of a column that could be one coordinate of a position.
type axisColumn struct {
	column, axis int
	system       frames.Frame // one of systems
	ucd          ucdRank
	// named says that the name is that of a coordinate. It is then a stem with a qualifier
	// around it that its partner shares, as in ra_gaia and dec_gaia, and maybe a unit.
	named           bool
	greek           bool // the stem is alpha or delta, which name much else too
	qualifier, unit string
}

// ucdRank is what a column's UCD declares it to be, from the best evidence to the worst.
type ucdRank int

const (
	mainPosition ucdRank = iota
	somePosition
	undeclared
	somethingElse
)

// systems are what the names of columns can tell apart. The first is any equatorial frame.
var systems = [...]frames.Frame{"", frames.Galactic, frames.Ecliptic, frames.Supergalactic}

// patterns are compiled on first use, to keep them out of the program's start.
var patterns = sync.OnceValue(func() (p struct {
	stems                          [len(systems)][2]*regexp.Regexp // for each axis
	notAPosition, unit, separators *regexp.Regexp
}) {
	const after = `(|_.*|(?:[jb]?(?:2000|19\d\d|18\d\d)|icrs|deg|rad|mean|stack|win|psf|peak|model|str|string|hms|dms)(?:_.*)?|j2000deg)$`
	p.stems[0][0] = regexp.MustCompile(`^(|.*_|obj|[cs])(right_?ascension|ra|alpha)` + after)
	p.stems[0][1] = regexp.MustCompile(`^(|.*_|obj|[cs])(declination|decl|dec|de|delta)` + after)
	p.stems[1][0] = regexp.MustCompile(`^(|.*_)(glon|glong|gal_?l|gal_?lon|gal_?long|galactic_l|galactic_lon|galactic_longitude|lii|l_gal)(|_.*|deg)$`)
	p.stems[1][1] = regexp.MustCompile(`^(|.*_)(glat|gal_?b|gal_?lat|galactic_b|galactic_lat|galactic_latitude|bii|b_gal)(|_.*|deg)$`)
	p.stems[2][0] = regexp.MustCompile(`^(|.*_)((?:e|ecl_?|ecliptic_)lon(?:g|gitude)?|ecl_?l)(|_.*|deg)$`)
	p.stems[2][1] = regexp.MustCompile(`^(|.*_)((?:e|ecl_?|ecliptic_)lat(?:itude)?|ecl_?b)(|_.*|deg)$`)
	p.stems[3][0] = regexp.MustCompile(`^(|.*_)((?:sg|sup_?|supergalactic_)l(?:on|ong|ongitude)?)(|_.*|deg)$`)
	p.stems[3][1] = regexp.MustCompile(`^(|.*_)((?:sg|sup_?|supergalactic_)(?:b|lat|latitude))(|_.*|deg)$`)
	// These words make a column an error, a motion, an offset, or part of an angle.
	const otherUnits = `arc_?sec(?:ond)?s?|arc_?min(?:ute)?s?|asec|amin|mas|uas|muas|pix|pixels?|px|mm|[km]?pc`
	p.notAPosition = regexp.MustCompile(`(^|_)(` + otherUnits + `|e|d|err\w*|unc\w*|sig\w*|std\w*|rms|i?var\w*|cov\w*|corr|pm\w*|mu|motion|dot|rate|vel\w*|off\w*|delta|diff|res|resid\w*|cos\w*|flag\w*|epoch|ep|m|min|max|sec)(_|$)|_s$`)
	p.unit = regexp.MustCompile(`_(d|dd|deg|degs|degrees?|rad|radians?|h|hh|hr|hrs|hours?|[hd]+_?m+_?s+|` + otherUnits + `)((?:_\d)*)$`)
	p.separators = regexp.MustCompile(`[^a-z0-9]+`)
	return p
})

// joinedUnits are the usual names that have no mark between a stem and its unit.
var joinedUnits = strings.NewReplacer("<rah>", "ra_h", "<rahr>", "ra_h", "<rahours>", "ra_hours", "<ded>", "de_d", "<decd>", "dec_d",
	"<rarad>", "ra_rad", "<derad>", "de_rad", "<decrad>", "dec_rad", "<rahms>", "ra_hms", "<dedms>", "de_dms", "<decdms>", "dec_dms", "<", "", ">", "")

// spelt spells a column's name in one way: "R.A. (deg)" is "ra_deg".
func spelt(name string) string {
	name = strings.Replace(strings.ToLower(name), "r.a", "ra", 1)
	return strings.Trim(patterns().separators.ReplaceAllString(name, "_"), "_")
}

// plainName is spelt, with any unit taken off the end.
func plainName(name string) (plain, unit string) {
	name = spelt(name)
	stem := strings.TrimRight(name, "_0123456789") // an earlier match may have numbered it
	name = joinedUnits.Replace("<"+stem+">") + name[len(stem):]
	if m := patterns().unit.FindStringSubmatch(name); m != nil {
		return strings.TrimSuffix(name, m[0]) + m[2], m[1]
	}
	return name, ""
}

// positionUCDs has two for each of systems, and then starts again in the older spelling.
var positionUCDs = []string{
	"pos.eq.ra", "pos.eq.dec", "pos.galactic.lon", "pos.galactic.lat",
	"pos.ecliptic.lon", "pos.ecliptic.lat", "pos.supergalactic.lon", "pos.supergalactic.lat",
	"pos_eq_ra", "pos_eq_dec", "pos_gal_lon", "pos_gal_lat",
}

// ucdOf returns what a field's UCD declares. With more words, such as obs.field or stat.max, it declares no position.
func ucdOf(f *schema.Field) (c axisColumn) {
	ucd := strings.ReplaceAll(strings.ToLower(f.UCD), " ", "")
	word := strings.TrimSuffix(strings.TrimSuffix(ucd, ";meta.main"), "_main")
	switch at := slices.Index(positionUCDs, word); {
	case at >= 0 && word != ucd:
		return axisColumn{axis: at % 2, system: systems[at/2%len(systems)], ucd: mainPosition}
	case at >= 0:
		return axisColumn{axis: at % 2, system: systems[at/2%len(systems)], ucd: somePosition}
	case ucd == "" || strings.HasPrefix(ucd, "pos"):
		return axisColumn{ucd: undeclared}
	}
	return axisColumn{ucd: somethingElse}
}

func (c axisColumn) isDeclared() bool { return c.ucd <= somePosition }

// axisColumns returns the columns that could be a coordinate, by what they declare or else by their names.
func axisColumns(fields []schema.Field) (found []axisColumn) {
	for i := range fields {
		f := &fields[i]
		if !mayBeNamedAsOne(f) || !couldBeCoordinate(f) || isSign(f) {
			continue
		}
		c, byName := ucdOf(f), nameOf(f)
		if byName.named && (!c.isDeclared() || byName.axis == c.axis && byName.system == c.system) {
			byName.ucd = c.ucd
			c = byName
		}
		c.column = i
		if c.isDeclared() || c.named && !isMeasureOfOne(f.UCD) {
			found = append(found, c)
		}
	}
	return found
}

// nameOf returns what a field's name says.
func nameOf(f *schema.Field) axisColumn {
	p := patterns()
	name, unit := plainName(f.Name)
	for i, stems := range p.stems {
		for axis, stem := range stems {
			m := stem.FindStringSubmatch(name)
			if systems[i] == frames.Galactic && isBare(f, "lb"[axis:axis+1]) {
				m = []string{name, "", "", name[len(strings.TrimRight(name, "_12")):]}
			} else if before, ok := strings.CutSuffix(name, [2]string{"lon", "lat"}[axis]); ok && m == nil && systems[i] == frames.Ecliptic && isEcliptic(f.Frame) {
				m = []string{name, before, "", ""} // as astropy names them
			}
			if m == nil {
				continue
			}
			return axisColumn{
				axis: axis, system: systems[i], named: !p.notAPosition.MatchString(m[1] + "x_" + m[3]),
				greek: m[2] == "alpha" || m[2] == "delta", qualifier: m[1] + "*" + m[3], unit: unit,
			}
		}
	}
	return axisColumn{}
}

func isEcliptic(frame string) bool { return containsAny(frame, "ecl_", "ecliptic") }

// systemNamed returns the one of systems that a plainName is a coordinate of.
func systemNamed(name string) frames.Frame {
	for i, stems := range patterns().stems {
		if i > 0 && (stems[0].MatchString(name) || stems[1].MatchString(name)) {
			return systems[i]
		}
	}
	return ""
}

// isBare knows the l and b of Galactic positions. As capitals they may be a luminosity and a magnitude, so those need a unit.
func isBare(f *schema.Field, letter string) bool {
	name, unit := plainName(f.Name)
	name = strings.TrimRight(name, "_12") // as an earlier match numbers them
	if unit == "" && f.Unit == "" {
		return name == letter && f.Name[:1] == letter
	}
	return name == letter || strings.HasSuffix(name, "_"+letter) && frames.Named(f.Frame) == frames.Galactic
}

// mayBeNamedAsOne spares most columns the patterns, which are slow where each line of a wide file is tried as its header.
func mayBeNamedAsOne(f *schema.Field) bool {
	name := strings.ToLower(f.Name)
	return f.UCD+f.Frame != "" || len(name) <= 100 && (strings.HasPrefix(name, "l") || strings.HasPrefix(name, "b") ||
		containsAny(name, "ra", "r.a", "asc", "alpha", "de", "gl", "gal", "ii", "elon", "elat", "ecl", "sgb", "sup"))
}

func containsAny(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// isMeasureOfOne reports whether a UCD is that of a position's error, motion or offset.
func isMeasureOfOne(ucd string) bool {
	ucd = strings.ToLower(ucd)
	return strings.HasPrefix(ucd, "stat.") || strings.HasPrefix(ucd, "pos.pm") || strings.HasPrefix(ucd, "pos.angdistance") || ucd == "error"
}
