package rule

import (
	"cmp"
	"math"
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/table/where"
	"github.com/skybeam-project/skybeam/schema"
)

// Span is the earliest and the latest of a catalogue's Dates.
type Span struct {
	From, To float64 // 0 if no row has a date
	Undated  bool    // some row has none
}

// Add widens the span to a date, which may be NaN.
func (s *Span) Add(date float64) {
	switch {
	case math.IsNaN(date):
		s.Undated = true
	case date != 0:
		s.From, s.To = min(cmp.Or(s.From, date), date), max(s.To, date)
	}
}

// Merge widens the span to another.
func (s *Span) Merge(other Span) {
	s.Add(other.From)
	s.Add(other.To)
	s.Undated = s.Undated || other.Undated
}

// Lack is something that the rule needs, and that a row with a position does not have.
type Lack int

// The lacks.
const (
	NoError Lack = iota // it is missing or negative
	ZeroError
	NoMotion
	NoDate
	NoRadius
	NoRedshift
	Lacks
)

// Counter returns that of each catalogue's rows which have the lack.
func (l Lack) Counter() schema.Counter {
	return [Lacks]schema.Counter{"no_error", "zero_error", "no_motion", "no_date", "no_radius", "no_redshift"}[l]
}

// Measurer works out what the rule needs to know of one catalogue's rows, a batch at a time.
type Measurer struct {
	// Rows is the batch. A row that cannot match has a missing point.
	Rows
	// Lacking counts the batch's rows that have each lack.
	Lacking [Lacks]int64
	// DatesRead is the span of the dates and epochs that a column gave the batch's rows.
	DatesRead Span

	rule      *Rule
	catalogue int
	span      Span
	parts     [5][]float64
	own       [2][]float64
	distances *distances
	operands  map[where.Operand]*where.OperandReader
	formulas
}

// NewMeasurer returns a measurer. span is that of the Dated catalogue, if there is one.
func (r *Rule) NewMeasurer(catalogue int, span Span) *Measurer {
	return &Measurer{rule: r, catalogue: catalogue, span: span, formulas: formulas{}}
}

// Measure sets Rows from the scanner's batch.
func (m *Measurer) Measure(s *source.Scanner) (err error) {
	terms, n := &m.rule.Catalogues[m.catalogue], s.Points.Len()
	m.Lacking, m.DatesRead = [Lacks]int64{}, Span{}
	if m.rule.Shift > 0 && m.catalogue == 0 {
		m.shift(s)
	}
	m.Points, m.Observed = s.Points, s.Points
	if terms.Motion != nil || m.rule.HasOwnReach(m.catalogue) {
		m.own[0], m.own[1] = append(m.own[0][:0], s.Points.RA...), append(m.own[1][:0], s.Points.Dec...)
		m.RA, m.Dec = m.own[0], m.own[1]
	}
	for _, trait := range m.rule.traits(m.catalogue, &m.Rows) {
		*trait = slices.Grow((*trait)[:0], n)[:n]
	}
	reach := 0.0
	if m.rule.IsByRadius() {
		reach = m.rule.Radius.Degrees() / 2
	}
	for row := range m.Reach {
		m.Reach[row] = reach
	}
	if terms.Rank != nil {
		m.Rank[0], err = m.readRanks(s, terms.Rank, m.Rank[0], m.Rank[1])
	}
	if terms.Extras != nil && err == nil {
		err = m.readExtras(s, terms)
	}
	if terms.Redshift != nil && err == nil {
		err = m.readScales(s, terms)
	}
	if terms.Radius != nil && err == nil {
		err = m.readRadii(s, terms.Radius)
	}
	if terms.Dates != nil && err == nil {
		err = m.readDates(s, terms.Dates)
	}
	if terms.Errors != nil && err == nil {
		err = m.readErrors(s, terms.Errors)
	}
	if terms.Motion != nil && err == nil {
		err = m.move(s, terms.Motion)
	}
	return err
}

// MayHaveDropped reports whether a row of the batch that had a position may have lost it, because it cannot match.
func (m *Measurer) MayHaveDropped() bool {
	return m.Lacking[NoError]+m.Lacking[NoRadius]+m.Lacking[NoRedshift] > 0
}

// AppendTraits adds the given rows' traits to the last columns of dst.
func (m *Measurer) AppendTraits(dst schema.Batch, rows []int32) {
	traits := m.rule.traits(m.catalogue, &m.Rows)
	dst[len(dst)-len(traits)-len(m.Extra):][:len(m.Extra)].AppendRows(m.Extra, rows)
	for i, trait := range traits {
		dst[len(dst)-len(traits)+i].AppendRows(&schema.Column{Width: 8, Data: schema.Cast[byte](*trait)}, rows)
	}
}

func (m *Measurer) readParts(s *source.Scanner, parts []Quantity) (err error) {
	for i := 0; i < len(parts) && err == nil; i++ {
		m.parts[i], err = m.read(s, &parts[i], m.parts[i])
	}
	return err
}

// readDates gives a row with no date the rule's epoch. Without one, the row meets the other's position as it was read.
func (m *Measurer) readDates(s *source.Scanner, dates *Quantity) (err error) {
	m.Date, err = m.read(s, dates, m.Date)
	m.noteDates(m.Date)
	for row, date := range m.Date {
		if math.IsNaN(date) && !m.At(row).IsNaN() {
			m.Lacking[NoDate]++
			m.Date[row] = cmp.Or(m.rule.Epoch, date)
		}
	}
	return err
}

func (m *Measurer) noteDates(dates []float64) {
	for row, date := range dates {
		if (date < m.DatesRead.From || date > m.DatesRead.To) && !m.At(row).IsNaN() {
			m.DatesRead.Add(date)
		}
	}
}

func (m *Measurer) readErrors(s *source.Scanner, e *Errors) error {
	if err := m.readParts(s, e.Parts); err != nil {
		return err
	}
	axes, err := axesOf(s, e.Parts)
	if err != nil {
		return err
	}
	stretch, most := cmp.Or(m.rule.Sigma*(1+1e-9), 1)/3600, m.rule.widest().Degrees()
	for row, first := range m.parts[0] {
		if m.At(row).IsNaN() {
			continue
		}
		second, third := first, 0.0
		if e.isEllipse() {
			second, third = m.parts[1][row], m.parts[2][row]
		}
		major, minor, sin, cos, usable := e.ellipse(first, second, third)
		sin, cos = axes.Direction(row, m.At(row), sin, cos)
		if !(first >= 0 && second >= 0) {
			m.Lacking[NoError]++
		} else if first == 0 || second == 0 {
			m.Lacking[ZeroError]++
		}
		switch {
		case m.rule.OnlyWeighs && !usable:
			major = math.NaN()
		case m.rule.OnlyWeighs:
		case usable:
			m.Reach[row] = min(max(major, minor)*stretch, most)
		default:
			m.RA[row] = math.NaN()
		}
		m.Error[0][row] = max(major, minor)
		if m.Error[1] != nil {
			major, minor = major*major, minor*minor
			m.Error[0][row], m.Error[1][row], m.Error[2][row] = major*sin*sin+minor*cos*cos, major*cos*cos+minor*sin*sin, (major-minor)*sin*cos
		}
	}
	return nil
}

// move places each row at the rule's epoch or, where each pair has its own date,
// in the middle of its track through the span, whose length it then reaches further.
func (m *Measurer) move(s *source.Scanner, motion *Motion) error {
	if err := m.readParts(s, append(motion.Parts[:], motion.Epoch)); err != nil {
		return err
	}
	if motion.Epoch.Name != "" {
		m.noteDates(m.parts[4])
	}
	axes, err := axesOf(s, motion.Parts[:2])
	if err != nil {
		return err
	}
	eachPair := m.rule.Dated() >= 0
	for row, epoch := range m.parts[4] {
		p, east, north := m.At(row), m.parts[0][row], m.parts[1][row]
		var from, v [3]float64
		switch {
		case p.IsNaN():
		case math.IsNaN(east+north) || motion.isPlaceholder(east, north):
			m.Lacking[NoMotion]++
		case math.IsNaN(epoch):
			m.Lacking[NoDate]++
		default:
			east, north = axes.Motion(row, p, east, north)
			from, v = velocity(p, east, north, m.parts[2][row], m.parts[3][row])
		}
		if eachPair {
			m.Date[row], m.Velocity[0][row], m.Velocity[1][row], m.Velocity[2][row] = epoch, v[0], v[1], v[2]
		}
		switch {
		case v == [3]float64{}:
		case eachPair:
			p = m.track(row, from, v, epoch)
		case epoch != m.rule.Epoch:
			p = advance(from, v, m.rule.Epoch-epoch)
		}
		m.RA[row], m.Dec[row] = p.RA, p.Dec
	}
	return nil
}

// track returns the middle of a star's track, and adds half its length to the reach.
// A straight line is seen as part of a great circle, passed in one direction, so its ends are furthest.
func (m *Measurer) track(row int, from, v [3]float64, epoch float64) healpix.Point {
	span := m.span
	if span.Undated || span.From == 0 {
		span.Add(epoch)
	}
	middle := advance(from, v, (span.From+span.To)/2-epoch)
	half := max(healpix.Separation(middle, advance(from, v, span.From-epoch)), healpix.Separation(middle, advance(from, v, span.To-epoch)))
	const rounding = 1e-12 // degrees
	m.Reach[row] = min(m.Reach[row]+half.Degrees()+rounding, 180)
	return middle
}
