package catalog

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/schema"
)

// Position is the two columns that place a row.
type Position struct{ RA, Dec Coordinate }

var errAmbiguous = errors.New("it has several pairs of position columns")

// findPosition uses the columns that the user named, and finds the rest.
func (s Spec) findPosition(fields []schema.Field) (Position, error) {
	named := [2]int{-1, -1}
	for axis, name := range []string{s.RA, s.Dec} {
		if name != "" {
			var err error
			if named[axis], err = find(fields, name, fmt.Sprint("--", axes[axis], s.Number)); err != nil {
				return Position{}, err
			}
		}
	}
	pair := named
	if named[0] < 0 || named[1] < 0 {
		var err error
		if pair, err = s.bestPair(fields, named); err != nil {
			return Position{}, err
		}
	}
	if pair[0] == pair[1] {
		return Position{}, fmt.Errorf("--ra%d and --dec%[1]d name the same column", s.Number)
	}
	ra, err := newCoordinate(fields, pair[0])
	if err != nil {
		return Position{}, err
	}
	dec, err := newCoordinate(fields, pair[1])
	return Position{ra, dec}, err
}

var axes = [2]string{"ra", "dec"}

func (s Spec) bestPair(fields []schema.Field, named [2]int) ([2]int, error) {
	var best [][2]int
	var names []string
	rank := unranked
	for _, c := range candidatePairs(fields) {
		if (named[0] >= 0 && c.columns[0] != named[0]) || (named[1] >= 0 && c.columns[1] != named[1]) {
			continue
		}
		if c.rank < rank {
			best, names, rank = nil, nil, c.rank
		}
		if c.rank == rank && !slices.Contains(best, c.columns) {
			best, names = append(best, c.columns), append(names, fields[c.columns[0]].Name+"/"+fields[c.columns[1]].Name)
		}
	}
	flags := fmt.Sprintf("--ra%d and --dec%[1]d", s.Number)
	switch len(best) {
	case 0:
		return named, fmt.Errorf("cannot tell which columns are the position; name them with %s, from %s", flags, list(schema.Names(fields)))
	case 1:
		return best[0], nil
	}
	return named, fmt.Errorf("%w (%s); choose one with %s", errAmbiguous, list(names), flags)
}

type candidate struct {
	columns [2]int
	rank    int
}

// Ranks, best first. Each of usualEndings has a rank of its own, from byName on.
const (
	byMainUCD = iota
	byName
	byUCD       = 100
	byOtherName = 101
	unranked    = 1000
)

var (
	// A name is a stem, with something before and after it that its partner shares.
	stems = [2]*regexp.Regexp{
		regexp.MustCompile(`^(|.*_|obj)(right_?ascension|ra|alpha)(|_.*|(?:j?2000|icrs|deg|rad|mean|stack|win|psf|peak|model)(?:_.*)?|j2000deg)$`),
		regexp.MustCompile(`^(|.*_|obj)(declination|decl|dec|de|delta)(|_.*|(?:j?2000|icrs|deg|rad|mean|stack|win|psf|peak|model)(?:_.*)?|j2000deg)$`),
	}
	// usualEndings are what the best-known names have around the stem, in order of preference.
	usualEndings = []string{"", "icrs", "j2000", "2000", "deg", "j2000deg", "obj", "mean", "winj2000"}
	// notAPosition finds the words that make a column an error, a motion, an offset, part of an angle, or of another frame.
	notAPosition = regexp.MustCompile(`(^|_)(e|d|err\w*|unc\w*|sig\w*|std\w*|rms|i?var\w*|cov\w*|corr\w*|pm\w*|mu|dot|rate|off\w*|delta|diff|res\w*|cos\w*|flag\w*|m|min|max|sec|b?19\d\d|b?18\d\d|fk4)(_|$)|_s$`)
	unitSuffix   = regexp.MustCompile(`\s*[(\[]\s*(deg|degrees?|rad|radians?|h|hours?|hms|dms)\s*[)\]]$`)
	separators   = regexp.MustCompile(`[^a-z0-9]+`)
)

// plainName spells a column's name in one way: "R.A. (deg)" is "ra".
func plainName(name string) string {
	name = strings.Replace(unitSuffix.ReplaceAllString(strings.ToLower(name), ""), "r.a", "ra", 1)
	return strings.Trim(separators.ReplaceAllString(name, "_"), "_")
}

func candidatePairs(fields []schema.Field) (pairs []candidate) {
	// Columns pair up if they have the same key: a UCD's qualifiers, or what surrounds a name's stem.
	type key struct {
		text string
		rank int
	}
	var found [2]map[key][]int
	for axis := range found {
		found[axis] = map[key][]int{}
		add := func(k key, i int) { found[axis][k] = append(found[axis][k], i) }
		for i := range fields {
			name := plainName(fields[i].Name)
			if !couldBeCoordinate(&fields[i]) {
				continue
			}
			switch strings.ToLower(fields[i].UCD) {
			case "pos.eq." + axes[axis] + ";meta.main", "pos_eq_" + axes[axis] + "_main":
				add(key{rank: byMainUCD}, i)
			case "pos.eq." + axes[axis], "pos_eq_" + axes[axis]:
				add(key{rank: byUCD}, i)
			}
			if m := stems[axis].FindStringSubmatch(name); m != nil && !notAPosition.MatchString(m[1]+"x_"+m[3]) {
				rank := slices.Index(usualEndings, strings.ReplaceAll(m[1]+m[3], "_", "")) + byName
				if rank < byName {
					rank = byOtherName
				}
				add(key{m[1] + "*" + m[3], rank}, i)
			}
		}
	}
	const most = 8 // of one key; more are as ambiguous
	for k, ras := range found[0] {
		for _, ra := range ras[:min(len(ras), most)] {
			for _, dec := range found[1][k][:min(len(found[1][k]), most)] {
				pairs = append(pairs, candidate{[2]int{ra, dec}, k.rank})
			}
		}
	}
	slices.SortFunc(pairs, func(a, b candidate) int { return slices.Compare(a.columns[:], b.columns[:]) })
	return pairs
}
