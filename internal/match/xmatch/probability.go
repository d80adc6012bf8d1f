package xmatch

import (
	"maps"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine/shuffle"
	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/match/bayes"
	"github.com/skybeam-project/skybeam/internal/match/kernel"
	"github.com/skybeam-project/skybeam/internal/match/rule"
)

// candidates sums up, for each row of a tile of the first catalogue, all its partners before any is chosen.
type candidates struct {
	counts []int64
	// With probabilities: the density of the second catalogue, whether that covers the row, and the sum of the ratios.
	density []float64
	covered []bool
	ratios  []float64
}

func (p *Plan) sampleRate() float64 { return bayes.SampleRate(p.Catalogs[1].Rows) }

func (b *block) densityMap() (*bayes.Density, error) {
	return staging.Once(b.area, "density", func() (*bayes.Density, error) {
		var sample []healpix.FineCell
		for _, split := range b.facts.Splits {
			sample = append(sample, split.Sample...)
		}
		return bayes.NewDensity(sample, b.plan.sampleRate()), nil
	})
}

func (b *block) findCandidates(a *rule.Rows, c *candidates) error {
	c.counts, c.ratios = append(c.counts[:0], make([]int64, a.Len())...), append(c.ratios[:0], make([]float64, a.Len())...)
	if !b.isSky() {
		return nil
	}
	if b.plan.Probability {
		sky, err := b.densityMap()
		if err != nil {
			return err
		}
		c.density, c.covered = c.density[:0], c.covered[:0]
		for row := range a.Len() {
			density, covered := sky.At(a.At(row))
			c.density, c.covered = append(c.density, density), append(c.covered, covered)
		}
	}
	return b.eachPair(a, func(_ shuffle.Range, rows *rule.Rows, p kernel.Pairs) error {
		for i, row := range p.A {
			if c.counts[row]++; b.plan.Probability {
				c.ratios[row] += c.ratio(a, row, rows, p.B[i], p.Score[i])
			}
		}
		return nil
	})
}

func (c *candidates) ratio(a *rule.Rows, i int32, b *rule.Rows, j int32, score float64) float64 {
	return bayes.Ratio(rule.Likelihood(a, i, b, j, score), c.density[i])
}

// priorCounts is a histogram for each block and share, so that one which is retried counts once.
type priorCounts map[[2]int64]bayes.Histogram

const priorPrefix = "prior"

// countPrior leaves out the rows beyond the second catalogue's footprint, which say nothing of its depth.
func (s *selector) countPrior() error {
	counts := bayes.Histogram{}
	s.priors[[2]int64{s.Block, s.Share}] = counts
	var c candidates
	return s.eachTile(0, func(_ shuffle.Range, a *rule.Rows) error {
		if err := s.findCandidates(a, &c); err != nil {
			return err
		}
		for row, sum := range c.ratios {
			if c.covered[row] {
				counts.Add(sum)
			}
		}
		return nil
	})
}

// CompletenessOf returns the share of rows that have a counterpart: the plan's, or else the estimate from all the blocks.
func CompletenessOf(area *staging.Area, plan *Plan) (float64, error) {
	if !plan.Probability || plan.Completeness > 0 {
		return plan.Completeness, nil
	}
	estimate, err := staging.Once(area, "completeness", func() (*float64, error) {
		lanes, err := staging.GetAll[priorCounts](area, priorPrefix)
		each, total := priorCounts{}, bayes.Histogram{}
		for _, lane := range lanes {
			maps.Copy(each, *lane)
		}
		for _, counts := range each {
			for bin, n := range counts {
				total[bin] += n
			}
		}
		return new(total.Completeness()), err
	})
	if err != nil {
		return 0, err
	}
	return *estimate, nil
}
