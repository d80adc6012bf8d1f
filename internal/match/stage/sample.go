package stage

import (
	"context"

	"github.com/skybeam-project/skybeam/internal/match/diagnosis"
	"github.com/skybeam-project/skybeam/internal/match/join"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/schema"
)

// Sample is one lane's part of what the summary needs.
type Sample struct {
	// Sample is nil unless the match is diagnosed.
	*diagnosis.Sample
	Uses join.PartnerUses
}

// NewSample returns an empty sample.
func NewSample(p *plan.Plan) *Sample {
	if !p.Diagnosed {
		return &Sample{}
	}
	var rows [2]int64
	for i, c := range p.Catalogs[:2] {
		if c.Where == "" && c.Region.IsSky() && !c.Indexed.Placed {
			rows[i] = c.Rows
		}
	}
	s := &Sample{Sample: diagnosis.NewSample(rows)}
	s.KeepsB = p.Traits().LimitsA || p.Traits().LimitsB
	radius := p.Rule.LimitOfReaches(p.Usual[0], p.Usual[1])
	s.Surroundings = diagnosis.NewSurroundings(radius, rows[p.Surveyed()], rows[1-p.Surveyed()])
	return s
}

// estimates reports whether the job estimates its false and its missed pairs. The pairs
// that a third catalogue, an expression or a prior lets through are no fair share of those of the first two.
// Nor can they be told from a catalogue that has only the rows within reach.
func estimates(p *plan.Plan) bool {
	isByDistance := p.Rule.Where+p.Rule.Score == "" && !p.Weighs && p.Rule.Shift == 0
	return p.Diagnosed && len(p.Catalogs) == 2 && !p.Catalogs[0].IsPartial && !p.Catalogs[1].IsPartial && isByDistance
}

// addRows samples rows of any catalogue. Those of the surveyed one must have given their probes.
func (s *Sample) addRows(p *plan.Plan, catalogue int, rows *rule.Rows, isOwn func(row int) bool) {
	if s.Sample == nil || catalogue > 1 {
		return
	}
	s.AddRows(catalogue, rows, isOwn)
	if catalogue != p.Surveyed() {
		s.Surroundings.AddNeighbours(rows, isOwn)
	}
}

// Merge takes in another lane's sample.
func (s *Sample) Merge(lane *Sample) {
	if lane.Sample != nil {
		s.Sample.Merge(lane.Sample)
	}
	s.Uses.Merge(&lane.Uses)
}

// sampleFetched does for a block of a Stored job what Survey and Partition do for the others.
func (m *Matcher) sampleFetched() error {
	if m.fetchers == nil || m.sample.Sample == nil || !m.IsSky() || m.Portion > 0 {
		return nil
	}
	m.sample.Surroundings.MoveOn()
	for _, catalogue := range []int{m.known.Surveyed(), 1 - m.known.Surveyed()} {
		in := m.Inputs[catalogue]
		for _, window := range in.Windows {
			if err := in.Load(window); err != nil {
				return err
			}
			rows := m.known.Rule.View(catalogue, in.Window)
			var isOwn func(row int) bool
			if m.known.IsCopied(catalogue) {
				isOwn = func(row int) bool { return m.IsHome(rows, row) }
			}
			if catalogue == m.known.Surveyed() && estimates(m.known.Plan) {
				m.sample.Surroundings.AddProbes(rows, isOwn)
			}
			m.sample.addRows(m.known.Plan, catalogue, rows, isOwn)
		}
	}
	return nil
}

// Diagnose judges a finished match by the sample of all its lanes. It returns nil unless the match is Diagnosed.
func (s *Sample) Diagnose(ctx context.Context, p *plan.Plan, tally *schema.Tally) (*diagnosis.Diagnosis, error) {
	if s.Sample == nil {
		return nil, nil
	}
	job := diagnosis.Job{Rule: p.Rule, Pairs: tally.Counts[join.Pairs], Probed: p.Surveyed(), Self: p.Self, NoEstimates: !estimates(p)}
	if p.Probability {
		job.Chances = join.ChancesOf(tally)
	}
	if p.Traits().LimitsA {
		job.MostPartners[0] = p.Neighbours
	}
	if p.Traits().LimitsB {
		job.MostPartners[1] = 1
	}
	return job.Diagnose(ctx, s.Sample)
}
