package source

import (
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/internal/source/frames"
	"github.com/skybeam-project/skybeam/schema"
)

// candidate is a pair of columns that could be the position, with the evidence for it.
type candidate struct {
	columns   [2]int
	frame     frames.Frame
	qualifier string
	// parts are the columns of minutes and seconds, and sign that of the Dec's sign, where the options name them.
	parts [2][]int
	sign  []int

	// What the header shows. Of the ranks, a lower one is better.
	joined  bool // it is the one position of an earlier join
	ucd     ucdRank
	hasUnit bool
	name    int
	bond    int // its place among the pairs, which come in order of their bonds

	// What the values show. A sparse pair is mostly null beside a full one,
	// and is superseded if the full one gives the same places.
	sparse, superseded bool
}

// rank is the one order of the evidence, from the strongest to the weakest.
func (c *candidate) rank() []int {
	worse := func(condition bool) int {
		if condition {
			return 1
		}
		return 0
	}
	return []int{
		worse(!c.frame.IsKnown()), worse(!c.joined), worse(c.superseded), frameRank(c.frame),
		int(c.ucd), worse(!c.hasUnit), c.name, worse(c.sparse), c.columns[0], c.bond,
	}
}

func sortByRank(pairs []candidate) {
	slices.SortStableFunc(pairs, func(a, b candidate) int { return slices.Compare(a.rank(), b.rank()) })
}

// joinedQualifier is that of match_ra and match_dec, which a join writes in ICRS degrees.
const joinedQualifier = "match_*"

// usualQualifiers are those of the best-known names, in order of preference.
var usualQualifiers = []string{"", "icrs", "winj2000", "j2000", "2000", "deg", "j2000deg", "obj", "mean"}

// The ranks of the names that follow the usual ones.
const (
	otherName = iota + 100
	greekName
	pointingName
	noName
)

func nameRank(pair [2]axisColumn) int {
	ra, dec := pair[0], pair[1]
	usual := slices.Index(usualQualifiers, strings.NewReplacer("_", "", "*", "").Replace(ra.qualifier))
	switch {
	case !ra.named || !dec.named:
		return noName
	case isPointing(ra.qualifier):
		return pointingName
	case (ra.greek || dec.greek) && !containsAny(ra.qualifier, "2000", icrs):
		return greekName
	case usual < 0 || isBand(ra.unit, dec.unit):
		return otherName
	}
	return usual
}

// isPointing knows the qualifiers of a position that is the telescope's, and not the source's.
func isPointing(qualifier string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(qualifier, func(r rune) bool { return r == '_' || r == '*' }), func(word string) bool {
		return slices.Contains([]string{"pnt", "pointing", "nom", "tel", "telescope", "plate", "field", "tile", "boresight"}, word)
	})
}

// isForReaders knows RAh with RAm, and RAhms, whose position is often rounded, or of an old equinox, beside one in degrees.
func isForReaders(fields []schema.Field, ra int) bool {
	return laterPartsOf(fields, ra, 0).own || strings.HasPrefix(spelt(fields[ra].Name), "rahms")
}

// candidatesAmong returns the pairs that some columns make, best first as far as the header shows.
func candidatesAmong(fields []schema.Field, columns []axisColumn) (pairs []candidate) {
	anyMain := slices.ContainsFunc(columns, func(c axisColumn) bool { return c.ucd == mainPosition })
	for bond, pair := range pairUp(columns) {
		ra, dec := &fields[pair[0].column], &fields[pair[1].column]
		c := candidate{
			columns: [2]int{pair[0].column, pair[1].column}, frame: frameOfPair(ra, dec), qualifier: pair[0].qualifier,
			ucd: max(pair[0].ucd, pair[1].ucd), hasUnit: ra.Unit != "" && ra.Type != schema.String, name: nameRank(pair), bond: bond,
		}
		if c.name < otherName && isForReaders(fields, pair[0].column) {
			c.name += len(usualQualifiers)
		}
		c.joined = c.qualifier == joinedQualifier && (c.ucd == mainPosition || !anyMain)
		pairs = append(pairs, c)
	}
	sortByRank(pairs)
	return pairs
}

func (c *candidate) names(fields []schema.Field, between string) string {
	if c.isShared() {
		return fields[c.columns[0]].Name
	}
	return fields[c.columns[0]].Name + between + fields[c.columns[1]].Name
}

// namedPair returns the candidate for two columns that were not found by their names.
func namedPair(fields []schema.Field, columns [2]int) candidate {
	ra, dec := &fields[columns[0]], &fields[columns[1]]
	pair := [2]axisColumn{nameOf(ra), nameOf(dec)}
	c := candidate{columns: columns, frame: frameOfPair(ra, dec), qualifier: pair[0].qualifier, name: nameRank(pair)}
	c.joined = c.qualifier == joinedQualifier
	if c.isShared() {
		c.qualifier = "*"
		if simbadFrame(ra.Name) == "" && strings.Contains(strings.ToLower(ra.Name), "gal") {
			c.frame = frames.Galactic
		}
	}
	return c
}
