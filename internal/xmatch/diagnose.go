package xmatch

import (
	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/diagnosis"
	"github.com/skybeam-project/skybeam/internal/rule"
	"github.com/skybeam-project/skybeam/internal/shuffle"
	"github.com/skybeam-project/skybeam/internal/staging"
	"github.com/skybeam-project/skybeam/schema"
)

// sampler gathers one lane's part of the samples of the first two catalogues. A group job has none.
type sampler struct {
	plan *diagnosis.Plan
	diagnosis.Sample
}

func newSampler(p *Plan) sampler {
	if p.Find == Friends {
		return sampler{}
	}
	return sampler{plan: new(diagnosis.NewPlan(p.Catalogs[0].Rows, p.Catalogs[1].Rows, p.Detailed))}
}

func (s *sampler) addRows(catalogue int, rows *rule.Rows, isOwn func(row int) bool) {
	if s.plan != nil && catalogue < 2 {
		s.AddRows(s.plan, catalogue, rows.Points, rows.Reach, isOwn)
	}
}

func (s *sampler) addPairs(a, b *rule.Rows, rowsA, rowsB []int32, seps []healpix.Angle) {
	for n, j := range rowsB {
		if j < 0 {
			continue // it is a pair with a later catalogue only
		}
		i := rowsA[n]
		if hash, sampled := s.AddPair(s.plan, a.At(int(i)), b.At(int(j)), seps[n]); sampled {
			s.AddOffset(s.plan, hash, a.Meeting(i, b, j), b.Meeting(j, a, i), seps[n])
		}
	}
}

func (s *sampler) finish(area *staging.Area, report *schema.Report) error {
	if s.plan == nil {
		return nil
	}
	named, err := stageValue(area, "sample", &s.Sample)
	report.Add(named)
	return err
}

// sampleFetched does for a block of a Stored job what Partition does for the others.
func (m *matcher) sampleFetched() error {
	if m.fetchers == nil || m.sample.plan == nil || !m.isSky() {
		return nil
	}
	// Each share has a part of the first catalogue's rows, and all of the second's.
	for catalogue := range 2 - int(min(m.Share, 1)) {
		err := m.eachTile(catalogue, func(_ shuffle.Range, rows *rule.Rows) error {
			m.sample.addRows(catalogue, rows, func(row int) bool { return m.isHome(rows, row) })
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Diagnose merges the samples that a finished job's report names. It returns nil for a group job.
func Diagnose(area *staging.Area, p *Plan, report *schema.Report) (*diagnosis.Diagnosis, error) {
	all := newSampler(p)
	if all.plan == nil {
		return nil, nil
	}
	for _, name := range report.Values {
		sample, err := staging.Take[diagnosis.Sample](area, name)
		if err != nil {
			return nil, err
		}
		all.Merge(all.plan, sample)
	}
	job := diagnosis.Job{
		Plan: *all.plan, Pairs: report.Counts[Pairs], Reach: p.Rule.Limit,
		Exclusive: [2]bool{p.Find != All && p.Find != Best2 && p.Neighbours == 1, !p.byRow()},
	}
	return job.Diagnose(&all.Sample), nil
}
