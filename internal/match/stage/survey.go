package stage

import (
	"cmp"
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/engine/layout"
	"github.com/skybeam-project/skybeam/internal/match/diagnosis"
	"github.com/skybeam-project/skybeam/internal/match/grid"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/schema"
)

// Survey is what some splits say about the sky.
type Survey struct {
	Rows   int64 // of the surveyed catalogue, with a position
	Sample []healpix.FineCell
	// Furthest is the first catalogue's rows of greatest reach, if reaches vary.
	Furthest  []layout.Disc
	Footprint *plan.Footprint
	// Filter is the sky that is within reach of those rows.
	Filter *grid.Occupancy
	Dates  rule.Span
	// Counts are those of both catalogues, if the match is Routed.
	Counts []*layout.Counts
	// Surroundings has only probes so far.
	Surroundings diagnosis.Surroundings
}

// NewSurvey returns that of no splits, for a catalogue whose Dated partner, if it has one, has these dates.
func NewSurvey(p *plan.Plan, dates rule.Span) *Survey {
	s := &Survey{Footprint: p.NewFootprint(dates), Dates: dates}
	if p.Routed() {
		s.Counts = []*layout.Counts{p.NewCounts(), p.NewCounts()}
	}
	if estimates(p) {
		s.Surroundings = NewSample(p).Surroundings
	}
	return s
}

// NewFilter returns an empty filter, to which all of a process's lanes add.
func NewFilter(p *plan.Plan) *grid.Occupancy { return NewFilterWithin(p, p.Budget.Pool) }

// NewFilterWithin is NewFilter for one that is worth no more than so many bytes.
func NewFilterWithin(p *plan.Plan, bytes int64) *grid.Occupancy {
	reach, rows := p.Rule.Radius, p.Catalogs[p.Surveyed()].Rows
	if p.Rule.Varies() {
		reach = max(p.Usual[p.Surveyed()]+p.UsualBeside(p.Surveyed()), healpix.Mas)
	}
	if !p.Thins() {
		rows = 0
	}
	return grid.NewOccupancy(reach, rows, min(bytes, p.Budget.Pool/4))
}

// Merge takes in a lane's survey.
func (s *Survey) Merge(lane *Survey) {
	s.Rows, s.Sample, s.Furthest = s.Rows+lane.Rows, append(s.Sample, lane.Sample...), append(s.Furthest, lane.Furthest...)
	s.Dates, s.Filter = lane.Dates, cmp.Or(s.Filter, lane.Filter)
	s.Filter.Merge(lane.Filter)
	s.Surroundings.MergeProbes(&lane.Surroundings)
	for catalogue, counts := range lane.Counts {
		s.Counts[catalogue].Merge(counts)
	}
	if lane.Footprint != nil {
		s.Footprint.Merge(lane.Footprint)
	}
}

// LayOut cuts the sky into blocks by a survey of all the splits. It also returns the sample that has the probes.
func (s *Survey) LayOut(p *plan.Plan) (*plan.Blocks, *Sample) {
	n := p.CountBlocks(s.Rows)
	reach, discs := p.Rule.Radius, []layout.Disc(nil)
	switch {
	case p.Traits().Merges:
		reach = p.MergeReach()
	case p.Routed(): // blocks are cut no finer than the cells that are routed
		reach = healpix.Cell{Order: s.Counts[0].Order + 4}.Bound().Radius
	case !p.Rule.Varies():
	case p.SkipsFirst(): // a star reaches from the middle of its track to either end
		reach = min(p.SkippedReach()+2*p.Drift(s.Dates)+healpix.Mas, 180)
	default:
		reach, discs = s.reaches()
	}
	b := &plan.Blocks{Layout: layout.New(s.Sample, int(n), reach, p.UsualBeside(0), discs), Rows: s.Rows/n + 1, Footprint: s.Footprint, Dates: s.Dates}
	if p.Routed() {
		b.Route([2]*layout.Counts(s.Counts), p.Wanted(), p.Rule.Radius, p.Budget.Lanes)
	}
	sample := NewSample(p)
	if estimates(p) {
		sample.Surroundings, b.Surroundings = s.Surroundings, s.Surroundings.Fork()
	}
	return b, sample
}

// maxDiscs is how many far-reaching rows get margins of their own.
const maxDiscs = 256

// trim keeps one row more than maxDiscs, whose reach bounds all the rest.
func (s *Survey) trim() {
	slices.SortFunc(s.Furthest, func(a, b layout.Disc) int { return cmp.Compare(b.Reach, a.Reach) })
	s.Furthest = s.Furthest[:min(len(s.Furthest), maxDiscs+1)]
}

// reaches returns a reach for the margins of all blocks, and the few rows that go further.
func (s *Survey) reaches() (reach healpix.Angle, discs []layout.Disc) {
	s.trim()
	if len(s.Furthest) == 0 {
		return 0, nil
	}
	// Twice the bound leaves no discs where reaches have no long tail.
	reach = min(2*s.Furthest[len(s.Furthest)-1].Reach, s.Furthest[0].Reach)
	return reach, slices.DeleteFunc(s.Furthest, func(d layout.Disc) bool { return d.Reach <= reach })
}

// Surveyor is one lane of the survey. It sees every position of the surveyed catalogue, so no order of the rows can bias its sample.
type Surveyor struct {
	scanners
	scratch grid.Scratch
	share   float64 // of the rows that are sampled
	least   float64 // the reach that a row must exceed to be among the furthest
	survey  *Survey
}

// NewSurveyor returns a lane for the plan's SurveyedSplits.
func NewSurveyor(work *engine.Workspace, p *plan.Plan, dates rule.Span, filter *grid.Occupancy) *Surveyor {
	s := &Surveyor{scanners: newScanners(work, p, dates), survey: NewSurvey(p, dates)}
	rows := p.Catalogs[p.Surveyed()].Rows
	// 64 points place a block's bounds to about an eighth of its rows.
	points := min(max(64*p.CountBlocks(rows), 1<<12), 1<<20)
	for i, c := range p.Catalogs {
		if i != p.Surveyed() && p.SurveysAll() {
			rows += c.Rows
		}
	}
	s.share, s.survey.Filter = min(float64(points)/float64(max(rows, 1)), 1), filter
	return s
}

// Do reads a split.
func (s *Surveyor) Do(split schema.Task) error {
	return s.scan(split.Number, func(in *scanner) error {
		if in.catalogue == 0 {
			s.addFurthest(in)
		}
		if s.survey.Counts != nil {
			s.survey.Counts[in.catalogue].Add(in.measured.Points)
		}
		if in.catalogue == s.plan.Surveyed() {
			s.addRows(in)
		} else if s.plan.SurveysAll() {
			s.survey.Sample = in.Sample(s.survey.Sample, in.measured.Points, s.share)
		}
		return nil
	})
}

func (s *Surveyor) addRows(in *scanner) {
	points, survey := in.measured.Points, s.survey
	if s.plan.Thins() {
		survey.Filter.Add(points, in.measured.Reach, s.plan.UsualBeside(in.catalogue), &s.scratch)
	}
	survey.Sample = in.Sample(survey.Sample, points, s.share)
	if survey.Footprint != nil {
		survey.Footprint.Add(points, s.plan.PartnerReach()+s.plan.Drift(survey.Dates), in.measured.Reach)
	}
	if estimates(s.plan) {
		survey.Surroundings.AddProbes(&in.measured.Rows, nil)
	}
	survey.Rows += int64(len(in.Rows) - in.Missing)
	s.work.Progress.Advance(Surveying, int64(points.Len()))
}

func (s *Surveyor) addFurthest(in *scanner) {
	for row, reach := range in.measured.Reach {
		if reach > s.least && !in.measured.At(row).IsNaN() {
			s.survey.Furthest = append(s.survey.Furthest, layout.Disc{Centre: in.measured.At(row), Reach: healpix.Angle(reach)})
		}
	}
	if len(s.survey.Furthest) > 4*maxDiscs {
		s.survey.trim()
		s.least = s.survey.Furthest[maxDiscs].Reach.Degrees()
	}
}

// Finish returns the survey of the lane's splits.
func (s *Surveyor) Finish() (*Survey, error) { return s.survey, nil }
