package xmatch

import (
	"cmp"
	"math"

	"github.com/skybeam-project/skybeam/internal/engine/layout"
	"github.com/skybeam-project/skybeam/internal/engine/shuffle"
	"github.com/skybeam-project/skybeam/internal/match/kernel"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/schema"
)

// Friends: each block finds the groups among its rows and copies. Groups that
// share a row are one; Settle joins them, and tells the blocks the totals.

// group sums up some rows of a group.
type group struct {
	size        int64
	first, best schema.RowNumber
	rank, rest  float64 // of best; the lower the better
}

func (g *group) add(other group) {
	if other.size == 0 {
		return
	}
	if g.size == 0 || cmp.Or(cmp.Compare(other.rank, g.rank), cmp.Compare(other.rest, g.rest), cmp.Compare(other.best, g.best)) < 0 {
		g.rank, g.rest, g.best = other.rank, other.rest, other.best
	}
	if g.size == 0 || other.first < g.first {
		g.first = other.first
	}
	g.size += other.size
}

// groupNote is a note on the group that a block knows by one of its rows, the label.
// A note that only says that the group has a shared row has the Count isMember.
func groupNote(label schema.RowNumber, g group, from int64) note {
	return note{Row: label, Partner: g.best, Score: g.rank, Count: g.size, First: g.first, From: from, Rest: g.rest}
}

const isMember = -1

func (n *note) group() group { return group{n.Count, n.First, n.Partner, n.Score, n.Rest} }

func (p *Plan) groupOfOne(rows *rule.Rows, row int) group {
	g := group{size: 1, first: rows.Numbers[row], best: rows.Numbers[row]}
	if rows.Rank[0] != nil {
		if g.rank, g.rest = rows.Rank[0][row], rows.Rank[1][row]; math.IsNaN(g.rank) {
			g.rank, g.rest = math.Inf(1), 0
		} else if p.Keep == KeepMax {
			g.rank, g.rest = -g.rank, -g.rest
		}
	}
	return g
}

// localGroups is a block's groups. Each is summed up, over the block's own rows, at the row that stands for it.
type localGroups struct {
	kernel.Sets
	sums         []group
	shared, copy []bool
}

func (b *block) findGroups(rows *rule.Rows) (*localGroups, error) {
	g := &localGroups{sums: make([]group, rows.Len()), shared: make([]bool, rows.Len()), copy: make([]bool, rows.Len())}
	if err := b.kernel.Friends(rows.Rows, b.plan.Rule.Radius, &g.Sets); err != nil {
		return nil, err
	}
	err := b.eachShared(rows, func(row int32, holders []layout.Placement) error {
		g.shared[row], g.copy[row] = true, int64(holders[0].Block) != b.Block
		return nil
	})
	for row := range rows.Len() {
		if !g.copy[row] {
			g.sums[g.Find(int32(row))].add(b.plan.groupOfOne(rows, row))
		}
	}
	return g, err
}

func (s *selector) noteGroups(keys []*rule.Rows) error {
	g, err := s.findGroups(keys[0])
	numbers, told := keys[0].Numbers, map[int32]bool{}
	for row := 0; row < len(numbers) && err == nil; row++ {
		if !g.shared[row] {
			continue
		}
		root := g.Find(int32(row))
		if err = s.post.send(note{Row: numbers[root], Partner: numbers[row], Count: isMember}, settleBlock); err == nil && !told[root] {
			told[root], err = true, s.post.send(groupNote(numbers[root], g.sums[root], s.Block), settleBlock)
		}
	}
	return err
}

func (s settler) settleGroups() error {
	var sets kernel.Sets
	places := map[schema.RowNumber]int32{}
	place := func(number schema.RowNumber) int32 {
		at, ok := places[number]
		if !ok {
			at = int32(len(sets))
			places[number], sets = at, append(sets, at)
		}
		return at
	}
	var parts []note
	err := s.eachNote(func(n note) {
		if label := place(n.Row); n.Count == isMember {
			member := place(n.Partner)
			sets.Join(label, member)
		} else {
			parts = append(parts, n)
		}
	})
	sums := make([]group, len(sets))
	for i := range parts {
		sums[sets.Find(places[parts[i].Row])].add(parts[i].group())
	}
	for i := 0; i < len(parts) && err == nil; i++ {
		err = s.post.send(groupNote(parts[i].Row, sums[sets.Find(places[parts[i].Row])], 0), []layout.Placement{{Block: int32(parts[i].From)}})
	}
	return err
}

// writeGroups writes the block's own rows with their groups.
func (m *matcher) writeGroups(keys []*rule.Rows) error {
	g, err := m.findGroups(keys[0])
	if err != nil {
		return err
	}
	totals, err := m.bestNotes(keys[0].Numbers)
	if err != nil {
		return err
	}
	for row, number := range keys[0].Numbers {
		if g.Sets[row] == int32(row) {
			if total, crosses := totals[number]; crosses {
				g.sums[row] = total.group()
			}
		}
	}
	return m.eachTile(0, func(tile shuffle.Range, rows *rule.Rows) error {
		return m.writeMembers(rows, func(row int) (group, bool) {
			return g.sums[g.Find(int32(tile.Start)+int32(row))], !g.copy[int(tile.Start)+row]
		})
	})
}

// writeMembers writes those rows of the loaded tile that are the block's own, and that the mode keeps.
func (m *matcher) writeMembers(rows *rule.Rows, groupOf func(row int) (g group, own bool)) error {
	m.rows.groups, m.picked = m.rows.groups[:0], m.picked[:0]
	var groups, singles, largest int64
	for row, number := range rows.Numbers {
		g, own := groupOf(row)
		if m.rows.groups = append(m.rows.groups, g); !own {
			continue
		}
		largest = max(largest, g.size)
		if g.size == 1 {
			singles++
		} else if g.first == number {
			groups++
		}
		if keep := m.plan.Keep; keep == KeepAll || g.size == 1 || (keep != KeepSingles && g.best == number) {
			m.picked = append(m.picked, int32(row))
		}
	}
	m.report.Count(Groups, groups)
	m.report.Count(Singles, singles)
	m.report.Raise(LargestGroup, float64(largest))
	return m.rows.writeAlone(0, m.sides[0].Tile, m.picked)
}
