package source

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// partNames match the minutes and the seconds of an angle. Their groups are the stems of RA and of Dec.
var partNames = sync.OnceValue(func() (names [2]*regexp.Regexp) {
	for i, words := range []string{"m|mm|am|(?:arc_?)?min(?:ute)?s?", "s|ss|ss_s+|as|(?:arc_?)?sec(?:ond)?s?"} {
		names[i] = regexp.MustCompile(`^(?:(ra|alpha)|(dec?|delta)|[rd])?_?(?:j?2000_?)?(?:` + words + `)(?:_?j?\d+)*$`)
	}
	return names
})

// isUnnamed knows the names that Skybeam and pandas give to the blanks under a spreadsheet's merged heading.
func isUnnamed(f *schema.Field) bool {
	stem := strings.TrimRight(f.Name, "0123456789")
	return stem != f.Name && (stem == "col" || stem == "Unnamed: ")
}

// isSign reports whether a column is named as the sign of a declination, as in DE- or dec_sign.
// R and SQL allow no dash in a name, and make DE. or DE_ of it.
func isSign(f *schema.Field) bool {
	name := strings.ToLower(strings.TrimRight(f.Name, "_0123456789"))
	return name == "de." || strings.EqualFold(f.Name, "de_") || strings.HasSuffix(name, "-") || strings.HasSuffix(name, "sign") || strings.HasSuffix(name, "sgn")
}

// signOf returns the column of a declination's signs, if one is near it.
func signOf(fields []schema.Field, dec int) []int {
	for i := max(dec-3, 0); i <= dec+3 && i < len(fields); i++ {
		name := strings.ToLower(fields[i].Name)
		if isSign(&fields[i]) && !fields[i].IsNested() && (i == dec-1 || name == "sign" || strings.HasPrefix(name, "de")) {
			return []int{i}
		}
	}
	return nil
}

// signsFor is signOf, or else the column before a declination that is never negative, if that holds only signs.
func (p *peek) signsFor(position *Position) []int {
	dec := position.Dec.Field
	if named := signOf(p.fields, dec); named != nil {
		return named
	}
	if dec == 0 || dec-1 == position.RA.Field || slices.Contains(position.RA.Parts, dec-1) || p.fields[dec-1].IsNested() ||
		!p.holdsOnly(dec, func(v float64) bool { return !math.Signbit(v) }) {
		return nil
	}
	texts := p.texts(dec - 1)
	for _, text := range texts {
		if _, ok := parseSign(text); !ok {
			return nil
		}
	}
	if texts == nil {
		return nil
	}
	return []int{dec - 1}
}

func parseSign(text []byte) (negative, ok bool) {
	switch string(bytes.TrimSpace(text)) {
	case "-", "−", "–", "-1", "-1.0", "S":
		return true, true
	case "+", "", "1", "+1", "1.0", "N":
		return false, true
	}
	return false, false
}

// laterParts is the columns that may hold the minutes and the seconds of a coordinate.
type laterParts struct {
	columns []int
	own     bool // their names have the coordinate's stem, as RAm does
}

func laterPartsOf(fields []schema.Field, first, axis int) (parts laterParts) {
	last := first
	for part := range partNames() {
		column := ownPart(fields, first, axis, part)
		parts.own = parts.own || column >= 0
		if column < 0 && last+1 < len(fields) && isBarePart(&fields[last+1], &fields[first], part) {
			column = last + 1
		}
		if column < 0 {
			break
		}
		parts.columns, last = append(parts.columns, column), column
	}
	return parts
}

// ownPart returns the column that is named as a coordinate's minutes or seconds, or -1.
func ownPart(fields []schema.Field, first, axis, part int) int {
	for i := range fields {
		f := &fields[i]
		// The first test spares most columns the pattern.
		if start := strings.ToLower(f.Name[:min(len(f.Name), 2)]); !containsAny(start, "ra", "r.", "al", "de") || !holdsAngles(f) {
			continue
		}
		if m := partNames()[part].FindStringSubmatch(spelt(f.Name)); m != nil && m[1+axis] != "" && !isLowerBound(fields, f.Name) && ownerOf(fields, i, axis) == first {
			return i
		}
	}
	return -1
}

// ownerOf returns the coordinate that a part belongs to: the nearest before it, or else the nearest after it.
func ownerOf(fields []schema.Field, part, axis int) int {
	const furthest = 8
	for _, step := range []int{-1, 1} {
		for i := part + step; i >= max(part-furthest, 0) && i < min(part+furthest, len(fields)); i += step {
			if c := nameOf(&fields[i]); c.named && c.axis == axis && c.system == "" && couldBeCoordinate(&fields[i]) && !isSign(&fields[i]) {
				return i
			}
		}
	}
	return -1
}

// isBarePart reports whether a column is named only as minutes or seconds, or lies under a heading that spans it.
func isBarePart(f, first *schema.Field, part int) bool {
	m := partNames()[part].FindStringSubmatch(spelt(f.Name))
	return holdsAngles(f) && (m != nil && m[1]+m[2] == "" || isUnnamed(f) && !isUnnamed(first))
}

// isLowerBound tells the ra_min that has an ra_max from minutes.
func isLowerBound(fields []schema.Field, name string) bool {
	before, after, found := strings.Cut(strings.ToLower(name), "min")
	return found && slices.ContainsFunc(fields, func(f schema.Field) bool { return strings.EqualFold(f.Name, before+"max"+after) })
}

// partColumns returns all the columns that joinParts may look at for a pair.
func partColumns(fields []schema.Field, pair [2]int) []int {
	columns := signOf(fields, pair[1])
	if pair[1] > 0 && laterPartsOf(fields, pair[1], 1).columns != nil {
		columns = append(columns, pair[1]-1)
	}
	for axis, first := range pair {
		columns = append(columns, laterPartsOf(fields, first, axis).columns...)
		for i := first + 1; i <= first+2 && i < len(fields) && isLaidOutInParts(fields, pair); i++ {
			columns = append(columns, i)
		}
	}
	return columns
}

// isLaidOutInParts reports whether each of a pair has just the room after it for minutes and seconds.
func isLaidOutInParts(fields []schema.Field, pair [2]int) bool {
	return (pair[1] == pair[0]+3 || pair[1] == pair[0]+4) && pair[1]+2 < len(fields)
}

// joinParts makes the position take in its minutes and seconds, where it is whole numbers beside those.
func (s Spec) joinParts(p *peek, position *Position) error {
	pair := [2]int{position.RA.Field, position.Dec.Field}
	parts := [2]laterParts{laterPartsOf(p.fields, pair[0], 0), laterPartsOf(p.fields, pair[1], 1)}
	if position.RA.isSplit() || position.Dec.isSplit() {
		return refuseScaledParts(p.fields, position) // the options have named them
	} else if position.RA.Shared || position.RA.Packed {
		return nil
	}
	both := parts[0].columns != nil && parts[1].columns != nil
	for axis, c := range []*Coordinate{&position.RA, &position.Dec} {
		// A name such as m says little, so then both coordinates must have parts.
		if !parts[axis].own && !both || !p.holdsOnly(c.Field, isWhole) {
			continue
		}
		c.split(parts[axis].columns)
		if axis == 1 && c.isSplit() {
			c.Sign = p.signsFor(position)
		}
	}
	if err := refuseScaledParts(p.fields, position); err != nil {
		return err
	}
	if position.RA.isSplit() || position.Dec.isSplit() {
		return s.refuseHalfSplit(p, position)
	}
	return s.refuseUnnamedParts(p, pair)
}

// refuseScaledParts stops where minutes or seconds are counted in tenths or the like, as in CDS's RAds.
func refuseScaledParts(fields []schema.Field, position *Position) error {
	for _, c := range []Coordinate{position.RA, position.Dec} {
		for _, part := range c.Parts {
			if unit := fields[part].Unit; slices.Contains([]string{"ds", "cs", "ms", "mas"}, unit) || unit != "" && unit[0]-'0' < 10 {
				return fmt.Errorf("%s is in %s; convert it to whole minutes or seconds", fields[part].Name, unit)
			}
		}
		next := slices.Max(append([]int{c.Field}, c.Parts...)) + 1
		if len(c.Parts) == 2 || next == len(fields) {
			continue
		}
		for _, stem := range []string{"ra", "de", "dec"} {
			switch unit, found := strings.CutPrefix(spelt(fields[next].Name), stem); {
			case found && c.isSplit() && slices.Contains([]string{"ds", "cs", "ms"}, strings.Trim(unit, "_0123456789")):
				return fmt.Errorf("%s counts fractions of a second; convert it to seconds, and name the parts %s", fields[next].Name, usualParts)
			case found && !c.isSplit() && unit == "dm":
				return fmt.Errorf("%s counts tenths of a minute; convert it to minutes, and name the parts %s", fields[next].Name, usualParts)
			}
		}
	}
	return nil
}

// refuseHalfSplit stops where only one coordinate's minutes were found, and the other is whole numbers too.
func (s Spec) refuseHalfSplit(p *peek, position *Position) error {
	for _, c := range []Coordinate{position.RA, position.Dec} {
		if !c.isSplit() && s.Unit == "" && p.holdsOnly(c.Field, isWhole) && p.rows > 0 {
			return option.Errorf("%s is whole numbers, and no column is named as its minutes; list the parts in %s and %s, with commas, or pass %s if it has none",
				p.fields[c.Field].Name, option.RA.Of(s.Number), option.Dec.Of(s.Number), option.Unit.Of(s.Number))
		}
	}
	return nil
}

const usualParts = "RAh, RAm, RAs, DEd, DEm and DEs"

// refuseUnnamedParts stops where the values look like a split position, though the names do not say so.
func (s Spec) refuseUnnamedParts(p *peek, pair [2]int) error {
	if s.Unit == "deg" || !isLaidOutInParts(p.fields, pair) || isLowerBound(p.fields, p.fields[pair[0]+1].Name) {
		return nil
	}
	for _, first := range pair {
		if !p.holdsOnly(first, isWhole) || !p.holdsOnly(first+1, func(v float64) bool { return isWhole(v) && isSixtieths(v) }) || !p.holdsOnly(first+2, isSixtieths) {
			return nil
		}
	}
	if ras := p.degrees(Coordinate{Field: pair[0], Unit: healpix.Degree}); len(ras) == 0 || mustBeDegrees(ras) {
		return nil
	}
	three := func(first int) string { return strings.Join(schema.Names(p.fields[first:first+3]), ",") }
	return option.Errorf("%s and %s are whole numbers, and the two columns after each look like minutes and seconds; "+
		"if they are, pass %s %s, or else pass %s",
		p.fields[pair[0]].Name, p.fields[pair[1]].Name, option.RA.Of(s.Number).As(three(pair[0])), option.Dec.Of(s.Number).As(three(pair[1])), option.Unit.Of(s.Number).As("deg"))
}

func isWhole(v float64) bool     { return v == math.Trunc(v) }
func isSixtieths(v float64) bool { return v >= 0 && v <= 60 }

// holdsOnly reports whether a column is numbers that pass a test, or nulls.
func (p *peek) holdsOnly(field int, test func(float64) bool) bool {
	if !holdsAngles(&p.fields[field]) {
		return false
	}
	values, err := numbersOf(p, field, nil)
	return err == nil && !slices.ContainsFunc(values, func(v float64) bool { return !math.IsNaN(v) && !test(v) })
}

// split makes a coordinate take in its minutes and seconds.
func (c *Coordinate) split(parts []int) {
	c.Parts, c.Sexagesimal = parts, true
	if c.Assumed {
		c.Unit, c.Assumed = c.FirstPart, false
	}
}

// inferLostSign notes whether a Dec's degrees were stored as numbers, as a workbook's are, with no -0 among them to show that signs were kept.
func (p *peek) inferLostSign(dec *Coordinate) {
	t, ok := p.file.plain.(interface{ StoresNumbers() bool })
	if !ok || !t.StoresNumbers() || !dec.isSplit() || dec.As != schema.Text {
		return
	}
	degrees, _ := numbersOf(wholeBatch{p}, dec.Field, nil)
	dec.Unsigned0 = !slices.ContainsFunc(degrees, func(v float64) bool { return v == 0 && math.Signbit(v) })
}

func (c Coordinate) isSplit() bool { return c.Parts != nil }

// addParts adds to each row's hours or degrees its minutes and seconds. Missing seconds count as zero, but a row needs its minutes.
func (c Coordinate) addParts(from columnSource, values []float64) error {
	negative, err := c.signs(from, values)
	if err != nil {
		return err
	}
	column, first, _ := from.Column(c.Field)
	signed := make([]bool, len(values))
	for row, value := range values {
		if math.Abs(value) > maxRA {
			continue // a placeholder, or else a fault that the scan finds
		} else if !isWhole(value) && !math.IsNaN(value) {
			err = badValue(from, c.Field, row, fmt.Errorf("is %g, which is not a whole number, though minutes follow it", value))
		} else if c.Unit == healpix.Hour && math.Abs(value) > 24 {
			err = badValue(from, c.Field, row, option.Errorf("is %g, which is more than 24 hours; if it is in degrees, pass %s",
				value, option.Unit.Of(c.Catalogue).As("deg")))
		}
		if err != nil {
			return err
		}
		// A column of integers cannot hold -0.
		isInteger := first.Type.IsInteger() || c.Unsigned0 && string(column.Value(row)) == "0"
		signed[row], values[row] = value != 0 || !c.MayBeNegative || c.Sign != nil || !isInteger, math.Abs(value)
	}
	var parts []float64
	for n, field := range c.Parts {
		if parts, err = numbersOf(from, field, parts); err != nil {
			return err
		}
		for row, part := range parts {
			if math.IsNaN(part) && n == 0 {
				values[row] = part
			}
			if math.IsNaN(part+values[row]) || math.Abs(values[row]) > maxRA {
				continue
			} else if !isSixtieths(math.Abs(part)) || part < 0 && !negative[row] && values[row] != 0 {
				if err := badValue(from, field, row, fmt.Errorf("is %g, and minutes and seconds must be from 0 to 60", part)); err != nil {
					return err
				}
			}
			values[row] += math.Abs(part) / math.Pow(60, float64(n+1))
			negative[row], signed[row] = negative[row] || part < 0, signed[row] || part < 0
		}
	}
	for row, value := range values {
		if !signed[row] && value > 0 && value < 1 {
			return valueError(c.Field, row, errors.New("is 0 in a column of integers, which cannot tell +0 from -0; add a column dec_sign before it, or give the position in degrees"))
		} else if negative[row] {
			values[row] = -value
		}
	}
	return nil
}

// signs returns which rows are negative by their first part, or by the column of signs.
func (c Coordinate) signs(from columnSource, firstParts []float64) ([]bool, error) {
	negative := make([]bool, len(firstParts))
	for row, value := range firstParts {
		negative[row] = math.Signbit(value)
	}
	for _, field := range c.Sign {
		column, f, err := from.Column(field)
		if err != nil {
			return nil, err
		}
		for row, text := range textsOf(column, f) {
			minus, ok := parseSign(text)
			if !ok {
				if err := badValue(from, field, row, fmt.Errorf("is %.20q, and a sign must be + or -", text)); err != nil {
					return nil, err
				}
			}
			negative[row] = negative[row] || minus
		}
	}
	return negative, nil
}
