package diagnosis

import (
	"math"
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/match/grid"
	"github.com/skybeam-project/skybeam/internal/match/rule"
)

// Surroundings is some rows of one catalogue, the probes, with every row of the other
// that is near one. Two independent samples of large catalogues would share too few
// objects to show the true pairs that a rule has missed.
//
// When the neighbours grow too many, the reach shrinks if that leaves each probe enough of them. Otherwise the probes are halved.
type Surroundings struct {
	Probes     RowSample
	Neighbours rule.Rows
	// The neighbours are complete out to the ring Last, which stays at LeastLast or more.
	Last, LeastLast ringNumber

	bins    *grid.BinSet // nil if it is out of date
	spare   *grid.BinSet
	covered int // the first of the probes that bins is for
	picked  []int32
}

const (
	mostNeighbours = 160 << 10
	// Of ampleNeighbours in the bins around a probe, about ten are within its reach once that has shrunk.
	ampleNeighbours = 110
	// leastReach takes in the scatter of an object's repeated detections, however crowded they are.
	leastReach  = 4 * healpix.Arcsec
	widestReach = 10 * healpix.Degree
)

// NewSurroundings returns an empty sample for a rule of about this radius. The
// numbers are how many rows of the probes' and the neighbours' catalogues it will surely see, or 0.
func NewSurroundings(radius healpix.Angle, probed, others int64) Surroundings {
	// There is no use in starting wider than would fill the sample, were the others spread over the whole sky.
	const skyArea, binsArea = 41253, 20 // in square degrees, and in square reaches
	filling := math.Sqrt(mostNeighbours * skyArea / (binsArea * float64(min(probed, mostProbes/2)) * float64(others)))
	least := ringAt(max(leastReach, 3*radius))
	return Surroundings{
		Probes: RowSample{Halvings: halvingsFor(probed, mostProbes)},
		Last:   max(ringAt(min(healpix.Angle(filling), widestReach)), least), LeastLast: least,
	}
}

// AddProbes samples the probes' catalogue. If isOwn is given, it leaves out the rows that it is false of.
func (s *Surroundings) AddProbes(rows *rule.Rows, isOwn func(row int) bool) {
	before := s.Probes.Halvings
	s.Probes.add(rows, isOwn, mostProbes)
	s.bins = nil
	if s.Probes.Halvings != before {
		s.covered = 0
	}
}

// MoveOn says that no more neighbours will come for the probes so far, which makes AddNeighbours quicker.
func (s *Surroundings) MoveOn() { s.covered, s.bins = s.Probes.Len(), nil }

// AddNeighbours takes the rows that are near the probes. If isOwn is given, it leaves out those that it is false of.
func (s *Surroundings) AddNeighbours(rows *rule.Rows, isOwn func(row int) bool) {
	const step = 16 << 10
	for first := 0; first < rows.Len() && s.covered < s.Probes.Len(); first += step {
		s.picked = s.binsOfProbes().Inside(s.picked, rows.Slice(first, min(first+step, rows.Len())))
		for i := range s.picked {
			s.picked[i] += int32(first)
		}
		if isOwn != nil {
			s.picked = slices.DeleteFunc(s.picked, func(row int32) bool { return !isOwn(int(row)) })
		}
		s.Neighbours.Append(rows, s.picked)
		s.limit()
	}
}

func (s *Surroundings) binsOfProbes() *grid.BinSet {
	if s.spare == nil {
		s.spare = new(grid.BinSet)
	}
	if s.bins == nil {
		s.bins = s.spare
		s.bins.Cover(s.Probes.Slice(s.covered, s.Probes.Len()), s.Last.outer())
	}
	return s.bins
}

func (s *Surroundings) limit() {
	for s.Neighbours.Len() > mostNeighbours {
		if s.covered > 0 {
			s.covered, s.bins = 0, nil
		}
		if s.Last > s.LeastLast && (s.Neighbours.Len() > ampleNeighbours*s.Probes.Len() || s.isSaturated()) {
			s.Last--
		} else {
			s.Probes.halveTo(s.Probes.Halvings + 1)
		}
		s.bins = nil
		s.dropFarNeighbours()
	}
}

// isSaturated reports whether the probes' reaches overlap so much that few neighbours are near only one.
func (s *Surroundings) isSaturated() bool { return s.binsOfProbes().Overlap() > 2 }

func (s *Surroundings) dropFarNeighbours() {
	s.picked = s.binsOfProbes().Inside(s.picked, s.Neighbours.Points)
	if len(s.picked) < s.Neighbours.Len() {
		s.Neighbours.Keep(s.picked)
	}
}

// MergeProbes takes in the probes of another, which must have seen other rows of their catalogue.
func (s *Surroundings) MergeProbes(other *Surroundings) {
	s.Probes.merge(&other.Probes, mostProbes)
	s.covered, s.bins = 0, nil
}

// Fork returns surroundings that have these probes, for one of several lanes to add neighbours to.
func (s *Surroundings) Fork() Surroundings {
	return Surroundings{Probes: *s.Probes.thinned(0), Last: s.Last, LeastLast: s.LeastLast}
}

// DropProbes drops the probes that Fork gave, so that merging does not repeat them.
func (s *Surroundings) DropProbes() { s.Probes.Keep(nil) }

func (s *Surroundings) merge(other *Surroundings) {
	s.MergeProbes(other)
	s.Last = min(s.Last, other.Last)
	all := make([]int32, other.Neighbours.Len())
	for i := range all {
		all[i] = int32(i)
	}
	s.Neighbours.Append(&other.Neighbours, all)
}
