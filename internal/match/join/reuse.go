package join

import (
	"math"
	"slices"

	"github.com/skybeam-project/skybeam/internal/engine/layout"
	"github.com/skybeam-project/skybeam/internal/engine/pack"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/schema"
)

// Under Best1, several rows of A may take the same row of B. A block counts those rows of
// B itself, unless another block has them too. It lists such rows for the launcher.

// countsReuse reports whether the job counts its ReusedPartners.
func countsReuse(p *plan.Plan) bool { return p.Traits().NearestOfEach() && len(p.Catalogs) == 2 }

// PartnerUses lists rows of B: once for each block that took them, and again if it did so twice.
// Past mostUses it keeps only a sample of the rows, one in 2^Halvings.
type PartnerUses struct {
	Numbers  []schema.RowNumber
	Halvings uint
}

const mostUses = 1 << 18

func (u *PartnerUses) drops(number schema.RowNumber) bool {
	return (number+1)*0x9e3779b97f4a7c15 >= math.MaxUint64>>u.Halvings
}

func (u *PartnerUses) add(number schema.RowNumber) {
	if !u.drops(number) {
		u.Numbers = append(u.Numbers, number)
	}
	for len(u.Numbers) > mostUses {
		u.halveTo(u.Halvings + 1)
	}
}

func (u *PartnerUses) halveTo(halvings uint) {
	u.Halvings = max(u.Halvings, halvings)
	u.Numbers = slices.DeleteFunc(u.Numbers, u.drops)
}

// Merge takes in another lane's.
func (u *PartnerUses) Merge(other *PartnerUses) {
	u.halveTo(other.Halvings)
	for _, number := range other.Numbers {
		u.add(number)
	}
}

// Reused returns how many rows are listed more than once.
func (u *PartnerUses) Reused() (rows int64) {
	slices.Sort(u.Numbers)
	for i := 1; i < len(u.Numbers); i++ {
		if u.Numbers[i] == u.Numbers[i-1] && (i == 1 || u.Numbers[i] != u.Numbers[i-2]) {
			rows++
		}
	}
	return rows << u.Halvings
}

// countReuse follows the choice of all the block's pairs.
func (j *Joiner) countReuse() error {
	return j.block.EachWindow(1, func(window pack.Range, rows *rule.Rows) error {
		var reused int64
		j.picked = j.taken.AppendWithin(j.picked[:0], window)
		for _, row := range j.picked {
			reused += j.takenAgain.Count(window.Start + int64(row))
		}
		list := func(row int32) {
			j.Uses.add(rows.Numbers[row])
			if j.takenAgain.Has(window.Start + int64(row)) {
				j.Uses.add(rows.Numbers[row])
				reused--
			}
		}
		if j.block.Portions > 1 { // every portion has all the rows of B
			for _, row := range j.picked {
				list(row)
			}
			return nil
		}
		j.takenRows.Keep(nil)
		j.takenRows.Append(rows, j.picked)
		err := j.block.EachBorderRow(&j.takenRows, func(i int32, _ []layout.Placement) error {
			list(j.picked[i])
			return nil
		})
		j.block.Tally.Count(ReusedPartners, reused)
		return err
	})
}
