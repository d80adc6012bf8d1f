package source

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/source/frames"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Position is the columns that place a row.
type Position struct {
	RA, Dec Coordinate
	// Frame is that of the rows to which none of the Equinoxes gives another.
	Frame     frames.Frame
	Equinoxes []Equinox
	// Epoch is the date that the header gives the position, on which the conversion from FK4 depends.
	Epoch string
	// These are the Frame and the Equinoxes from which an index's position was converted when it was made.
	IndexedFrame     frames.Frame
	IndexedEquinoxes []Equinox
	// Others names the pairs that could have been chosen too, best first.
	Others []string
	// OtherTables names the first file's tables that have positions too, besides Table, which is read.
	Table       string
	OtherTables []string

	// These are of the first file's first rows, and are known only while the job is planned.
	hasTwin, mayBeOtherUnit bool
}

// IsAssumed reports whether RA is taken to be in degrees only because no option, header or other column says what it is in.
func (p *Position) IsAssumed() bool { return p.RA.Assumed && !p.RA.Longitudes }

func (p *Position) observed() float64 { return textvalue.ParseYear(p.Epoch) }

// in returns an assumed position as it is read in a unit that Input.Unit may name.
func (p Position) in(unit string) Position {
	p.RA.Unit, p.RA.Assumed = units[unit], false
	if p.Dec.Assumed && unit != "hour" {
		p.Dec.Unit = units[unit]
	}
	p.Dec.Assumed = false
	return p
}

// renumber gives each of the position's columns its place in another list of fields.
func (p *Position) renumber(place func(field int) int) {
	p.RA.Field, p.Dec.Field = place(p.RA.Field), place(p.Dec.Field)
	for _, fields := range [][]int{p.RA.Parts, p.Dec.Parts, p.Dec.Sign} {
		for i := range fields {
			fields[i] = place(fields[i])
		}
	}
	for _, equinoxes := range [][]Equinox{p.Equinoxes, p.IndexedEquinoxes} {
		for i := range equinoxes {
			equinoxes[i].Field = place(equinoxes[i].Field)
		}
	}
}

var axisOptions = [2]option.Name{option.RA, option.Dec}

// findPosition returns the best position as far as a header shows.
func (s Spec) findPosition(fields []schema.Field) (Position, error) {
	pairs, err := s.eligiblePairs(fields, len(fields))
	if err != nil {
		return Position{}, err
	}
	return s.positionOf(fields, &pairs[0])
}

// eligiblePairs returns the pairs that the options allow, best first. A field past those that the file stores counts only if it is named.
func (s Spec) eligiblePairs(fields []schema.Field, stored int) (_ []candidate, err error) {
	named, lists := [2]int{-1, -1}, [2][]int{}
	var sign []int
	for axis, name := range []string{s.RA, s.Dec} {
		if name == "" {
			continue
		}
		if lists[axis], err = findParts(fields, name, axis, axisOptions[axis].Of(s.Number)); err != nil {
			return nil, err
		}
		if list := lists[axis]; axis == 1 && len(list) > 2 && (len(list) == 4 || isSign(&fields[list[0]])) {
			sign, lists[axis] = list[:1], list[1:]
		}
		named[axis] = lists[axis][0]
	}
	if named[0] >= 0 && named[1] >= 0 {
		c := namedPair(fields, named)
		for axis, list := range lists {
			c.parts[axis] = append(c.parts[axis], list[1:]...)
		}
		c.sign = sign
		return []candidate{c}, nil
	} else if len(lists[0])+len(lists[1]) > 1 {
		return nil, option.Errorf("a position in several columns needs both %s and %s", option.RA.Of(s.Number), option.Dec.Of(s.Number))
	}
	isRuledOut := func(c candidate) bool {
		return (named[0] >= 0 && c.columns[0] != named[0]) || (named[1] >= 0 && c.columns[1] != named[1])
	}
	pairs := slices.DeleteFunc(candidatesAmong(fields, axisColumns(fields[:stored])), isRuledOut)
	// Input.Frame says what the columns are only if no pair says so itself.
	asked := func(c candidate) bool { return c.frame == s.givenFrame() }
	if slices.ContainsFunc(pairs, asked) {
		pairs = slices.DeleteFunc(pairs, func(c candidate) bool { return !asked(c) })
	}
	if len(pairs) == 0 {
		pairs = slices.DeleteFunc(lastResorts(fields[:stored]), isRuledOut)
	}
	if len(pairs) == 0 && named[0] >= 0 && (fields[named[0]].Type == schema.Text || fields[named[0]].Type == schema.String) && !nameOf(&fields[named[0]]).named {
		return []candidate{namedPair(fields, [2]int{named[0], named[0]})}, nil
	}
	if len(pairs) == 0 {
		why := "cannot tell which columns are the position"
		if isUnnamedTable(fields) {
			why = "it has no names for its columns, so they go by number"
		}
		return nil, option.Errorf("%s; name the position with %s and %s, from %s",
			why, option.RA.Of(s.Number), option.Dec.Of(s.Number), list(schema.Names(fields)))
	}
	return pairs, nil
}

// findParts returns the column that an option names, or the parts of a coordinate that it lists with commas.
func findParts(fields []schema.Field, names string, axis int, by option.Mention) (columns []int, err error) {
	column, err := Find(fields, names, by)
	if err == nil || !strings.Contains(names, ",") {
		return []int{column}, err
	}
	for name := range strings.SplitSeq(names, ",") {
		if column, err = Find(fields, name, by); err != nil {
			return nil, err
		} else if fields[column].IsNested() || slices.Contains(columns, column) || len(columns) == 3+axis {
			return nil, option.Errorf("%s must list the hours or degrees, the minutes and any seconds, after any sign of a Dec", by)
		}
		columns = append(columns, column)
	}
	return columns, nil
}

// isHeader reports whether some names are those of a table with a position. A word such as "position" alone may be a title.
func (s Spec) isHeader(fields []schema.Field) bool {
	p, err := s.findPosition(fields)
	return err == nil && (!p.RA.Shared || s.RA != "") || errors.Is(err, errOtherFrame)
}

// positionOf returns how the header and the options say that a pair is read.
func (s Spec) positionOf(fields []schema.Field, c *candidate) (p Position, err error) {
	frame := cmp.Or(s.givenFrame(), c.frame)
	p.Frame, p.Epoch = frame, fields[c.columns[0]].Epoch
	if !frame.IsKnown() {
		return p, option.Errorf("%s are in %s, and %w; convert them, or say which frame they are in with %s",
			c.names(fields, " and "), frame, errOtherFrame, option.Frame.Of(s.Number))
	}
	given := unitsOf(&fields[c.columns[0]], &fields[c.columns[1]])
	for axis, coordinate := range []*Coordinate{&p.RA, &p.Dec} {
		if c.joined {
			given[axis] = cmp.Or(given[axis], "deg")
		}
		if *coordinate, err = s.newCoordinate(&fields[c.columns[axis]], given[axis], axis, frame); err != nil {
			return p, err
		}
		coordinate.Field, coordinate.Shared = c.columns[axis], c.isShared()
		if c.parts[axis] != nil {
			coordinate.split(slices.Clone(c.parts[axis]))
		}
	}
	p.Dec.Sign = slices.Clone(c.sign)
	if f := &fields[p.RA.Field]; c.isShared() && f.Type != schema.Text && f.Type != schema.String {
		return p, option.Errorf("column %s is %s, so it cannot hold both coordinates; name the other with %s", f.Name, f.TypeName(), option.Dec.Of(s.Number))
	}
	return p, nil
}

// checkPosition refuses a later file whose position is not read as the first's is. Columns places c.Fields among its own.
func (c *Catalog) checkPosition(f *openFile, columns []int) error {
	own, want := f.Info().Fields, &c.Position
	ra, dec := want.RA.Field, want.Dec.Field
	words := func(f *schema.Field) [4]string { return [4]string{f.Unit, f.UCD, f.Description, f.Frame} }
	if !want.hasTwin && words(&own[columns[ra]]) == words(&c.Fields[ra]) && words(&own[columns[dec]]) == words(&c.Fields[dec]) {
		return nil // with thousands of small files, the rest is a tenth of the job
	}
	frame, first := frameOfPair(&own[columns[ra]], &own[columns[dec]]), frameOfPair(&c.Fields[ra], &c.Fields[dec])
	if c.givenFrame() == "" && frame != first {
		return option.Errorf("its position is in %s, but the first file's is in %s; convert it, or pass %s if the files are alike after all",
			frame.Title(), first.Title(), option.Frame.Of(c.Number))
	}
	named := c.Spec
	named.RA, named.Dec = cmp.Or(c.RA, c.Fields[ra].Name), cmp.Or(c.Dec, c.Fields[dec].Name)
	got, err := named.weighPosition(f)
	if err != nil || got.IsAssumed() && want.hasTwin && c.Fields[ra].Unit == "" { // its twin is empty, so the first file's speaks for it
		return err
	}
	for axis, want := range c.coordinates() {
		got := [2]Coordinate{got.RA, got.Dec}[axis]
		// The unit of plain numbers says nothing of sexagesimal values.
		if want.Sexagesimal && !want.isSplit() {
			got.Unit, want.Unit = got.FirstPart, want.FirstPart
		}
		if got.Unit != want.Unit {
			return option.Errorf("column %s is read in %s, but in the first file in %s; convert it, or pass %s if the files are alike after all",
				own[got.Field].Name, unitNames[got.Unit], unitNames[want.Unit], option.Unit.Of(c.Number))
		}
	}
	return nil
}

var unitNames = map[healpix.Angle]string{healpix.Degree: "degrees", healpix.Radian: "radians", healpix.Hour: "hours"}

// DescribePosition says how a catalogue's positions are read, as in "ra and dec (sexagesimal)".
func (c *Catalog) DescribePosition() string {
	p := c.Position
	var names [2]string
	for axis, coordinate := range c.coordinates() {
		for _, field := range slices.Concat(coordinate.Sign, []int{coordinate.Field}, coordinate.Parts) {
			names[axis] = strings.TrimSpace(names[axis] + " " + c.Fields[field].Name)
		}
	}
	text := names[0] + " and " + names[1]
	if p.RA.Shared {
		text = names[0]
	}
	var notes []string
	if p.RA.Converted && slices.ContainsFunc(p.Equinoxes, isSure) {
		notes = append(notes, "each row's frame from the column "+c.Fields[p.Equinoxes[slices.IndexFunc(p.Equinoxes, isSure)].Field].Name)
	} else if p.Frame != frames.ICRS && p.RA.Converted {
		notes = append(notes, p.Frame.Title())
	}
	if p.RA.Sexagesimal {
		notes = append(notes, "sexagesimal")
	} else if p.RA.Unit != healpix.Degree {
		notes = append(notes, unitNames[p.RA.Unit])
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
