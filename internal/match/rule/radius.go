package rule

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// OwnRadius is a radius for each of a catalogue's rows: in degrees or, if it is a Length, in kpc.
type OwnRadius struct {
	Quantity
	Length bool
	Words  string // for the summary
}

var kpcPer = map[string]float64{"pc": 1e-3, "kpc": 1, "mpc": 1e3}

// ParseLength reads a number that ends in pc, kpc or Mpc, and returns it in kpc.
func ParseLength(s string) (kpc float64, isLength bool) {
	for unit, factor := range kpcPer {
		number, has := strings.CutSuffix(strings.ToLower(strings.TrimSpace(s)), unit)
		if n, err := strconv.ParseFloat(strings.TrimSpace(number), 64); has && err == nil {
			return n * factor, true
		}
	}
	return 0, false
}

// LengthText writes a length as ParseLength reads it.
func LengthText(kpc float64) string {
	if kpc >= 1000 {
		return fmt.Sprintf("%.10gMpc", kpc/1000)
	}
	return fmt.Sprintf("%.10gkpc", kpc)
}

func (r *resolver) radius(o Options) (*OwnRadius, error) {
	by := option.Radius.Of(r.number)
	own, err := r.radiusOf(o.Radius, by)
	switch {
	case err != nil:
		return nil, err
	case !(own.Constant >= 0):
		return nil, option.Errorf("%s is negative", by)
	case own.Length && o.Redshift == "":
		return nil, option.Errorf("%s is a length, which needs %s", by, option.Redshift.Of(r.number))
	}
	return own, nil
}

func (r *resolver) radiusOf(given string, by option.Mention) (*OwnRadius, error) {
	if angle, err := healpix.ParseAngle(given); err == nil && r.has(given) == "" {
		return &OwnRadius{Quantity: Quantity{Constant: angle.Degrees()}, Words: angle.String()}, nil
	}
	if kpc, isLength := ParseLength(given); isLength && r.has(given) == "" {
		return &OwnRadius{Quantity{Constant: kpc}, true, LengthText(kpc)}, nil
	}
	names, unit := r.splitColumns(given)
	if len(names) != 1 {
		return nil, option.Errorf("%s takes one column or expression, and its unit, as in D25/2:arcmin", by)
	}
	q, f, err := r.column(names[0], by)
	if err != nil {
		return nil, err
	}
	if factor := kpcPer[strings.ToLower(cmp.Or(unit, f.Unit))]; factor > 0 {
		q.Scale = factor
		return &OwnRadius{q, true, f.Name + " in " + cmp.Or(unit, f.Unit)}, nil
	}
	r.example = by.As(names[0] + ":arcmin")
	q, unit, err = r.angleColumn(names[0], by, unit, "", healpix.Degree)
	return &OwnRadius{Quantity: q, Words: f.Name + " in " + unit}, err
}

// Widest returns a bound on the radii from the ranges of an index's columns, if they give one that is of use.
func (o *OwnRadius) Widest(ranges map[string]schema.Range) (widest healpix.Angle, known bool) {
	const rounding = 1 + 1e-6 // of a float32, and of an int64 in a range
	most, known := o.greatestSize(ranges)
	return healpix.Angle(most * rounding), known && !o.Length && most <= 1
}

// readScales follows the redshifts. A row that has none cannot match if the rule has a length that depends on it.
func (m *Measurer) readScales(s *source.Scanner, terms *Terms) (err error) {
	if m.distances == nil {
		m.distances = m.rule.Cosmology.tabulate()
	}
	if m.Scale, err = m.read(s, terms.Redshift, m.Scale); err != nil {
		return err
	}
	isNeeded := m.rule.RadiusKpc > 0 || terms.Radius != nil && terms.Radius.Length
	for row, z := range m.Scale {
		m.Scale[row] = m.distances.kpcPerDegree(z)
		if math.IsNaN(m.Scale[row]) && !m.At(row).IsNaN() {
			m.Lacking[NoRedshift]++
			if isNeeded {
				m.RA[row] = math.NaN()
			}
		}
	}
	if m.rule.RadiusKpc == 0 || m.rule.HasErrors() || m.rule.HasRadii() {
		return nil
	}
	// A length over the mean of two scales is at most the mean of what each would make of it.
	kpc := m.rule.RadiusKpc * (1 + 1e-9)
	if m.rule.count(func(t *Terms) bool { return t.Redshift == nil }) == 0 {
		kpc /= 2
	}
	for row, scale := range m.Scale {
		if !math.IsNaN(scale) {
			m.Reach[row] = min(kpc/scale, m.rule.widest().Degrees())
		}
	}
	return nil
}

func (m *Measurer) readRadii(s *source.Scanner, own *OwnRadius) (err error) {
	if m.Radius, err = m.read(s, &own.Quantity, m.Radius); err != nil {
		return err
	}
	for row, radius := range m.Radius {
		if own.Length {
			radius /= m.Scale[row]
		}
		switch {
		case m.At(row).IsNaN():
		case radius >= 0:
			m.Radius[row], m.Reach[row] = radius, min(radius*(1+1e-9), m.rule.widest().Degrees())
		default:
			m.Lacking[NoRadius]++
			m.RA[row] = math.NaN()
		}
	}
	return nil
}

// radius returns a row's own, or 0 if its catalogue has none.
func (r *Rows) radius(row int32) healpix.Angle {
	if r.Radius == nil {
		return 0
	}
	return healpix.Angle(r.Radius[row])
}

// KpcPerDegree returns the scale of a pair: that of the row which has a redshift, or the mean of both. It may be NaN.
func KpcPerDegree(a *Rows, i int32, b *Rows, j int32) float64 {
	switch {
	case a.Scale == nil:
		return b.Scale[j]
	case b.Scale == nil:
		return a.Scale[i]
	}
	return (a.Scale[i] + b.Scale[j]) / 2
}
