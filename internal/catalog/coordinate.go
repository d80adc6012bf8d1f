package catalog

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/cell"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/schema"
)

// Coordinate is a position column, and how to read it.
type Coordinate struct {
	Field int
	As    schema.Type // what it is read as
	// Unit is that of a plain number, and FirstPart that of the first part of a sexagesimal one.
	Unit, FirstPart healpix.Angle
	Assumed         bool // neither the file nor the user gave the unit
	Sexagesimal     bool // the first rows are
	Galactic        bool
	Catalogue       int // as in the flags that messages name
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
		if name, unit = plainName(f.Name); name == "rarad" || name == "derad" || name == "decrad" {
			return "rad"
		}
	}
	switch {
	case strings.Contains(unit, "deg") && !strings.ContainsAny(unit, "/*-2"):
		return "deg" // as in "Angle[deg]" and "decimal degrees"
	case len(unit) > 2 && strings.Contains(unit, "m") && strings.Trim(unit[1:], "hdms:_. ") == "" && (unit[0] == 'h' || unit[0] == 'd'):
		return unit[:1] + "ms" // as in "h:m:s" and "dd mm ss.s"
	}
	return unit
}

func holdsAngles(f *schema.Field) bool {
	return !f.IsNested() && (f.Logical.Kind == "" || f.Logical.Kind == schema.Decimal) && f.Type != schema.Bool &&
		(f.Type != schema.Bytes || f.Logical.Kind == schema.Decimal)
}

func couldBeCoordinate(f *schema.Field) bool {
	unit := unitOf(f)
	return (unit == "" || units[unit] != 0) && holdsAngles(f)
}

func (s Spec) newCoordinate(fields []schema.Field, column, axis int, galactic bool) (Coordinate, error) {
	f := &fields[column]
	unit := unitOf(f)
	c := Coordinate{Field: column, As: f.Type, FirstPart: healpix.Degree, Galactic: galactic, Catalogue: s.Number}
	// Files often say deg of a sexagesimal RA that is in hours, so only a flag or d:m:s overrules that.
	if axis == 0 && !galactic && s.Unit != "deg" && unit != "dms" {
		c.FirstPart = healpix.Hour
	}
	if s.Unit == "hour" && axis == 1 {
		unit = "deg"
	} else if s.Unit != "" {
		unit = s.Unit
	} else if unit == "" {
		unit, c.Assumed = "deg", true
	}
	switch c.Unit = units[unit]; {
	case !holdsAngles(f):
		return c, fmt.Errorf("column %s is %s, so it cannot be a position", f.Name, f.TypeName())
	case c.Unit == 0:
		return c, fmt.Errorf("column %s is in %q, and a position must be in degrees, radians or hours; if it is, pass --unit%d", f.Name, cmp.Or(f.Unit, unit), s.Number)
	}
	return c, nil
}

func (c Coordinate) holdsText() bool { return c.As == schema.Text || c.As == schema.String }

func (c Coordinate) unitName() string {
	if c.Sexagesimal {
		return "sexagesimal"
	}
	return map[healpix.Angle]string{healpix.Degree: "degrees", healpix.Radian: "radians", healpix.Hour: "hours"}[c.Unit]
}

// inDegrees reports whether the column, as it is read, is the coordinate itself.
func (c Coordinate) inDegrees() bool {
	return c.As == schema.Float64 && c.Unit == healpix.Degree && !c.Galactic
}

// degrees converts a column of f, with NaN for a missing value. It uses the memory of raw or of *buffer.
func (c Coordinate) degrees(f *schema.Field, raw *schema.Column, buffer *[]float64) ([]float64, error) {
	if c.inDegrees() {
		values := schema.Values[float64](raw)
		for row, null := range raw.Nulls {
			if null {
				values[row] = math.NaN()
			}
		}
		return values, nil
	}
	if (c.As.IsFloat() || c.As.IsInteger()) && f.Logical.Kind == "" {
		*buffer = raw.AppendFloats((*buffer)[:0], c.As)
	} else if err := c.parse(f, raw, buffer); err != nil {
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

// parse reads text, and decimals by way of their text, as numbers in c.Unit.
func (c Coordinate) parse(f *schema.Field, raw *schema.Column, buffer *[]float64) error {
	*buffer = slices.Grow((*buffer)[:0], raw.Len())[:raw.Len()]
	format := cell.FormatterFor(f)
	var text []byte
	for row := range *buffer {
		if text = text[:0]; !raw.IsNull(row) {
			text = format(text, raw.Value(row))
		}
		value, ok := cell.ParseFloat(text)
		if !ok {
			var err error
			if value, err = c.parseRare(bytes.TrimSpace(text)); err != nil {
				return &table.CellError{Row: row, Err: err}
			}
		}
		(*buffer)[row] = value
	}
	return nil
}

func (c Coordinate) parseRare(text []byte) (float64, error) {
	angle, ok := cell.ParseSexagesimal(text)
	if !ok {
		if value, ok := cell.ParseFloat(text); ok {
			return value, nil
		} else if cell.IsNull(text) {
			return math.NaN(), nil
		}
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
		return 0, fmt.Errorf("is %.40q, which is more than 24 hours; if it is in degrees, pass --unit%d deg", text, c.Catalogue)
	}
	return angle.Value * float64(unit/c.Unit), nil
}
