package rule

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/table"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Quantity is a number for each row: a column or an expression times a scale, or else a constant.
type Quantity struct {
	Name     string   // of the column, or the expression, or empty
	Formula  *Formula // if it is an expression
	Field    int      // in the catalogue's Fields
	Scale    float64
	Constant float64
	IsEpoch  bool
	// Otherwise names a column of epochs for the rows that this one gives none.
	Otherwise string
	Angle     AngleUnits
}

// AngleUnits is the units of a column of angles, whose files need not all give one.
type AngleUnits struct {
	Scaled   string         // that Scale is for
	Stated   string         // by the first file
	Unstated string         // that of a file which gives none, if it is known
	Option   option.Mention // that names the column
}

// factor returns what turns the values of a file that gives some unit into those that Scale is for.
func (u *AngleUnits) factor(name, own string) (float64, error) {
	if u.Scaled == "" || own == u.Stated {
		return 1, nil
	}
	from, err := angleOf(name, cmp.Or(own, u.Unstated), u.Option)
	to, _ := textvalue.AngleUnit(u.Scaled)
	return float64(from / to), err
}

// read returns the values for the scanner's batch, with NaN for a missing one.
func (compiled formulas) read(s *source.Scanner, q *Quantity, dst []float64) ([]float64, error) {
	return compiled.readRanks(s, q, dst, nil)
}

// readRanks is read for values that are only compared, if rests is given: it gets what a float64 loses of a 64-bit integer.
func (compiled formulas) readRanks(s *source.Scanner, q *Quantity, dst, rests []float64) (_ []float64, err error) {
	dst = slices.Grow(dst[:0], s.Points.Len())[:s.Points.Len()]
	clear(rests)
	factor := 1.0
	switch {
	case q.Name == "":
		for row := range dst {
			dst[row] = q.Constant
		}
		return dst, nil
	case q.Formula != nil:
		err = compiled.evaluate(s, q, dst, rests)
	default:
		factor, err = q.readColumn(s, dst, rests)
	}
	if err != nil {
		return nil, err
	}
	if q.IsEpoch {
		return q.toYears(s, dst)
	}
	for row, value := range dst {
		if factor != 1 {
			value = textvalue.Convert(value, factor)
		}
		dst[row] = value*q.Scale + (value - value) // an infinity is missing too
	}
	return dst, nil
}

// readColumn also returns the factor for the unit of the batch's file.
func (q *Quantity) readColumn(s *source.Scanner, dst, rests []float64) (factor float64, err error) {
	column, f, err := s.Column(q.Field)
	if err != nil {
		return 0, err
	}
	// Dates and decimals rank as the integers that hold them do.
	if (f.Logical.Kind == "" || rests != nil) && (f.Type.IsInteger() || f.Type.IsFloat()) {
		column.AppendFloats(dst[:0], f.Type)
		if rests != nil {
			textvalue.AppendRests(rests[:0], column, f.Type)
		}
	} else if err := q.parse(dst, rests, column, f, s.Rows); err != nil {
		return 0, s.Explain(err, q.Field)
	}
	if factor, err = q.Angle.factor(q.Name, s.UnitOf(q.Field)); err != nil {
		return 0, s.Explain(err, q.Field)
	}
	return factor, nil
}

func (q *Quantity) toYears(s *source.Scanner, dates []float64) ([]float64, error) {
	for row, date := range dates {
		dates[row] = textvalue.YearOf(date)
	}
	if q.Otherwise == "" || !slices.ContainsFunc(dates, math.IsNaN) {
		return dates, nil
	}
	field, found := s.FieldNamed(q.Otherwise)
	if !found {
		return dates, nil // only a hint reads the one column without the other
	}
	others, err := formulas{}.read(s, &Quantity{Name: q.Otherwise, Field: field, IsEpoch: true}, nil)
	for row, other := range others {
		if math.IsNaN(dates[row]) {
			dates[row] = other
		}
	}
	return dates, err
}

func (q *Quantity) parse(dst, rests []float64, column *schema.Column, f *schema.Field, rows []int32) error {
	format := textvalue.FormatterFor(f)
	var text []byte
	for row := range dst {
		dst[row] = math.NaN()
	}
	for _, row := range rows {
		if column.IsNull(int(row)) {
			continue
		}
		text = format(text[:0], column.Value(int(row)))
		value, ok := textvalue.ParseFloat(text)
		if rests != nil {
			rests[row] = textvalue.RestOf(text, value)
		}
		if !ok && (q.IsEpoch || rests != nil) {
			value, ok = textvalue.ParseDate(string(text))
		}
		switch {
		case ok:
			dst[row] = value
		case textvalue.IsNull(text):
		case q.IsEpoch:
			return &table.ValueError{Row: int(row), Err: fmt.Errorf("is %.40q, which is not %s", text, epochForms)}
		default:
			return &table.ValueError{Row: int(row), Err: textvalue.Mismatch(schema.Float64, text)}
		}
	}
	return nil
}

// resolver turns the words of one catalogue's options into quantities.
type resolver struct {
	fields  []schema.Field
	ra      *schema.Field
	include func(column int) int
	number  int
	example option.Mention // of the option that is being read, with a unit
}

// column returns the column of a name or, if there is none, the name as an expression.
func (r *resolver) column(name string, by option.Mention) (Quantity, *schema.Field, error) {
	at, err := source.Find(r.fields, name, by)
	if err != nil {
		return r.formula(name, by, err)
	}
	f := &r.fields[at]
	if f.IsNested() {
		return Quantity{}, nil, option.Errorf("column %s, which %s names, is %s and not one number", f.Name, by, f.TypeName())
	}
	return Quantity{Name: f.Name, Field: r.include(at), Scale: 1}, f, nil
}

// has returns the name of the first of these columns that the table has, or "".
func (r *resolver) has(names ...string) string {
	for _, name := range names {
		if at, err := source.Find(r.fields, name, option.Mention{}); err == nil {
			return r.fields[at].Name
		}
	}
	return ""
}

// splitColumns reads COL[,COL...][:UNIT], where each may be an expression.
func (r *resolver) splitColumns(value string) (names []string, unit string) {
	names = SplitList(value)
	last := &names[len(names)-1]
	if at := strings.LastIndex(*last, ":"); at >= 0 && r.has(*last) == "" && !strings.ContainsAny((*last)[at:], ")]") {
		*last, unit = (*last)[:at], (*last)[at+1:]
	}
	return names, strings.TrimSpace(unit)
}

// angleOf returns the angle that a column's unit stands for.
func angleOf(name, unit string, by option.Mention) (healpix.Angle, error) {
	switch angle, _ := textvalue.AngleUnit(unit); {
	case unit == "":
		return 0, option.Errorf("it gives no unit for %s, though the first file does; give it one, or end %s with the unit of all the files", name, by)
	case angle == 0 || angle == healpix.Hour:
		return 0, option.Errorf("the unit of %s is %q, which is not known; end %s with :mas, :arcsec, :arcmin, :deg or :rad", name, unit, by)
	default:
		return angle, nil
	}
}

// angleColumn returns a column of angles, or of angles a year, in the unit of into.
// Its own unit is the one given, else the file's, else the usual one, if there is such a thing.
func (r *resolver) angleColumn(name string, by option.Mention, given, usual string, into healpix.Angle) (q Quantity, unit string, err error) {
	q, f, err := r.column(name, by)
	if err != nil {
		return q, "", err
	}
	unit = cmp.Or(given, f.Unit, usual)
	if unit == "" && q.Formula != nil {
		return q, "", option.Errorf("an expression has no unit of its own; end %s with one, as in %s", by, r.example)
	} else if unit == "" {
		return q, "", option.Errorf("it gives no unit for %s, and files differ by a factor of 1,000; end %s with one, as in %s", f.Name, by, r.example)
	}
	angle, err := angleOf(f.Name, unit, by)
	q.Scale, q.Angle = float64(angle/into), AngleUnits{Scaled: unit, Stated: f.Unit, Unstated: cmp.Or(given, usual), Option: by}
	return q, unit, err
}
