package catalog

import (
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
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
	Unit  healpix.Angle
}

var (
	units = map[string]healpix.Angle{
		"": healpix.Degree, "deg": healpix.Degree, "degree": healpix.Degree, "degrees": healpix.Degree,
		"rad": healpix.Radian, "radian": healpix.Radian, "radians": healpix.Radian,
		"h": healpix.Hour, "hr": healpix.Hour, "hour": healpix.Hour, "hours": healpix.Hour, "hourangle": healpix.Hour,
	}
	unitInName = regexp.MustCompile(`(?:^ra|^dec?|[^a-z])(rad|radians?|h|hr|hours?)[)\]]?$`)
)

func unitOf(f *schema.Field) (healpix.Angle, bool) {
	name := strings.ToLower(strings.TrimSpace(f.Unit))
	if m := unitInName.FindStringSubmatch(strings.ToLower(f.Name)); m != nil && name == "" {
		name = m[1]
	}
	if strings.Contains(name, "deg") && !strings.ContainsAny(name, "/*-2") {
		name = "deg" // as in "Angle[deg]" and "decimal degrees"
	}
	unit, ok := units[name]
	return unit, ok
}

func holdsAngles(f *schema.Field) bool {
	return !f.IsNested() && (f.Logical.Kind == "" || f.Logical.Kind == schema.Decimal) && f.Type != schema.Bool &&
		(f.Type != schema.Bytes || f.Logical.Kind == schema.Decimal)
}

func couldBeCoordinate(f *schema.Field) bool {
	_, ok := unitOf(f)
	return ok && holdsAngles(f)
}

func newCoordinate(fields []schema.Field, column int) (Coordinate, error) {
	f := &fields[column]
	unit, ok := unitOf(f)
	switch {
	case !holdsAngles(f):
		return Coordinate{}, fmt.Errorf("column %s is %s, so it cannot be a position", f.Name, f.TypeName())
	case !ok:
		return Coordinate{}, fmt.Errorf("column %s is in %q; a position must be in degrees, radians or hours", f.Name, f.Unit)
	}
	return Coordinate{column, f.Type, unit}, nil
}

// settleText reads Text positions straight into numbers if they start as numbers, so that each is parsed once.
func (p *Position) settleText(f *openFile) error {
	if p.RA.As != schema.Text && p.Dec.As != schema.Text {
		return nil
	}
	r, err := f.Read(f.Parts(math.MaxInt32)[0], []int{p.RA.Field, p.Dec.Field})
	if err != nil {
		return err
	}
	defer r.Close()
	if _, err := r.Next(); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	for n, c := range []*Coordinate{&p.RA, &p.Dec} {
		if c.As == schema.Text && r.Append(&schema.Column{Width: 8}, n, schema.Float64, nil) == nil {
			c.As = schema.Float64
		}
	}
	return nil
}

// inDegrees reports whether the column, as it is read, is the coordinate itself.
func (c Coordinate) inDegrees() bool { return c.As == schema.Float64 && c.Unit == healpix.Degree }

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
	} else if err := parseDegrees(f, raw, buffer); err != nil {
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

func parseDegrees(f *schema.Field, raw *schema.Column, buffer *[]float64) error {
	*buffer = slices.Grow((*buffer)[:0], raw.Len())[:raw.Len()]
	format := cell.FormatterFor(f)
	var text []byte
	for row := range *buffer {
		if text = text[:0]; !raw.IsNull(row) {
			text = format(text, raw.Value(row))
		}
		value, ok := cell.ParseFloat(text)
		if !ok && !cell.IsNull(text) {
			return &table.CellError{Row: row, Err: cell.Mismatch(schema.Float64, text)}
		} else if !ok {
			value = math.NaN()
		}
		(*buffer)[row] = value
	}
	return nil
}
