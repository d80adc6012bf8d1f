package rule

import (
	"math"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/table/textvalue"
	"github.com/skybeam-project/skybeam/schema"
)

// Fastest bounds how all of a catalogue's stars move.
type Fastest struct {
	// Across and Along are speeds across and along the line of sight, in units of a star's distance a year.
	Across, Along float64
	Epochs        Span
}

// Bounds beyond these come from marks for missing values, and rule out too little to be of use.
// Barnard's star moves 10 arcsec a year, and Gaia's greatest parallax with its greatest velocity gives 7e-4.
const (
	mostAcross = 100 * math.Pi / 180 / 3600
	mostAlong  = 2e-3
)

// Fastest returns a bound from the ranges of an index's columns, if they give one.
func (m *Motion) Fastest(ranges map[string]schema.Range) (f Fastest, known bool) {
	var most [4]float64
	for i, part := range m.Parts {
		most[i], known = part.greatestSize(ranges)
		if !known {
			return f, false
		}
	}
	f.Across, f.Along = math.Hypot(most[0], most[1]), most[2]*most[3]/kmPerSecond
	f.Epochs, known = m.Epoch.years(ranges)
	return f, known && f.Across <= mostAcross && f.Along <= mostAlong
}

// greatestSize returns a bound on a quantity's absolute values. An expression has none, whatever its columns' ranges.
func (q *Quantity) greatestSize(ranges map[string]schema.Range) (most float64, known bool) {
	if q.Name == "" {
		return math.Abs(q.Constant), true
	}
	r, has := ranges[q.Name]
	return max(-r.Least, r.Greatest) * q.Scale, has && q.Formula == nil
}

// years returns the span of a quantity that is an epoch.
func (q *Quantity) years(ranges map[string]schema.Range) (span Span, known bool) {
	if q.Name == "" {
		return Span{From: q.Constant, To: q.Constant}, true
	}
	for _, name := range []string{q.Name, q.Otherwise} {
		if name == "" {
			continue
		}
		r, has := ranges[name]
		// Between a year and an MJD lie numbers that stand for dates outside the two.
		ofOneKind := r.Greatest <= 3000 || r.Least > 3000 && r.Greatest <= 2*r.Least
		from, to := textvalue.YearOf(r.Least), textvalue.YearOf(r.Greatest)
		if !has || q.Formula != nil || !ofOneKind || !(from <= to) {
			return span, false
		}
		span.Merge(Span{From: from, To: to})
	}
	return span, true
}

// Drift returns how far any star can be, at any date of a span, from where it was observed.
func (f Fastest) Drift(dates Span) healpix.Angle {
	if dates.From == 0 {
		return 0
	}
	const rounding = 1 + 1e-6 // of a float32, and of an int64 in a range
	years := max(dates.To-f.Epochs.From, f.Epochs.To-dates.From) * rounding
	return healpix.Angle(math.Atan2(f.Across*years, 1-f.Along*years)*rounding) * healpix.Radian
}
