package xmatch

import (
	"math"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/catalog"
	"github.com/skybeam-project/skybeam/internal/grid"
	"github.com/skybeam-project/skybeam/internal/staging"
)

// survey is what some splits of the smaller catalogue say about the sky.
type survey struct {
	Rows   int64 // with a position
	Sample []healpix.Leaf
}

// Surveyor reads the positions of the smaller catalogue. It sees every row, so
// no order of the rows can bias its sample.
type Surveyor struct {
	area      *staging.Area
	plan      *Plan
	scanner   *catalog.Scanner
	occupancy *grid.Occupancy
	scratch   grid.Scratch
	threshold uint64 // a row is sampled if its number hashes below this
	survey    survey
}

// sharedOccupancy is the one filter that all of a process's lanes add to.
func sharedOccupancy(area *staging.Area, plan *Plan) (*grid.Occupancy, error) {
	return staging.Once(area, "own occupancy", func() (*grid.Occupancy, error) {
		return grid.NewOccupancy(plan.Radius, plan.Catalogs[plan.Surveyed()].Rows, plan.Budget.Pool/4), nil
	})
}

// NewSurveyor returns one lane's surveyor.
func NewSurveyor(area *staging.Area) (*Surveyor, error) {
	plan, err := planOf(area)
	if err != nil {
		return nil, err
	}
	c := plan.Catalogs[plan.Surveyed()]
	// 64 points place a block's bounds to about an eighth of its rows.
	points := min(max(64*plan.blockCount(c.Rows), 1<<12), 1<<20)
	share := min(float64(points)/float64(max(c.Rows, 1)), 1)
	occupancy, err := sharedOccupancy(area, plan)
	return &Surveyor{area: area, plan: plan, scanner: c.NewScanner(), occupancy: occupancy, threshold: uint64(share * math.MaxUint32)}, err
}

// Do surveys a split.
func (s *Surveyor) Do(split int64) error {
	_, within := s.plan.splitOf(split)
	return s.scanner.Scan(s.area.Context(), within, func() error {
		points := s.scanner.Points
		s.occupancy.Add(points, &s.scratch)
		for i := range points.Len() {
			// Multiples of the golden ratio are evenly spread, and fall in step with no pattern in the rows.
			if (s.scanner.First+uint64(i))*0x9e3779b97f4a7c15>>32 <= s.threshold && !points.At(i).IsNaN() {
				s.survey.Sample = append(s.survey.Sample, healpix.LeafAt(points.At(i)))
			}
		}
		s.survey.Rows += int64(len(s.scanner.Rows) - s.scanner.Missing)
		s.area.Advance(Surveying, int64(points.Len()))
		return nil
	})
}

// Finish stages the findings, and returns their name.
func (s *Surveyor) Finish() (string, error) {
	name := s.area.NewName(surveyPrefix)
	if err := s.area.Put(name, &s.survey); err != nil {
		return "", err
	}
	return name, s.area.Put(occupancyOf(name), s.occupancy)
}

func occupancyOf(survey string) string { return "occupancy-" + survey }

// Close releases the surveyor's file.
func (s *Surveyor) Close() { s.scanner.Close() }
