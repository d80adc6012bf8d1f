package xmatch

import (
	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/match/diagnosis"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/schema"
)

// laneSample is one lane's part of what the launcher needs for the summary.
type laneSample struct {
	// Sample is nil in a group job.
	*diagnosis.Sample
	Uses partnerUses
}

func newLaneSample(p *Plan) *laneSample {
	if p.Find == Friends {
		return &laneSample{}
	}
	var rows [2]int64
	for i, c := range p.Catalogs[:2] {
		if c.Where == "" && c.Region.IsSky() && !c.Indexed.Placed {
			rows[i] = c.Rows
		}
	}
	s := &laneSample{Sample: diagnosis.NewSample(rows)}
	s.NotesB = p.Find != All
	radius := p.Rule.LimitOfReaches(p.Usual[0], p.Usual[1])
	s.Surroundings = diagnosis.NewSurroundings(radius, rows[p.Surveyed()], rows[1-p.Surveyed()])
	return s
}

// estimates reports whether the job estimates its false and its missed pairs. The pairs
// that a third catalogue lets through are no fair share of those of the first two.
func (p *Plan) estimates() bool { return len(p.Catalogs) == 2 }

// addRows samples rows of any catalogue. Those of the surveyed one must have given their probes.
func (s *laneSample) addRows(p *Plan, catalogue int, rows *rule.Rows, isOwn func(row int) bool) {
	if s.Sample == nil || catalogue > 1 {
		return
	}
	s.AddRows(catalogue, rows, isOwn)
	if catalogue != p.Surveyed() {
		s.Surroundings.AddNeighbours(rows, isOwn)
	}
}

func (s *laneSample) addPairs(a, b *rule.Rows, rowsA, rowsB []int32, seps []healpix.Angle) {
	for n, j := range rowsB {
		if j >= 0 { // else it is a pair with a later catalogue only
			s.AddPair(a, rowsA[n], b, j, seps[n])
		}
	}
}

// stage leaves the sample for the launcher, and names it in a report.
func (s *laneSample) stage(area *staging.Area, report *schema.Tally) error {
	if s.Sample == nil {
		return nil
	}
	named, err := stageValue(area, "sample", s)
	report.Add(named)
	return err
}

// sampleFetched does for a block of a Stored job what Survey and Partition do for the others.
func (m *matcher) sampleFetched() error {
	if m.fetchers == nil || m.sample.Sample == nil || !m.isSky() || m.Share > 0 {
		return nil
	}
	m.sample.Surroundings.MoveOn()
	for _, catalogue := range []int{m.plan.Surveyed(), 1 - m.plan.Surveyed()} {
		side := m.sides[catalogue]
		for _, tile := range side.All {
			if err := side.Load(tile); err != nil {
				return err
			}
			rows := m.plan.Rule.View(catalogue, side.Tile)
			var isOwn func(row int) bool
			if m.plan.isCopied(catalogue) {
				isOwn = func(row int) bool { return m.isHome(rows, row) }
			}
			if catalogue == m.plan.Surveyed() && m.plan.estimates() {
				m.sample.Surroundings.AddProbes(rows, isOwn)
			}
			m.sample.addRows(m.plan, catalogue, rows, isOwn)
		}
	}
	return nil
}

// Diagnose merges the samples that a finished job's report names, and completes the report's
// count of ReusedPartners. It returns nil for a group job.
func Diagnose(area *staging.Area, p *Plan, report *schema.Tally) (*diagnosis.Diagnosis, error) {
	all := newLaneSample(p)
	if all.Sample == nil {
		return nil, nil
	}
	for _, name := range report.Values {
		lane, err := staging.Take[laneSample](area, name)
		if err != nil {
			return nil, err
		}
		all.Merge(lane.Sample)
		all.Uses.merge(&lane.Uses)
	}
	report.Count(ReusedPartners, all.Uses.reused())
	job := diagnosis.Job{Rule: p.Rule, Pairs: report.Counts[Pairs], Probed: p.Surveyed(), Self: p.Self, NoEstimates: !p.estimates()}
	if p.Find != All && p.Find != Best2 {
		job.MostPartners[0] = p.Neighbours
	}
	if !p.byRow() {
		job.MostPartners[1] = 1
	}
	return job.Diagnose(area.Context(), all.Sample)
}
