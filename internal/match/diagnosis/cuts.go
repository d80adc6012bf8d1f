package diagnosis

import (
	"cmp"
	"math"
	"slices"

	"github.com/skybeam-project/skybeam/schema"
)

// Chances counts the first catalogue's rows by the probability that they have a counterpart.
type Chances struct {
	// Rows has a bin for each hundredth. Millionths is the expected counterparts, including those that are no candidates.
	Rows       [100]int64
	Millionths int64
}

// Add counts some rows. beyond, which may be empty, has the probability that each has a counterpart if none of its candidates is it.
func (c *Chances) Add(chances []float32, beyond []float64) {
	for row, chance := range beyond {
		c.Millionths += int64((1 - float64(chances[row])) * chance * 1e6)
	}
	for _, chance := range chances {
		c.Rows[min(int(float64(chance)*100), 99)]++
		c.Millionths += int64(chance * 1e6)
	}
}

// Cuts returns what keeping the rows at or above each hundredth of probability gives, and the cut at which purity and
// completeness meet. It is nil if nothing can be kept. The rows that have no counterpart, which are 1 - completeness
// of them all, pass a cut as often as rows at shifted positions do.
func (c *Chances) Cuts(shifted *Chances, completeness float64) (cuts []schema.Cut, suggested *schema.Cut) {
	counterparts, kept, byChance := float64(c.Millionths)/1e6, 0.0, 0.0
	for bin := len(c.Rows) - 1; bin > 0; bin-- {
		kept, byChance = kept+float64(c.Rows[bin]), byChance+(1-completeness)*float64(shifted.Rows[bin])
		if genuine := max(kept-byChance, 0); kept > 0 {
			cuts = append(cuts, schema.Cut{PAny: float64(bin) / 100, Purity: Significant(genuine/kept, 3), Completeness: Significant(min(genuine/counterparts, 1), 3)})
		}
	}
	slices.Reverse(cuts)
	// Of cuts that do equally well, take the one nearest to even odds.
	for i := range cuts {
		cut := &cuts[i]
		if suggested == nil || cmp.Or(cmp.Compare(min(cut.Purity, cut.Completeness), min(suggested.Purity, suggested.Completeness)),
			cmp.Compare(math.Abs(suggested.PAny-0.5), math.Abs(cut.PAny-0.5))) > 0 {
			suggested = cut
		}
	}
	return cuts, suggested
}
