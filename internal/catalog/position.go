package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/schema"
)

// Position is the two columns that place a row.
type Position struct {
	RA, Dec Coordinate
	// Others names the pairs that could have been chosen too, best first.
	Others []string
	// OtherTables names the first file's tables that have positions too, besides Table, which is read.
	Table       string
	OtherTables []string
}

// errOtherFrame is the cause when a table has positions, but not such as can be matched.
var errOtherFrame = errors.New("Skybeam reads only ICRS (J2000) and Galactic positions") //nolint:staticcheck // a name

var axes = [2]string{"ra", "dec"}

// findPosition uses the columns that the user named, and finds the rest.
func (s Spec) findPosition(fields []schema.Field) (p Position, err error) {
	pair := [2]int{-1, -1}
	for axis, name := range []string{s.RA, s.Dec} {
		if name != "" {
			if pair[axis], err = Find(fields, name, fmt.Sprint("--", axes[axis], s.Number)); err != nil {
				return p, err
			}
		}
	}
	if pair[0] < 0 || pair[1] < 0 {
		if pair, p.Others, err = s.bestPair(fields, pair); err != nil {
			return p, err
		}
	}
	if pair[0] == pair[1] {
		return p, fmt.Errorf("--ra%d and --dec%[1]d name the same column", s.Number)
	}
	ra, dec := &fields[pair[0]], &fields[pair[1]]
	frame := cmp.Or(strings.ToLower(s.Frame), frameOfPair(ra, dec))
	if frame != icrs && frame != galactic {
		return p, fmt.Errorf("%s and %s are in %s, and %w; convert them, or pass --frame%d icrs if they are J2000 after all",
			ra.Name, dec.Name, frame, errOtherFrame, s.Number)
	}
	for axis, c := range []*Coordinate{&p.RA, &p.Dec} {
		if *c, err = s.newCoordinate(fields, pair[axis], axis, frame == galactic); err != nil {
			return p, err
		}
	}
	return p, nil
}

// bestPair chooses among the pairs that have the named columns, where -1 is any.
func (s Spec) bestPair(fields []schema.Field, named [2]int) (best [2]int, others []string, err error) {
	pairs := slices.DeleteFunc(candidatePairs(fields), func(c candidate) bool {
		return (named[0] >= 0 && c.columns[0] != named[0]) || (named[1] >= 0 && c.columns[1] != named[1])
	})
	// --frame says what the columns are only if no pair says so itself.
	asked := func(c candidate) bool { return c.frame == strings.ToLower(s.Frame) }
	if slices.ContainsFunc(pairs, asked) {
		pairs = slices.DeleteFunc(pairs, func(c candidate) bool { return !asked(c) })
	}
	if len(pairs) == 0 {
		why := "cannot tell which columns are the position"
		if len(fields) > 1 && fields[0].Name == "col1" && fields[1].Name == "col2" {
			why = "it has no names for its columns, so they go by number"
		}
		return named, nil, fmt.Errorf("%s; name the position with --ra%d and --dec%[2]d, from %s", why, s.Number, list(schema.Names(fields)))
	}
	for _, c := range pairs[1:] {
		if c.frame == pairs[0].frame {
			others = append(others, fields[c.columns[0]].Name+"/"+fields[c.columns[1]].Name)
		}
	}
	return pairs[0].columns, others, nil
}

// checkPosition refuses a later file whose position is not in the first's frame and unit. Columns places c.Fields among its own.
func (c *Catalog) checkPosition(own []schema.Field, columns []int) error {
	ra, dec := c.Position.RA.Field, c.Position.Dec.Field
	words := func(f *schema.Field) [4]string { return [4]string{f.Unit, f.UCD, f.Description, f.Frame} }
	if words(&own[columns[ra]]) == words(&c.Fields[ra]) && words(&own[columns[dec]]) == words(&c.Fields[dec]) {
		return nil // with thousands of small files, the rest is a tenth of the job
	}
	frame, first := frameOfPair(&own[columns[ra]], &own[columns[dec]]), frameOfPair(&c.Fields[ra], &c.Fields[dec])
	if c.Frame == "" && frame != first {
		return fmt.Errorf("its position is in %s, but the first file's is in %s; convert it, or pass --frame%d if the files are alike after all", frame, first, c.Number)
	}
	for axis, want := range c.coordinates() {
		got, err := c.newCoordinate(own, columns[want.Field], axis, want.Galactic)
		if err != nil {
			return err
		}
		// The unit of plain numbers says nothing of sexagesimal cells.
		if want.Sexagesimal && got.FirstPart != want.FirstPart || !want.Sexagesimal && got.Unit != want.Unit {
			return fmt.Errorf("column %s has the unit %q, but in the first file it has %q; convert it, or pass --unit%d if the files are alike after all",
				own[got.Field].Name, own[got.Field].Unit, c.Fields[want.Field].Unit, c.Number)
		}
	}
	return nil
}

// DescribePosition says how a catalogue's positions are read, as in "ra and dec (sexagesimal)".
func (c *Catalog) DescribePosition() string {
	p := c.Position
	text := c.Fields[p.RA.Field].Name + " and " + c.Fields[p.Dec.Field].Name
	var notes []string
	if p.RA.Galactic {
		notes = append(notes, "Galactic")
	}
	if unit := p.RA.unitName(); unit != "degrees" {
		notes = append(notes, unit)
	}
	if notes != nil {
		text += " (" + strings.Join(notes, ", ") + ")"
	}
	if len(p.Others) > 0 {
		text += ", not " + strings.Join(p.Others[:min(len(p.Others), 3)], " or ")
	}
	if len(p.OtherTables) > 0 {
		text += fmt.Sprintf(" of table %s; not read, though with positions: %s", p.Table, list(p.OtherTables))
	}
	return text
}
