package xmatch

import (
	"math"
	"slices"

	"github.com/skybeam-project/skybeam/internal/engine/layout"
	"github.com/skybeam-project/skybeam/internal/engine/shuffle"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/schema"
)

// Under Best1, several rows of A may take the same row of B. A block counts those rows of
// B itself, unless another block has them too. It lists such rows for the launcher.

// countsReuse reports whether the job counts its ReusedPartners.
func (p *Plan) countsReuse() bool { return p.Find == Best1 && len(p.Catalogs) == 2 }

// partnerUses lists rows of B: once for each block that took them, and again if it did so twice.
// Past mostUses it keeps only a sample of the rows, one in 2^Halvings.
type partnerUses struct {
	Numbers  []schema.RowNumber
	Halvings uint
}

const mostUses = 1 << 18

func (u *partnerUses) drops(number schema.RowNumber) bool {
	return (number+1)*0x9e3779b97f4a7c15 >= math.MaxUint64>>u.Halvings
}

func (u *partnerUses) add(number schema.RowNumber) {
	if !u.drops(number) {
		u.Numbers = append(u.Numbers, number)
	}
	for len(u.Numbers) > mostUses {
		u.halveTo(u.Halvings + 1)
	}
}

func (u *partnerUses) halveTo(halvings uint) {
	u.Halvings = max(u.Halvings, halvings)
	u.Numbers = slices.DeleteFunc(u.Numbers, u.drops)
}

func (u *partnerUses) merge(other *partnerUses) {
	u.halveTo(other.Halvings)
	for _, number := range other.Numbers {
		u.add(number)
	}
}

// reused returns how many rows are listed more than once.
func (u *partnerUses) reused() (rows int64) {
	slices.Sort(u.Numbers)
	for i := 1; i < len(u.Numbers); i++ {
		if u.Numbers[i] == u.Numbers[i-1] && (i == 1 || u.Numbers[i] != u.Numbers[i-2]) {
			rows++
		}
	}
	return rows << u.Halvings
}

// countReuse follows the choice of all the block's pairs.
func (m *matcher) countReuse() error {
	return m.eachTile(1, func(tile shuffle.Range, rows *rule.Rows) error {
		var reused int64
		m.picked = m.taken.appendWithin(m.picked[:0], tile)
		for _, row := range m.picked {
			reused += m.takenAgain.count(tile.Start + int64(row))
		}
		list := func(row int32) {
			m.sample.Uses.add(rows.Numbers[row])
			if m.takenAgain.has(tile.Start + int64(row)) {
				m.sample.Uses.add(rows.Numbers[row])
				reused--
			}
		}
		if m.Shares > 1 { // every share has all the rows of B
			for _, row := range m.picked {
				list(row)
			}
			return nil
		}
		m.takenRows.Keep(nil)
		m.takenRows.Append(rows, m.picked)
		err := m.eachShared(&m.takenRows, func(i int32, _ []layout.Placement) error {
			list(m.picked[i])
			return nil
		})
		m.report.Count(ReusedPartners, reused)
		return err
	})
}
