package source

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/source/frames"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Coordinate is a position column, and how to read it.
type Coordinate struct {
	Field int
	As    schema.Type // what it is read as
	// Unit is that of a plain number, and FirstPart that of the first part of a sexagesimal one.
	Unit, FirstPart healpix.Angle
	Assumed         bool // nothing gave the unit
	Sexagesimal     bool // the first rows are
	Longitudes      bool // it is in a frame that has no RA
	Converted       bool // it is not in ICRS, in some rows at least
	Shared          bool // its column has the other coordinate too
	// Packed says that a plain number is hhmmss or ddmmss, and Padded that it must have all six digits.
	Packed, Padded bool
	MayBeNegative  bool
	// Unsigned0 says that the text 0 was stored as a number, and so may have been -0.
	Unsigned0 bool
	// Parts are the columns of minutes and seconds, if the coordinate is split, and Sign is any column of its sign.
	Parts, Sign []int
	Catalogue   int // as in the options that messages name
}

var units = map[string]healpix.Angle{
	"deg": healpix.Degree, "degs": healpix.Degree, "degree": healpix.Degree, "degrees": healpix.Degree, "°": healpix.Degree, "dms": healpix.Degree,
	"rad": healpix.Radian, "radian": healpix.Radian, "radians": healpix.Radian,
	"h": healpix.Hour, "hr": healpix.Hour, "hrs": healpix.Hour, "hour": healpix.Hour, "hours": healpix.Hour, "hourangle": healpix.Hour, "hms": healpix.Hour,
}

// unitOf returns a key of units, or "" if the column gives no unit, or else a unit that no position has.
func unitOf(f *schema.Field) string {
	unit := strings.ToLower(strings.Trim(f.Unit, ` "'-`))
	if unit == "" {
		var name string
		name, unit = plainName(f.Name)
		switch {
		case unit == "d" || unit == "dd" || unit == "" && strings.HasSuffix(strings.TrimRight(name, "_12"), "deg"):
			return "deg"
		case unit == "hh":
			return "h"
		}
	}
	switch {
	case strings.Contains(unit, "deg") && !strings.ContainsAny(unit, "/*-2"):
		return "deg" // as in "Angle[deg]" and "decimal degrees"
	case isSexagesimalUnit(unit):
		return unit[:1] + "ms"
	}
	return unit
}

// isSexagesimalUnit knows such as "h:m:s" and "dd mm ss.s".
func isSexagesimalUnit(unit string) bool {
	return len(unit) > 2 && strings.Contains(unit, "m") && strings.Trim(unit[1:], "hdms:_. ") == "" && (unit[0] == 'h' || unit[0] == 'd')
}

// isBand reports whether the endings of a pair's names are a label, as in ra_H and dec_H, since no Dec is in hours.
func isBand(raEnding, decEnding string) bool {
	return raEnding == decEnding && (raEnding == "h" || raEnding == "hr" || raEnding == "hh")
}

// unitsOf is unitOf for a pair.
func unitsOf(ra, dec *schema.Field) [2]string {
	given := [2]string{unitOf(ra), unitOf(dec)}
	_, raEnding := plainName(ra.Name)
	_, decEnding := plainName(dec.Name)
	for axis, f := range []*schema.Field{ra, dec} {
		if f.Unit == "" && isBand(raEnding, decEnding) {
			given[axis] = ""
		}
	}
	return given
}

func holdsAngles(f *schema.Field) bool {
	return !f.IsNested() && (f.Logical.Kind == "" || f.Logical.Kind == schema.Decimal) && f.Type != schema.Bool &&
		(f.Type != schema.Bytes || f.Logical.Kind == schema.Decimal)
}

func couldBeCoordinate(f *schema.Field) bool {
	unit := unitOf(f)
	return (unit == "" || units[unit] != 0) && holdsAngles(f)
}

func (s Spec) newCoordinate(f *schema.Field, unit string, axis int, frame frames.Frame) (Coordinate, error) {
	c := Coordinate{As: f.Type, FirstPart: healpix.Degree, Longitudes: frame.HasLongitudes(), Converted: frame != frames.ICRS, MayBeNegative: axis == 1, Catalogue: s.Number}
	// Files often say deg of a sexagesimal RA that is in hours, so only an option or d:m:s overrules that.
	if axis == 0 && !c.Longitudes && s.Unit != "deg" && unit != "dms" {
		c.FirstPart = healpix.Hour
	}
	if s.Unit == packedUnit {
		unit, c.Packed, c.Sexagesimal = "deg", true, true
	} else if s.Unit == "hour" && axis == 1 {
		unit = "deg"
	} else if s.Unit != "" {
		unit = s.Unit
	} else if unit == "" {
		unit, c.Assumed = "deg", true
	}
	c.Unit = units[unit]
	switch {
	case !holdsAngles(f):
		return c, fmt.Errorf("column %s is %s, so it cannot be a position", f.Name, f.TypeName())
	case c.Unit == 0:
		return c, option.Errorf("column %s is in %q, and a position must be in degrees, radians or hours; if it is, pass %s",
			f.Name, cmp.Or(f.Unit, unit), option.Unit.Of(s.Number))
	}
	return c, nil
}

// inDegrees reports whether the column, as it is read, is the coordinate itself.
func (c Coordinate) inDegrees() bool {
	return c.As == schema.Float64 && c.Unit == healpix.Degree && !c.Converted && !c.isSplit() && !c.Packed
}

// degrees returns the coordinate of each row, with NaN for a missing value. It uses the memory of its column or of *buffer.
func (c Coordinate) degrees(from columnSource, buffer *[]float64) ([]float64, error) {
	raw, _, err := from.Column(c.Field)
	if err != nil {
		return nil, err
	}
	if c.inDegrees() {
		values := schema.Values[float64](raw)
		for row, null := range raw.Nulls {
			if null {
				values[row] = math.NaN()
			}
		}
		return values, nil
	}
	*buffer, err = readNumbers(from, c.Field, *buffer, !c.Shared && !c.Padded, c.parse)
	if err == nil && c.isSplit() {
		err = c.addParts(from, *buffer)
	} else if err == nil && c.Packed && !c.Padded && !c.Shared {
		err = c.unpackAll(from, *buffer)
	}
	if err != nil {
		return nil, err
	}
	if c.Unit != healpix.Degree {
		for i, value := range *buffer {
			(*buffer)[i] = value * c.Unit.Degrees()
			// A right angle in radians may be rounded up, most of all in a float32.
			if over := math.Abs((*buffer)[i]) - 90; over > 0 && over < 3e-6 && math.Abs(value) <= float64(float32(math.Pi/2)) {
				(*buffer)[i] = math.Copysign(90, value)
			}
		}
	}
	return *buffer, nil
}

// parse returns a number in c.Unit.
func (c Coordinate) parse(text []byte) (_ float64, err error) {
	if c.Shared {
		if text, err = c.half(text); err != nil || textvalue.IsNull(text) {
			return math.NaN(), err
		}
	}
	switch value, isNumber := textvalue.ParseFloat(text); {
	case !isNumber && c.Packed && !c.Padded && !c.Shared:
		return 0, textvalue.Mismatch(schema.Float64, text)
	case !isNumber:
		return c.parseSexagesimal(text)
	case c.Padded && !textvalue.IsPacked(text) && !isPlaceholder(value):
		return 0, option.Errorf("is %.40q, and the first rows are hhmmss and ddmmss; if it has only lost its leading zeros, pass %s",
			string(text), option.Unit.Of(c.Catalogue).As(packedUnit))
	case c.Packed || textvalue.IsPacked(text):
		return c.unpack(value)
	default:
		return value, nil
	}
}

// packedUnit is the Input.Unit of positions such as 123045.6 and -013045.
const packedUnit = "hhmmss"

// unpack returns a number in c.Unit. A placeholder stays as it is.
func (c Coordinate) unpack(packed float64) (float64, error) {
	value, ok := textvalue.Unpack(packed)
	switch {
	case math.IsNaN(packed) || !ok && isPlaceholder(packed):
		return packed, nil
	case !ok || c.FirstPart == healpix.Hour && math.Abs(value) > 24:
		return 0, fmt.Errorf("is %.10g, which cannot be hhmmss or ddmmss", packed)
	}
	return value * float64(c.FirstPart/c.Unit), nil
}

func (c Coordinate) unpackAll(from columnSource, values []float64) (err error) {
	for row, packed := range values {
		if values[row], err = c.unpack(packed); err == nil {
			continue
		} else if err := badValue(from, c.Field, row, err); err != nil {
			return err
		}
	}
	return nil
}

// parseSexagesimal returns a number in c.Unit.
func (c Coordinate) parseSexagesimal(text []byte) (float64, error) {
	angle, ok := textvalue.ParseSexagesimal(text)
	if !ok {
		return 0, fmt.Errorf("is %.40q, which is neither a number nor an angle such as 12:30:45.6", text)
	}
	unit := c.FirstPart
	switch angle.Mark {
	case 'h':
		unit = healpix.Hour
	case 'd':
		unit = healpix.Degree
	}
	if unit == healpix.Hour && math.Abs(angle.Value) > 24 {
		return 0, option.Errorf("is %.40q, which is more than 24 hours; if it is in degrees, pass %s", string(text), option.Unit.Of(c.Catalogue).As("deg"))
	}
	return angle.Value * float64(unit/c.Unit), nil
}
