package join

import (
	"github.com/skybeam-project/skybeam/internal/engine/pack"
	"github.com/skybeam-project/skybeam/internal/match/bayes"
	"github.com/skybeam-project/skybeam/internal/match/diagnosis"
	"github.com/skybeam-project/skybeam/internal/match/find"
	"github.com/skybeam-project/skybeam/internal/match/kernel"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/schema"
)

// candidates sums up, for each row of a window of the first catalogue, all its partners before any is chosen.
type candidates struct {
	counts []int64
	// any is the probability that a candidate is the counterpart. Where the choice Weighs, it comes with the row's tuples.
	any []float32
	// Otherwise it comes from the density of the second catalogue, and the sum of the ratios.
	density, ratios []float64
	// beyond is the probability that the row has a counterpart if no candidate is it. It is empty unless the rule CutsOff some.
	beyond []float64
}

// find sums up the partners of some rows of the block's first catalogue.
func (c *candidates) find(k *plan.Known, b *find.Block, a *rule.Rows) error {
	c.counts, c.ratios = append(c.counts[:0], make([]int64, a.Len())...), append(c.ratios[:0], make([]float64, a.Len())...)
	c.any, c.density = append(c.any[:0], make([]float32, a.Len())...), c.density[:0]
	c.beyond = c.beyond[:0]
	for row := int32(0); int(row) < a.Len() && k.CutsOff && b.IsSky(); row++ {
		c.beyond = append(c.beyond, 0)
		if b.IsCovered(a, row) {
			c.beyond[row] = bayes.Beyond(k.Model.Completeness, k.Model.Cutoff.Share(a.OwnError(row)))
		}
	}
	sumsRatios := k.Probability && !k.Weighs
	if !b.IsSky() || !k.Counts && !sumsRatios {
		return nil
	}
	for row := 0; row < a.Len() && sumsRatios; row++ {
		density, _ := b.Densities[0].At(a.At(row))
		c.density = append(c.density, density)
	}
	err := b.EachPair(a, func(_ pack.Range, rows *rule.Rows, p kernel.Pairs) error {
		for i, row := range p.A {
			c.counts[row]++
			if sumsRatios {
				c.ratios[row] += c.ratio(a, row, rows, p.B[i], p.Score[i])
			}
		}
		return nil
	})
	for row, sum := range c.ratios {
		if sum > 0 {
			c.any[row] = float32(bayes.Any(sum, k.Model.Completeness, k.Model.Cutoff.Share(a.OwnError(int32(row)))))
		}
	}
	return err
}

func (c *candidates) ratio(a *rule.Rows, i int32, b *rule.Rows, j int32, score float64) float64 {
	return bayes.Ratio(rule.Likelihood(a, i, b, j, score), c.density[i])
}

func probabilityColumns(p *plan.Plan) (columns []column) {
	if p.Join.Pairs || p.Join.A {
		columns = append(columns, ofRow("p_any", schema.Float32, "Probability that the row has a counterpart among its candidates",
			func(w *rowWriter, row int32) float32 { return w.candidates.any[row] }))
	}
	field := schema.Field{Name: "p_i", Type: schema.Float32, Description: "Probability that this is the counterpart, if there is one"}
	switch {
	case !p.Join.Pairs:
		return columns
	case p.Weighs:
		field.Nullable = p.Join.A
		return append(columns, column{Field: field, fill: func(dst *schema.Column, w *rowWriter, lo, hi int) error {
			if w.inputs[0].chances == nil {
				dst.AppendNulls(hi - lo)
				return nil
			}
			for _, chance := range w.inputs[0].chances[lo:hi] {
				schema.Append(dst, chance.Share)
			}
			return nil
		}})
	}
	return append(columns, computed(field, 1, func(w *rowWriter) func(int) float32 {
		a, b := p.Rule.View(0, w.inputs[0].window), p.Rule.View(1, w.inputs[1].window)
		return func(i int) float32 {
			row := w.inputs[0].rows[i]
			return float32(w.candidates.ratio(a, row, b, w.inputs[1].rows[i], w.inputs[1].score[i]) / max(w.candidates.ratios[row], 1e-300))
		}
	}))
}

// The counters that hold a job's diagnosis.Chances.
const (
	rowsByChance schema.Counter = "rows_by_chance"
	chanceSum    string         = "chance_millionths"
)

func countChances(tally *schema.Tally, c *diagnosis.Chances) {
	tally.Count(chanceSum, c.Millionths)
	for bin, rows := range c.Rows {
		tally.Count(rowsByChance.Of(bin), rows)
	}
}

// ChancesOf returns those of a finished job that has probabilities.
func ChancesOf(tally *schema.Tally) (c diagnosis.Chances) {
	c.Millionths = tally.Counts[chanceSum]
	for bin := range c.Rows {
		c.Rows[bin] = tally.Counts[rowsByChance.Of(bin)]
	}
	return c
}
