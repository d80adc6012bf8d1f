package source

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
)

// These are the positions that are taken only if a table has no usual pair.

// looseNames pair up only with each other, since each alone may be something else, as rad may be a radius.
var looseNames = [][2]string{
	{"rajd", "decjd"}, {"rad", "decd"}, {"rad", "ded"}, {"raj", "decj"}, {"x_or_ra", "y_or_dec"}, {"xwin_world", "ywin_world"}, {"x_world", "y_world"},
}

var sharedName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(?:sky_?|eq_?|equatorial_|gal_?|galactic_|[jb]\d{4}_|icrs_)?(?:co_?ord(?:inate)?s?|coo|position|pos)\d?|ra_?(?:and_)?dec?)(?:_(?:[jb]?\d+|icrs|fk[45]|s?gal|ecl|galactic|deg|hms|dms|hmsdms|str))*$`)
})

// lastResorts returns the pairs of loose names, and then the columns that may hold both coordinates.
func lastResorts(fields []schema.Field) (pairs []candidate) {
	places := map[string]int{}
	for i := range slices.Backward(fields) {
		if name := fields[i].Name; len(name) <= len("xwin_world") && couldBeLoose(name) && couldBeCoordinate(&fields[i]) {
			places[strings.ToLower(name)] = i
		}
	}
	for _, names := range looseNames {
		ra, hasRA := places[names[0]]
		dec, hasDec := places[names[1]]
		if hasRA && hasDec {
			pairs = append(pairs, namedPair(fields, [2]int{ra, dec}))
		}
	}
	var shared []candidate
	for i := range fields {
		f := &fields[i]
		isText := (f.Type == schema.Text || f.Type == schema.String) && !f.IsNested()
		if name := strings.ToLower(f.Name); isText && len(name) < 100 && (strings.HasPrefix(f.UCD+";", "pos.eq;") ||
			containsAny(name, "oo", "ord", "pos", "de") && sharedName().MatchString(spelt(name))) {
			shared = append(shared, namedPair(fields, [2]int{i, i}))
		}
	}
	sortByRank(shared)
	return append(pairs, shared...)
}

func couldBeLoose(name string) bool { return name != "" && strings.Contains("rdxyRDXY", name[:1]) }

func (c *candidate) isShared() bool { return c.columns[0] == c.columns[1] }

// half returns a coordinate's part of a value that has both.
func (c Coordinate) half(text []byte) ([]byte, error) {
	ra, dec, ok := textvalue.CutPosition(text)
	switch {
	case string(text) == "No Coord.": // SIMBAD's
		return nil, nil
	case !ok:
		return nil, fmt.Errorf("is %.60q, which is not a position such as 12:30:45.6 -01:30:45", text)
	case c.MayBeNegative:
		return dec, nil
	}
	return ra, nil
}

// isUnnamedTable reports whether the columns go by their numbers.
func isUnnamedTable(fields []schema.Field) bool {
	return len(fields) > 0 && fields[0].Name == "col1" && (len(fields) == 1 || fields[1].Name == "col2")
}

// sexagesimalPair returns the position of a table with no names, if just two neighbours, or one column, can be that.
func (f *openFile) sexagesimalPair() []candidate {
	const widest = 1000
	fields := f.Info().Fields[:f.stored]
	if !isUnnamedTable(fields) || len(fields) > widest {
		return nil
	}
	var columns, angles []int
	for i := range fields {
		if fields[i].Type == schema.Text {
			columns = append(columns, i)
		}
	}
	p := f.peek(f.whole(), columns)
	defer p.close()
	isAngle := func(text []byte) bool {
		angle, ok := textvalue.ParseSexagesimal(text)
		return ok && angle.Step < 1
	}
	for _, i := range columns {
		texts := slices.DeleteFunc(p.texts(i), textvalue.IsNull)
		if isMostly(texts, isAngle) {
			angles = append(angles, i)
		} else if isMostly(texts, func(text []byte) bool {
			ra, dec, ok := textvalue.CutPosition(text)
			return ok && isAngle(ra) && isAngle(dec)
		}) {
			angles = append(angles, i, i)
		}
	}
	if len(angles) != 2 || angles[1] > angles[0]+1 {
		return nil
	}
	return []candidate{namedPair(fields, [2]int(angles))}
}

// isMostly lets a few values fail a test, so that the scan can say where they are.
func isMostly(texts [][]byte, test func([]byte) bool) bool {
	lead := 0
	for _, text := range texts {
		if lead--; test(bytes.TrimSpace(text)) {
			lead += 2
		}
	}
	return lead > 0
}
