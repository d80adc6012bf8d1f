// Package rule says how far each row reaches, and scores a candidate pair: by
// distance alone, by the rows' errors, radii or redshifts, by expressions, or at the date when one was observed.
package rule

import (
	"cmp"
	"math"
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/match/kernel"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/schema"
)

// Rule decides which rows are a pair.
type Rule struct {
	// Radius is the greatest separation. Unless the rule IsByRadius it is only a cap, and 0 is none.
	Radius healpix.Angle
	// IsChosen says that the Radius was chosen from the data.
	IsChosen bool
	// RadiusKpc, unless it is 0, is the greatest projected distance in the Cosmology.
	RadiusKpc float64
	Cosmology Cosmology
	// Where is a condition that a pair must meet, and Score what ranks the pairs. Either may be empty.
	Where, Score string
	// Sigma, if it is not 0, makes errors Gaussian, and is the greatest Mahalanobis distance.
	Sigma float64
	// Shift, in a trial, moves the first catalogue away from its counterparts.
	Shift healpix.Angle
	// OnlyWeighs says that errors decide no pair, and only weigh the rows in a mean position.
	OnlyWeighs bool
	// Epoch is the Julian year that positions are moved to, or 0.
	Epoch float64
	// Catalogues has the terms of each catalogue, in their order.
	Catalogues []Terms
}

// Terms is what the rule needs from one catalogue.
type Terms struct {
	Errors *Errors
	Motion *Motion
	// Dates is set where each row has the date at which the other catalogue is compared with it.
	Dates *Quantity
	// Rank is a column to carry along, by which a group picks its best row.
	Rank     *Quantity
	Radius   *OwnRadius
	Redshift *Quantity
	// Where and Score are the rule's, for the pairs of the first catalogue with this one.
	Where, Score *Pairwise
	Statistics   []Statistic
	// Priors has where the values of each travel.
	Priors      []Place
	Extras      []Extra
	ExtraFields []schema.Field
}

func (r *Rule) count(has func(*Terms) bool) (catalogues int) {
	for i := range r.Catalogues {
		if has(&r.Catalogues[i]) {
			catalogues++
		}
	}
	return catalogues
}

// HasErrors reports whether pairs are scored by their errors.
func (r *Rule) HasErrors() bool {
	return !r.OnlyWeighs && r.count(func(t *Terms) bool { return t.Errors != nil }) > 0
}

// HasRadii reports whether some rows have radii of their own.
func (r *Rule) HasRadii() bool { return r.count(func(t *Terms) bool { return t.Radius != nil }) > 0 }

// HasScale reports whether the pairs with a catalogue have a separation in kpc.
func (r *Rule) HasScale(other int) bool {
	return r.Catalogues[0].Redshift != nil || r.Catalogues[other].Redshift != nil
}

// IsByRadius reports whether the Radius is every pair's limit, and not only a cap.
func (r *Rule) IsByRadius() bool { return !r.HasErrors() && !r.HasRadii() && r.RadiusKpc == 0 }

// HasOwnReach reports whether how far a catalogue's rows reach depends on their values, apart from their motions.
func (r *Rule) HasOwnReach(catalogue int) bool {
	t := &r.Catalogues[catalogue]
	return t.Errors != nil || t.Radius != nil || t.Redshift != nil && r.RadiusKpc > 0
}

// widest returns the cap on a separation.
func (r *Rule) widest() healpix.Angle { return cmp.Or(r.Radius, 180) }

// Dated returns the catalogue that has Dates, or -1.
func (r *Rule) Dated() int {
	for i, terms := range r.Catalogues {
		if terms.Dates != nil {
			return i
		}
	}
	return -1
}

// Varies reports whether rows have reaches of their own. Otherwise the radius decides.
func (r *Rule) Varies() bool { return !r.IsByRadius() || r.Dated() >= 0 }

// Rows is a view of what the rule knows of some rows. Its Points are where the
// rows are placed: for a row that moves, not where it was observed.
type Rows struct {
	kernel.Rows
	// Error is a circle's radius, or an ellipse's covariances east-east, north-north and east-north, in arcseconds.
	Error [3][]float64
	// Date is the row's own, in Julian years.
	Date []float64
	// Velocity, in units of the star's distance a year, is set where pairs have dates of their own.
	Velocity [3][]float64
	// Rank is a value and its rest, as textvalue.SplitInt has them.
	Rank     [2][]float64
	Observed healpix.Points
	// Radius is the row's own, in degrees. Scale is the kpc that a degree spans at its redshift.
	Radius, Scale []float64
	// Extra has the catalogue's ExtraFields.
	Extra     schema.Batch
	Catalogue int
}

func (r *Rows) columns() []*[]float64 {
	return []*[]float64{
		&r.RA, &r.Dec, &r.Reach, &r.Error[0], &r.Error[1], &r.Error[2], &r.Date, &r.Radius, &r.Scale,
		&r.Velocity[0], &r.Velocity[1], &r.Velocity[2], &r.Observed.RA, &r.Observed.Dec,
	}
}

// Append adds what the rule needs to test some rows of from. They lose their Numbers, Rank and Extra.
func (r *Rows) Append(from *Rows, rows []int32) {
	src := from.columns()
	if from.Velocity[0] == nil {
		src = src[:len(src)-2] // only rows that move for each pair need their observed place
	}
	for i, dst := range r.columns()[:len(src)] {
		if values := *src[i]; len(values) > 0 {
			n := len(*dst)
			if n+len(rows) > cap(*dst) {
				*dst = slices.Grow(*dst, max(len(rows), n))
			}
			*dst = (*dst)[:n+len(rows)]
			for i, added := 0, (*dst)[n:]; i < len(added); i++ {
				added[i] = values[rows[i]]
			}
		}
	}
}

// Keep leaves only the given rows, which ascend, of those that Append added.
func (r *Rows) Keep(rows []int32) {
	all := *r
	for _, column := range r.columns() {
		*column = (*column)[:0]
	}
	r.Append(&all, rows)
}

// traits returns where rows keeps the columns that travel last, after a catalogue's own and its extras.
func (r *Rule) traits(catalogue int, rows *Rows) (traits []*[]float64) {
	terms := &r.Catalogues[catalogue]
	add := func(wanted bool, more ...*[]float64) {
		if wanted {
			traits = append(traits, more...)
		}
	}
	eachPair := terms.Motion != nil && r.Dated() >= 0
	add(terms.Motion != nil, &rows.RA, &rows.Dec)
	add(r.Varies(), &rows.Reach)
	add(terms.Errors != nil, &rows.Error[0])
	add(terms.Errors.isEllipse(), &rows.Error[1], &rows.Error[2])
	add(terms.Dates != nil || eachPair, &rows.Date)
	add(eachPair, &rows.Velocity[0], &rows.Velocity[1], &rows.Velocity[2])
	add(terms.Radius != nil, &rows.Radius)
	add(terms.Redshift != nil, &rows.Scale)
	add(terms.Rank != nil, &rows.Rank[0], &rows.Rank[1])
	return traits
}

// TraitFields returns the fields that travel after a catalogue's packed ones.
func (r *Rule) TraitFields(catalogue int) (fields []schema.Field) {
	fields = slices.Clone(r.Catalogues[catalogue].ExtraFields)
	for range r.traits(catalogue, &Rows{}) {
		fields = append(fields, schema.Field{Type: schema.Float64})
	}
	return fields
}

// View returns the rows of a batch that starts as packed rows do, and ends with the catalogue's traits.
func (r *Rule) View(catalogue int, batch schema.Batch) *Rows {
	rows := &Rows{Observed: source.PointsOf(batch), Catalogue: catalogue}
	rows.Points, rows.Numbers = rows.Observed, schema.Values[uint64](&batch[source.NumberColumn])
	traits := r.traits(catalogue, rows)
	for i, trait := range traits {
		*trait = schema.Values[float64](&batch[len(batch)-len(traits)+i])
	}
	rows.Extra = batch[len(batch)-len(traits)-len(r.Catalogues[catalogue].ExtraFields) : len(batch)-len(traits)]
	return rows
}

// combinedError returns the separation, in the direction from p to q, at which two rows have a score of 1.
func (r *Rule) combinedError(a *Rows, i int32, p healpix.Point, b *Rows, j int32, q healpix.Point) healpix.Angle {
	switch {
	case r.Sigma > 0:
		return healpix.Angle(a.covariance(i, p, q).plus(b.covariance(j, q, p)).radius() / 3600)
	case a.Error[1] == nil && b.Error[1] == nil:
		return healpix.Angle((a.circle(i) + b.circle(j)) / 3600)
	}
	return healpix.Angle(touchingDistance(a.covariance(i, p, q), b.covariance(j, q, p)) / 3600)
}

// Limit returns the greatest separation at which two rows would be a pair, in the direction in which they lie, if they met any condition.
func (r *Rule) Limit(a *Rows, i int32, b *Rows, j int32) healpix.Angle {
	limit := r.widest()
	if r.RadiusKpc > 0 {
		limit = min(limit, healpix.Angle(r.RadiusKpc/KpcPerDegree(a, i, b, j)))
	}
	if r.HasRadii() {
		limit = min(limit, a.radius(i)+b.radius(j))
	}
	if r.HasErrors() {
		unit := r.combinedError(a, i, a.Meeting(i, b, j), b, j, b.Meeting(j, a, i))
		limit = min(limit, unit*healpix.Angle(cmp.Or(r.Sigma, 1)))
	}
	return limit
}

// LimitOfReaches returns about the greatest separation at which rows of these reaches are a pair.
func (r *Rule) LimitOfReaches(a, b healpix.Angle) healpix.Angle {
	switch {
	case r.IsByRadius():
		return r.Radius
	case r.Sigma > 0:
		return min(healpix.Angle(math.Hypot(a.Degrees(), b.Degrees())), r.widest())
	}
	return min(a+b, r.widest())
}
