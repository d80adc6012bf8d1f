package find

import (
	"cmp"
	"math"

	"github.com/skybeam-project/skybeam/internal/engine/layout"
	"github.com/skybeam-project/skybeam/internal/engine/pack"
	"github.com/skybeam-project/skybeam/internal/match/kernel"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/schema"
)

// friends is the mode Friends. Each block finds the groups among its rows and copies.
// Groups that have a row in common are one; Resolve joins them, and tells the blocks the totals.
type friends struct{}

// What a job of Friends counts. LargestGroup is one of the maxima.
const (
	Groups       = "groups"
	Singles      = "singles"
	LargestGroup = "largest_group"
)

// Group sums up some rows of a group.
type Group struct {
	Size        int64
	First, best schema.RowNumber
	rank, rest  float64 // of best; the lower the better
}

func (g *Group) add(other Group) {
	if other.Size == 0 {
		return
	}
	if g.Size == 0 || cmp.Or(cmp.Compare(other.rank, g.rank), cmp.Compare(other.rest, g.rest), cmp.Compare(other.best, g.best)) < 0 {
		g.rank, g.rest, g.best = other.rank, other.rest, other.best
	}
	if g.Size == 0 || other.First < g.First {
		g.First = other.First
	}
	g.Size += other.Size
}

// membership is the message that a border row is in a group, which a block knows by another of its rows, the label.
type membership struct{ Label, Row schema.RowNumber }

func (membership) channel() channel { return membershipChannel }

// groupSum is the message that sums up a block's own rows of a group or, on its way back, all the group.
type groupSum struct {
	Label schema.RowNumber
	Block int64
	Group
}

func (groupSum) channel() channel { return groupSumChannel }

func (friends) Traits() Traits { return Traits{Groups: true} }

func (friends) Propose(b *Block, out *Outbox) error {
	return b.withKeysToPropose(0, func(keys []*rule.Rows) error {
		g, err := b.findGroups(keys[0])
		if err != nil {
			return err
		}
		numbers, told, sendsRows := keys[0].Numbers, map[int32]bool{}, b.hasStatistics()
		for row := 0; row < len(numbers) && err == nil; row++ {
			root := g.Find(int32(row))
			isSent := sendsRows && g.crosses[root] && !g.isCopy[row]
			if g.onBorder[row] || isSent {
				err = send(out, membership{numbers[root], numbers[row]}, toResolver)
			}
			if err == nil && isSent {
				err = out.sendKeys(b, 0, row)
			}
			if err == nil && g.onBorder[row] && !told[root] {
				told[root], err = true, send(out, groupSum{numbers[root], b.Number, g.sums[root]}, toResolver)
			}
		}
		return err
	})
}

func (friends) Resolve(b *Block, out *Outbox) error {
	return b.withKeys(b.statisticBytes(), func(keys []*rule.Rows) error {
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
		var parts []groupSum
		err := cmp.Or(
			receive(b, func(m *membership) {
				label, member := place(m.Label), place(m.Row)
				sets.Join(label, member)
			}),
			receive(b, func(part *groupSum) { parts = append(parts, *part) }),
		)
		if err != nil {
			return err
		}
		totals := make([]Group, len(sets))
		for _, part := range parts {
			totals[sets.Find(places[part.Label])].add(part.Group)
		}
		statistics := schema.NewBatch(b.statisticFields())
		placeOf := b.addStatistics(statistics, keys[0], len(sets), func(row int32) int32 { return sets.Find(places[keys[0].Numbers[row]]) })
		for _, part := range parts {
			group := sets.Find(places[part.Label])
			if b.hasStatistics() && part.Size > 0 {
				if err := out.sendStatistics(b, statistics, placeOf[group], &part); err != nil {
					return err
				}
			}
			part.Group = totals[group]
			if err := send(out, part, []layout.Placement{{Block: int32(part.Block)}}); err != nil {
				return err
			}
		}
		return nil
	})
}

// Choose gives the block's own rows with their groups.
func (friends) Choose(b *Block, into Result) error {
	if !b.IsSky() {
		return b.EachWindow(0, func(_ pack.Range, rows *rule.Rows) error {
			m := b.startMembers()
			for row := range rows.Len() {
				m.Groups = append(m.Groups, b.groupOfOne(rows, row))
			}
			if b.hasStatistics() {
				m.Statistics = schema.NewBatch(b.statisticFields())
				m.Places = b.addStatistics(m.Statistics, rows, rows.Len(), func(row int32) int32 { return row })
			}
			return b.addMembers(into, rows, make([]bool, rows.Len()))
		})
	}
	return b.withKeys(b.statisticBytes(), func(keys []*rule.Rows) error {
		g, err := b.findGroups(keys[0])
		if err != nil {
			return err
		}
		statistics, placeOf, err := b.completeGroups(g, keys[0])
		if err != nil {
			return err
		}
		return b.EachWindow(0, func(window pack.Range, rows *rule.Rows) error {
			m := b.startMembers()
			for row := int32(window.Start); row < int32(window.End); row++ {
				m.Groups = append(m.Groups, g.sums[g.Find(row)])
				if statistics != nil {
					m.Statistics, m.Places = statistics, append(m.Places, placeOf[g.Find(row)])
				}
			}
			return b.addMembers(into, rows, g.isCopy[window.Start:window.End])
		})
	})
}

// completeGroups takes in what Resolve says of the groups that cross a border. It returns
// any statistics of all the groups, and the place of each among them, at the row that stands for it.
func (b *Block) completeGroups(g *localGroups, rows *rule.Rows) (statistics schema.Batch, placeOf []int32, err error) {
	totals := map[schema.RowNumber]Group{}
	if err := receive(b, func(total *groupSum) { totals[total.Label] = total.Group }); err != nil {
		return nil, nil, err
	}
	var resolved map[schema.RowNumber]int32
	if b.hasStatistics() {
		statistics = schema.NewBatch(b.statisticFields())
		placeOf = b.addStatistics(statistics, rows, rows.Len(), func(row int32) int32 {
			if root := g.Find(row); !g.crosses[root] {
				return root
			}
			return kernel.None
		})
		resolved, err = b.receiveStatistics(statistics)
	}
	for root, crosses := range g.crosses {
		if crosses {
			g.sums[root] = totals[rows.Numbers[root]]
		}
		if crosses && placeOf != nil {
			placeOf[root] = resolved[rows.Numbers[root]]
		}
	}
	return statistics, placeOf, err
}

func (b *Block) startMembers() *Members {
	m := &b.members
	m.Rows, m.Places, m.Groups = m.Rows[:0], m.Places[:0], m.Groups[:0]
	return m
}

func (b *Block) groupOfOne(rows *rule.Rows, row int) Group {
	g := Group{Size: 1, First: rows.Numbers[row], best: rows.Numbers[row]}
	if rows.Rank[0] == nil {
		return g
	}
	g.rank, g.rest = rows.Rank[0][row], rows.Rank[1][row]
	if math.IsNaN(g.rank) {
		g.rank, g.rest = math.Inf(1), 0
	} else if b.Keep == KeepMax {
		g.rank, g.rest = -g.rank, -g.rest
	}
	return g
}

// localGroups is a block's groups. Each is summed up, over the block's own rows, at the row that stands for it.
type localGroups struct {
	kernel.Sets
	sums             []Group
	onBorder, isCopy []bool
	crosses          []bool // the group has a border row
}

func (b *Block) findGroups(rows *rule.Rows) (*localGroups, error) {
	g := &localGroups{sums: make([]Group, rows.Len()), onBorder: make([]bool, rows.Len()), isCopy: make([]bool, rows.Len()), crosses: make([]bool, rows.Len())}
	if err := b.kernel.Friends(b.search(rows, rows), &g.Sets); err != nil {
		return nil, err
	}
	err := b.EachBorderRow(rows, func(row int32, holders []layout.Placement) error {
		g.onBorder[row], g.isCopy[row] = true, int64(holders[0].Block) != b.Number
		g.crosses[g.Find(row)] = true
		return nil
	})
	for row := range rows.Len() {
		if !g.isCopy[row] {
			g.sums[g.Find(int32(row))].add(b.groupOfOne(rows, row))
		}
	}
	return g, err
}

// addMembers gives those rows of the loaded window that are the block's own, and that the choice keeps. The members have their groups.
func (b *Block) addMembers(into Result, rows *rule.Rows, isCopy []bool) error {
	m := &b.members
	var groups, singles, largest int64
	for row, number := range rows.Numbers {
		if isCopy[row] {
			continue
		}
		g := &m.Groups[row]
		largest = max(largest, g.Size)
		if g.Size == 1 {
			singles++
		} else if g.First == number {
			groups++
		}
		if b.Keep == KeepAll || g.Size == 1 || (b.Keep != KeepSingles && g.best == number) {
			m.Rows = append(m.Rows, int32(row))
		}
	}
	b.Tally.Count(Groups, groups)
	b.Tally.Count(Singles, singles)
	b.Tally.Raise(LargestGroup, float64(largest))
	return into.AddMembers(m)
}
