package join

import (
	"github.com/skybeam-project/skybeam/internal/engine/pack"
	"github.com/skybeam-project/skybeam/internal/match/bayes"
	"github.com/skybeam-project/skybeam/internal/match/find"
	"github.com/skybeam-project/skybeam/internal/match/kernel"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/match/rule"
)

// candidates sums up, for each row of a window of the first catalogue, all its partners before any is chosen.
type candidates struct {
	counts []int64
	// With probabilities: the density of the second catalogue, whether that covers the row, and the sum of the ratios.
	density []float64
	covered []bool
	ratios  []float64
}

// find sums up the partners of some rows of the block's first catalogue.
func (c *candidates) find(k *plan.Known, b *find.Block, a *rule.Rows) error {
	c.counts, c.ratios = append(c.counts[:0], make([]int64, a.Len())...), append(c.ratios[:0], make([]float64, a.Len())...)
	if !b.IsSky() {
		return nil
	}
	if k.Probability {
		sky := k.Density()
		c.density, c.covered = c.density[:0], c.covered[:0]
		for row := range a.Len() {
			density, covered := sky.At(a.At(row))
			c.density, c.covered = append(c.density, density), append(c.covered, covered)
		}
	}
	return b.EachPair(a, func(_ pack.Range, rows *rule.Rows, p kernel.Pairs) error {
		for i, row := range p.A {
			c.counts[row]++
			if k.Probability {
				c.ratios[row] += c.ratio(a, row, rows, p.B[i], p.Score[i])
			}
		}
		return nil
	})
}

func (c *candidates) ratio(a *rule.Rows, i int32, b *rule.Rows, j int32, score float64) float64 {
	return bayes.Ratio(rule.Likelihood(a, i, b, j, score), c.density[i])
}

// Evidence is what the completeness is estimated from. It has a histogram for each block and portion, so that one which is retried counts once.
type Evidence map[[2]int64]bayes.Histogram

// Add counts a block's rows. It leaves out those beyond the second catalogue's footprint, which say nothing of its depth.
func (e Evidence) Add(k *plan.Known, b *find.Block) error {
	counts := bayes.Histogram{}
	e[[2]int64{b.Number, b.Portion}] = counts
	var c candidates
	return b.EachWindow(0, func(_ pack.Range, a *rule.Rows) error {
		if err := c.find(k, b, a); err != nil {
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

// Completeness returns the share of rows that have a counterpart.
func (e Evidence) Completeness() float64 {
	total := bayes.Histogram{}
	for _, counts := range e {
		for bin, n := range counts {
			total[bin] += n
		}
	}
	return total.Completeness()
}
