package xmatch

import (
	"cmp"
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine/layout"
	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/match/diagnosis"
	"github.com/skybeam-project/skybeam/internal/match/grid"
	"github.com/skybeam-project/skybeam/schema"
)

// survey is what some splits say about the sky.
type survey struct {
	Rows   int64 // of the surveyed catalogue, with a position
	Sample []healpix.FineCell
	// Furthest is the first catalogue's rows of greatest reach, if reaches vary.
	Furthest  []layout.Disc
	Footprint *healpix.Footprint
	// Surroundings has only probes so far.
	Surroundings diagnosis.Surroundings
}

// maxDiscs is how many far-reaching rows get margins of their own.
const maxDiscs = 256

// trim keeps one row more than maxDiscs, whose reach bounds all the rest.
func (s *survey) trim() {
	slices.SortFunc(s.Furthest, func(a, b layout.Disc) int { return cmp.Compare(b.Reach, a.Reach) })
	s.Furthest = s.Furthest[:min(len(s.Furthest), maxDiscs+1)]
}

// surveyor sees every position of the surveyed catalogue, so no order of the rows can bias its sample.
type surveyor struct {
	scanners
	occupancy *grid.Occupancy
	scratch   grid.Scratch
	share     float64 // of the rows that are sampled
	least     float64 // the reach that a row must exceed to be among the furthest
	survey    survey
}

// NewSurveyor returns one lane of the stage that reads the surveyed catalogue's splits.
func NewSurveyor(area *staging.Area) (Worker[int64], error) {
	scanners, err := newScanners(area, true)
	if err != nil {
		return nil, err
	}
	plan, s := scanners.plan, &surveyor{scanners: scanners}
	rows := plan.Catalogs[plan.Surveyed()].Rows
	// 64 points place a block's bounds to about an eighth of its rows.
	points, sampled := min(max(64*plan.blockCount(rows), 1<<12), 1<<20), rows
	if plan.surveysBoth() {
		sampled += plan.Catalogs[1-plan.Surveyed()].Rows
	}
	s.share = min(float64(points)/float64(max(sampled, 1)), 1)
	if plan.estimates() {
		s.survey.Surroundings = newLaneSample(plan).Surroundings
	}
	if plan.needsFootprint() {
		s.survey.Footprint = healpix.NewFootprint(plan.footprintReach() + plan.Usual[plan.Surveyed()])
	}
	// All of a process's lanes add to one filter.
	s.occupancy, err = staging.Once(area, "own occupancy", func() (*grid.Occupancy, error) {
		reach := plan.Rule.Radius
		if plan.Rule.Varies() {
			reach = max(plan.Usual[plan.Surveyed()]+plan.usualBeside(plan.Surveyed()), healpix.Mas)
		}
		if !plan.thins() {
			rows = 0
		}
		return grid.NewOccupancy(reach, rows, plan.Budget.Pool/4), nil
	})
	return s, err
}

// thins reports whether the surveyed catalogue can rule out rows of another.
func (p *Plan) thins() bool { return !p.Self && len(p.Catalogs) > 1 }

// surveysBoth reports whether blocks must be even in the rows of both catalogues, which
// Best holds whole, since the rows could otherwise crowd into one that is too large.
func (p *Plan) surveysBoth() bool {
	return p.Find == Best && !p.Self && p.allWholeBytes() > p.Budget.MostToBorrow()
}

func (s *surveyor) Do(split int64) error {
	return s.scan(split, func(in *scanner) error {
		if in.catalogue == 0 {
			s.noteFurthest(in)
		}
		if in.catalogue == s.plan.Surveyed() {
			s.noteRows(in)
		} else if s.plan.surveysBoth() {
			s.survey.Sample = in.Sample(s.survey.Sample, in.measured.Points, s.share)
		}
		return nil
	})
}

func (s *surveyor) noteRows(in *scanner) {
	points := in.measured.Points
	if s.plan.thins() {
		s.occupancy.Add(points, in.measured.Reach, s.plan.usualBeside(in.catalogue), &s.scratch)
	}
	s.survey.Sample = in.Sample(s.survey.Sample, points, s.share)
	if s.survey.Footprint != nil {
		s.plan.addFootprint(s.survey.Footprint, points, in.measured.Reach)
	}
	if s.plan.estimates() {
		s.survey.Surroundings.AddProbes(&in.measured.Rows, nil)
	}
	s.survey.Rows += int64(len(in.Rows) - in.Missing)
	s.area.Advance(Surveying, int64(points.Len()))
}

func (s *surveyor) noteFurthest(in *scanner) {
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

func (s *surveyor) Finish() ([]schema.Pack, schema.Tally, error) {
	report, err := stageValue(s.area, "survey", &s.survey)
	if err == nil {
		err = s.area.Put(occupancyOf(report.Values[0]), s.occupancy)
	}
	return nil, report, err
}

func occupancyOf(survey string) string { return "occupancy-" + survey }
