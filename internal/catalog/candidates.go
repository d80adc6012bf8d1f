package catalog

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/skybeam-project/skybeam/schema"
)

// The frames that can be read. FK5 at J2000 counts as ICRS.
const (
	icrs     = "icrs"
	galactic = "galactic"
)

// candidate is a pair of columns that could be the position.
type candidate struct {
	columns [2]int
	frame   string
	// rank is, with 0 the best: the frame, the UCD, whether the unit is given, the name, the column, and how far off its partner is.
	rank [6]int
}

// patterns are compiled on first use, to keep them out of the program's start.
var patterns = sync.OnceValue(func() (p struct {
	stems                                                         [2][2]*regexp.Regexp // for equatorial and Galactic, for each axis
	notAPosition, oldEquinox, oldName, ecliptic, unit, separators *regexp.Regexp
}) {
	// A name is a stem, with something before and after it that its partner shares.
	const after = `(|_.*|(?:[jb]?(?:2000|19\d\d|18\d\d)|icrs|deg|rad|mean|stack|win|psf|peak|model)(?:_.*)?|j2000deg)$`
	p.stems[0][0] = regexp.MustCompile(`^(|.*_|obj|[cs])(?:right_?ascension|ra|alpha)` + after)
	p.stems[0][1] = regexp.MustCompile(`^(|.*_|obj|[cs])(?:declination|decl|dec|de|delta)` + after)
	p.stems[1][0] = regexp.MustCompile(`^(|.*_)(?:glon|glong|gal_?l|gal_?lon|gal_?long|galactic_l|galactic_lon|galactic_longitude|lii|l_gal)(|_.*|deg)$`)
	p.stems[1][1] = regexp.MustCompile(`^(|.*_)(?:glat|gal_?b|gal_?lat|galactic_b|galactic_lat|galactic_latitude|bii|b_gal)(|_.*|deg)$`)
	// These words make a column an error, a motion, an offset, or part of an angle.
	const otherUnits = `arc_?sec(?:ond)?s?|arc_?min(?:ute)?s?|asec|amin|mas|uas|muas|pix|pixels?|px|mm|[km]?pc`
	p.notAPosition = regexp.MustCompile(`(^|_)(` + otherUnits + `|e|d|err\w*|unc\w*|sig\w*|std\w*|rms|i?var\w*|cov\w*|corr|pm\w*|mu|motion|dot|rate|vel\w*|off\w*|delta|diff|res|resid\w*|cos\w*|flag\w*|epoch|ep|m|min|max|sec)(_|$)|_s$`)
	p.oldEquinox = regexp.MustCompile(`(?i)fk4|(?:\bb|_b?|equinox\W*[bj]?|(?:ra|dec?|alpha|delta)b?|\()(?:1950|1900|1875|1855)(?:\D|$)|\b1950\b`)
	p.oldName = regexp.MustCompile(`(?:ra|ascension|dec?|decl|declination|alpha|delta)_?b?50(?:_|$)|(?:^|_)b50(?:_|$)`)
	p.ecliptic = regexp.MustCompile(`^(e|ecl_?|ecliptic_|sg|sup_?)(lon|lat|l|b)(g|gitude|itude)?$`)
	p.unit = regexp.MustCompile(`_(deg|degs|degrees?|rad|radians?|h|hr|hrs|hours?|[hd]+_?m+_?s+|` + otherUnits + `)((?:_\d)*)$`)
	p.separators = regexp.MustCompile(`[^a-z0-9]+`)
	return p
})

// usualEndings are what the best-known names have around the stem, in order of preference.
var usualEndings = []string{"", "icrs", "winj2000", "j2000", "2000", "deg", "j2000deg", "obj", "mean"}

// plainName spells a column's name in one way, and takes off a unit at its end: "R.A. (deg)" is "ra" and "deg".
func plainName(name string) (plain, unit string) {
	name = strings.Replace(strings.ToLower(name), "r.a", "ra", 1)
	name = strings.Trim(patterns().separators.ReplaceAllString(name, "_"), "_")
	if m := patterns().unit.FindStringSubmatch(name); m != nil {
		return strings.TrimSuffix(name, m[0]) + m[2], m[1] // with the number that an earlier match gave it
	}
	return name, ""
}

// ucdOf returns the axis and frame that a UCD gives, with 0 for a main one and 1 for any other.
// With more words, such as stat.error or pos.pm before it, a UCD is no position.
func ucdOf(f *schema.Field) (axis int, frame string, rank int, ok bool) {
	ucd := strings.ReplaceAll(strings.ToLower(f.UCD), " ", "")
	word := strings.TrimSuffix(strings.TrimSuffix(ucd, ";meta.main"), "_main")
	at := slices.Index([]string{
		"pos.eq.ra", "pos.eq.dec", "pos.galactic.lon", "pos.galactic.lat", "pos_eq_ra", "pos_eq_dec", "pos_gal_lon", "pos_gal_lat",
	}, word)
	if at < 0 {
		return 0, "", 0, false
	} else if word == ucd {
		rank = 1
	}
	return at % 2, [2]string{icrs, galactic}[at/2%2], rank, true
}

// frameOf returns the frame that a column's UCD, name, description or file gives it, or "".
func frameOf(f *schema.Field) string {
	name, _ := plainName(f.Name)
	p, ucd := patterns(), strings.ToLower(f.UCD)
	_, frame, _, _ := ucdOf(f)
	said := strings.ToLower(f.Description)
	switch {
	case frame == galactic || f.Frame == galactic || p.stems[1][0].MatchString(name) || p.stems[1][1].MatchString(name):
		return galactic
	case strings.HasPrefix(ucd, "pos.ecliptic") || strings.HasPrefix(ucd, "pos.supergalactic") || p.ecliptic.MatchString(name):
		return "ecliptic or supergalactic coordinates"
	case p.oldEquinox.MatchString(name), p.oldName.MatchString(name), f.Frame == "eq_FK4",
		p.oldEquinox.MatchString(said) && !strings.Contains(said+name, "2000") && !strings.Contains(said+name, icrs):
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

// isBare knows the l and b of Galactic positions. As capitals they may be a luminosity and a magnitude, so those need a unit.
func isBare(f *schema.Field, letter string) bool {
	name, unit := plainName(f.Name)
	name = strings.TrimRight(name, "_12") // as an earlier match numbers them
	if unit == "" && f.Unit == "" {
		return name == letter && f.Name[:1] == letter
	}
	return name == letter || strings.HasSuffix(name, "_"+letter) && f.Frame == galactic
}

// candidatePairs returns the pairs of columns that could be the position, best first.
func candidatePairs(fields []schema.Field) (pairs []candidate) {
	// Columns pair up, in their order, if they have the same key: a UCD's rank, or what surrounds a name's stem.
	type key struct {
		frame, text string
	}
	p, found := patterns(), [2]map[key][]int{{}, {}}
	nameRanks, names := map[int]int{}, map[string]bool{}
	for i := range fields {
		names[strings.ToLower(strings.ReplaceAll(fields[i].Name, "_", ""))] = true
	}
	for i := range fields {
		f := &fields[i]
		if !mayBeNamedAsOne(f) || !couldBeCoordinate(f) {
			continue
		}
		name, unit := plainName(f.Name)
		add := func(axis int, k key) { found[axis][k] = append(found[axis][k], i) }
		// Hours with minutes beside them are only part of a position.
		position := !names["ram"] || !slices.Contains([]string{"rah", "ram", "ras"}, strings.ReplaceAll(name+unit, "_", ""))
		for frame, stems := range p.stems {
			for axis, stem := range stems {
				m := stem.FindStringSubmatch(name)
				if frame == 1 && isBare(f, "lb"[axis:axis+1]) {
					m = []string{name, "", name[len(strings.TrimRight(name, "_12")):]}
				}
				if m == nil || !position {
					continue
				}
				if position = !p.notAPosition.MatchString(m[1] + "x_" + m[2]); position && !notAPositionUCD(f.UCD) {
					add(axis, key{[2]string{icrs, galactic}[frame], m[1] + "*" + m[2]})
					nameRanks[i] = slices.Index(usualEndings, strings.ReplaceAll(m[1]+m[2], "_", "")) + 1
				}
			}
		}
		if axis, frame, rank, ok := ucdOf(f); ok && position && !strings.HasPrefix(name, "pm") {
			add(axis, key{frame + frameOf(f), string(rune('0' + rank))})
		}
	}
	for k, lons := range found[0] {
		for n, lat := range found[1][k][:min(len(lons), len(found[1][k]))] {
			pairs = append(pairs, newCandidate(fields, [2]int{lons[n], lat}, cmp.Or(nameRanks[lons[n]], len(usualEndings)+1)))
		}
	}
	slices.SortFunc(pairs, func(a, b candidate) int { return slices.Compare(a.rank[:], b.rank[:]) })
	seen := map[int]bool{}
	return slices.DeleteFunc(pairs, func(c candidate) bool {
		defer func() { seen[c.columns[0]] = true }()
		return seen[c.columns[0]]
	})
}

// mayBeNamedAsOne spares most columns the patterns, which are slow where each line of a wide file is tried as its header.
func mayBeNamedAsOne(f *schema.Field) bool {
	name := strings.ToLower(f.Name)
	return f.UCD+f.Frame != "" || len(name) <= 100 && (strings.HasPrefix(name, "l") || strings.HasPrefix(name, "b") ||
		slices.ContainsFunc([]string{"ra", "r.a", "asc", "alpha", "de", "gl", "gal", "ii"}, func(stem string) bool { return strings.Contains(name, stem) }))
}

func notAPositionUCD(ucd string) bool {
	ucd = strings.ToLower(ucd)
	return strings.HasPrefix(ucd, "stat.") || strings.HasPrefix(ucd, "pos.pm") || strings.HasPrefix(ucd, "pos.angdistance") || ucd == "error"
}

func newCandidate(fields []schema.Field, columns [2]int, nameRank int) candidate {
	lon := &fields[columns[0]]
	c := candidate{columns: columns, frame: frameOfPair(lon, &fields[columns[1]]), rank: [6]int{2, 2, 1, nameRank, columns[0], max(columns[1]-columns[0], columns[0]-columns[1])}}
	if at := slices.Index([]string{icrs, galactic}, c.frame); at >= 0 {
		c.rank[0] = at
	}
	if _, _, rank, ok := ucdOf(lon); ok {
		c.rank[1] = rank
	}
	if lon.Unit != "" && lon.Type != schema.String {
		c.rank[2] = 0
	}
	return c
}
