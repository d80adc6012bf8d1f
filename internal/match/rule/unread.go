package rule

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/schema"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Unread bounds where a catalogue's rows can have partners, before any of them is read.
type Unread struct {
	// Dates holds the catalogue's own, if it is the Dated one.
	Dates Span

	rule    *Rule
	reach   healpix.Angle
	fastest Fastest
}

// Fresh returns a builder of the same rule. It is called before any catalogue has been opened with b.
func (b *Builder) Fresh() *Builder {
	fresh, _ := NewBuilder(b.Rule, "", b.options) // they have been checked
	fresh.moving, fresh.Catalogues[0].Statistics = b.moving, slices.Clone(b.Catalogues[0].Statistics)
	return fresh
}

// BoundingColumns returns the columns of a catalogue whose ranges Unread needs.
func (r *Rule) BoundingColumns(catalogue int) []string {
	t := &r.Catalogues[catalogue]
	var quantities []Quantity
	if r.Radius == 0 && t.Errors != nil {
		quantities = append(quantities, t.Errors.sizes()...)
	}
	if r.Radius == 0 && t.Radius != nil {
		quantities = append(quantities, t.Radius.Quantity)
	}
	if t.Motion != nil {
		quantities = append(append(quantities, t.Motion.Parts[:]...), t.Motion.Epoch)
	}
	if t.Dates != nil {
		quantities = append(quantities, *t.Dates)
	}
	return columnsOf(quantities...)
}

func columnsOf(quantities ...Quantity) (names []string) {
	for _, q := range quantities {
		names = append(names, q.Name, q.Otherwise)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// sizes returns the parts that are angles on the sky.
func (e *Errors) sizes() []Quantity { return e.Parts[:min(len(e.Parts), 2)] }

// Unread returns the bound that the ranges of a catalogue's columns give. Its error says why they give none.
func (r *Rule) Unread(catalogue int, ranges map[string]schema.Range) (u Unread, err error) {
	t := &r.Catalogues[catalogue]
	var known bool
	if r.IsChosen {
		return u, option.Errorf("%s chooses the radius from all the rows", option.Radius.As("auto"))
	}
	if u.reach, known = r.greatestReach(catalogue, ranges); !known {
		return u, option.Errorf("nothing bounds how far its rows reach, as %s with an angle would", option.Radius)
	}
	if t.Motion != nil {
		if u.fastest, known = t.Motion.Fastest(ranges); !known {
			return u, errNoBound("how far its stars move", append(t.Motion.Parts[:], t.Motion.Epoch)...)
		}
	}
	if t.Dates != nil {
		if u.Dates, known = t.Dates.years(ranges); !known {
			return u, errNoBound("its dates", *t.Dates)
		}
		u.Dates.Add(r.Epoch)
		u.Dates.Undated = true
	}
	u.rule = r
	return u, nil
}

func errNoBound(what string, from ...Quantity) error {
	return option.Errorf("the least and greatest values of %s do not bound %s", strings.Join(columnsOf(from...), ", "), what)
}

// greatestReach returns a bound on the Reach of a catalogue's rows, apart from their motions.
func (r *Rule) greatestReach(catalogue int, ranges map[string]schema.Range) (reach healpix.Angle, known bool) {
	const rounding = 1 + 1e-6
	switch t := &r.Catalogues[catalogue]; {
	case r.IsByRadius():
		return r.Radius / 2, true
	case !r.HasOwnReach(catalogue):
		return 0, true
	case r.Radius > 0:
		return r.Radius, true
	case t.Errors != nil:
		var arcsec float64 // no axis of an ellipse is longer than its two sizes added in quadrature
		for _, size := range t.Errors.sizes() {
			most, known := size.greatestSize(ranges)
			if !known {
				return 0, false
			}
			arcsec = math.Hypot(arcsec, most)
		}
		return healpix.Angle(max(arcsec, t.Errors.Floor)*cmp.Or(r.Sigma, 1)*rounding) * healpix.Arcsec, true
	case t.Radius != nil:
		return t.Radius.Widest(ranges)
	}
	return 0, false
}

// Around returns a cone that holds the stored position of each partner that the catalogue has for a row of another.
func (u *Unread) Around(rows *Rows, row int) healpix.Cone {
	reach, date := u.rule.Radius/2, u.rule.Epoch
	if u.rule.Varies() {
		reach = healpix.Angle(rows.Reach[row])
	}
	if u.rule.Dated() >= 0 {
		date = rows.Date[row]
	}
	var dates Span
	dates.Add(date)
	return healpix.Cone{Centre: rows.At(row), Radius: reach + u.reach + u.fastest.Drift(dates)}
}

// Apart returns a bound on the distance between the stored positions of a pair, if the catalogue is matched with itself.
func (u *Unread) Apart() healpix.Angle {
	return 2 * (u.reach + u.fastest.Drift(Span{From: u.rule.Epoch, To: u.rule.Epoch}))
}
