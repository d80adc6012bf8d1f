package find

import (
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine/layout"
	"github.com/skybeam-project/skybeam/internal/engine/pack"
	"github.com/skybeam-project/skybeam/internal/match/kernel"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/schema"
)

// merging is the mode Merge. Each block makes the objects of the groups that have no border row, and Resolve those of
// the others. An object is written by the block of its anchor, which is its row of the earliest catalogue. The margins
// are as wide as a chain through all the catalogues, so that block has every one of the object's rows.
type merging struct{}

// What a merge counts: the objects that so many catalogues have seen, and those that were split from a crowded group.
const (
	SeenBy  schema.Counter = "seen_by"
	Crowded string         = "crowded"
)

// Objects is results that have a row from any of the catalogues.
type Objects struct {
	// Rows has, for each catalogue, its rows as the block counts them, or kernel.None.
	Rows    [][]int64
	Centres []Centre
	Crowded []bool
}

// rowName names a row of any catalogue.
type rowName struct {
	Catalogue int64
	Number    schema.RowNumber
}

// member is the message that a row is in the object of an anchor.
type member struct {
	Row, Anchor rowName
	Crowded     bool
}

func (member) channel() channel { return memberChannel }

func (merging) Traits() Traits { return Traits{Groups: true, Merges: true} }

func (merging) Propose(b *Block, out *Outbox) error {
	return b.withLinks(b.withKeysToPropose, func(keys []*rule.Rows, mostLinks int64) error {
		isOpen, isCopy, err := b.mergeWithin(keys, mostLinks)
		for row := 0; row < len(isCopy) && err == nil; row++ {
			if isOpen[b.merged.Groups[row]] && !isCopy[row] {
				catalogue, within := b.merged.Locate(int32(row))
				err = out.sendKeys(b, catalogue, int(within))
			}
		}
		return err
	})
}

func (merging) Resolve(b *Block, out *Outbox) error {
	return b.withLinks(b.withKeys, func(keys []*rule.Rows, mostLinks int64) error {
		o, err := &b.merged, b.findObjects(keys, mostLinks)
		for row := int32(0); int(row) < len(o.Groups) && err == nil; row++ {
			anchor := o.Objects.Find(row)
			catalogue, within := o.Locate(anchor)
			home := b.Layout.BlockOf(healpix.FineCellAt(keys[catalogue].At(int(within))))
			err = send(out, member{b.nameOf(keys, row), b.nameOf(keys, anchor), o.Crowded[o.Groups[row]]}, []layout.Placement{{Block: home}})
		}
		return err
	})
}

// Choose gives the objects that were made here, and those of Resolve whose anchor is the block's own.
func (merging) Choose(b *Block, into Result) error {
	if !b.IsSky() {
		return b.addLoneRows(into)
	}
	return b.withLinks(b.withKeys, func(keys []*rule.Rows, mostLinks int64) error {
		isOpen, _, err := b.mergeWithin(keys, mostLinks)
		if err != nil {
			return err
		}
		o, open := &b.merged, map[rowName]int32{}
		chains := objectChains{slices.Repeat([]int32{kernel.None}, len(isOpen)), make([]bool, len(isOpen)), make([]bool, len(isOpen))}
		for row, group := range o.Groups {
			if isOpen[group] {
				open[b.nameOf(keys, int32(row))] = int32(row)
			} else {
				chains.add(int32(row), o.Objects.Find(int32(row)), o.Crowded[group])
			}
		}
		if err := receive(b, func(m *member) { chains.add(open[m.Row], open[m.Anchor], m.Crowded) }); err != nil {
			return err
		}
		return b.addChains(into, keys, chains)
	})
}

func (b *Block) nameOf(keys []*rule.Rows, row int32) rowName {
	catalogue, within := b.merged.Locate(row)
	return rowName{int64(catalogue), keys[catalogue].Numbers[within]}
}

func (b *Block) findObjects(keys []*rule.Rows, mostLinks int64) error {
	rows := make([]kernel.Rows, len(keys))
	for i := range keys {
		rows[i] = keys[i].Rows
	}
	return b.kernel.Objects(rows, func(i, j int) kernel.Search { return b.search(keys[i], keys[j]) }, &b.merged, mostLinks)
}

// mergeWithin also marks the groups that have a border row, at the rows that stand for them, and the rows that are copies.
func (b *Block) mergeWithin(keys []*rule.Rows, mostLinks int64) (isOpen, isCopy []bool, err error) {
	if err := b.findObjects(keys, mostLinks); err != nil {
		return nil, nil, err
	}
	o := &b.merged
	isOpen, isCopy = make([]bool, len(o.Groups)), make([]bool, len(o.Groups))
	for catalogue := 0; catalogue < len(keys) && err == nil; catalogue++ {
		err = b.EachBorderRow(keys[catalogue], func(row int32, holders []layout.Placement) error {
			row += o.Starts[catalogue]
			isOpen[o.Groups[row]], isCopy[row] = true, int64(holders[0].Block) != b.Number
			return nil
		})
	}
	return isOpen, isCopy, err
}

// objectChains leads from each anchor through the other rows of its object.
type objectChains struct {
	next              []int32
	isAnchor, crowded []bool
}

func (c objectChains) add(row, anchor int32, crowded bool) {
	if row == anchor {
		c.isAnchor[row], c.crowded[row] = true, crowded
	} else {
		c.next[row], c.next[anchor] = c.next[anchor], row
	}
}

const objectsAtOnce = 16 << 10

func (b *Block) addChains(into Result, keys []*rule.Rows, chains objectChains) error {
	rows := make([]int64, len(keys))
	for anchor, isAnchor := range chains.isAnchor {
		if !isAnchor {
			continue
		}
		for catalogue := range rows {
			rows[catalogue] = kernel.None
		}
		for row := int32(anchor); row != kernel.None; row = chains.next[row] {
			catalogue, within := b.merged.Locate(row)
			rows[catalogue] = int64(within)
		}
		for catalogue, row := range rows {
			if row != kernel.None {
				b.positions.add(keys[catalogue].At(int(row)), keys[catalogue].Weight(int32(row)))
			}
		}
		if err := b.addObject(into, rows, chains.crowded[anchor]); err != nil {
			return err
		}
	}
	return b.passObjects(into)
}

// addLoneRows makes an object of each row of a block that is not of the sky.
func (b *Block) addLoneRows(into Result) (err error) {
	for catalogue := 0; catalogue < len(b.Inputs) && err == nil; catalogue++ {
		alone := slices.Repeat([]int64{kernel.None}, len(b.Inputs))
		err = b.EachWindow(catalogue, func(window pack.Range, rows *rule.Rows) error {
			for row := range rows.Len() {
				alone[catalogue] = window.Start + int64(row)
				b.positions.add(rows.At(row), 0)
				if err := b.addObject(into, alone, false); err != nil {
					return err
				}
			}
			return b.passObjects(into)
		})
	}
	return err
}

// addObject follows the adding of its rows' positions.
func (b *Block) addObject(into Result, rows []int64, crowded bool) error {
	o := &b.objects
	if o.Rows == nil {
		o.Rows, b.seenBy = make([][]int64, len(rows)), make([]int64, len(rows)+1)
	}
	for catalogue, row := range rows {
		o.Rows[catalogue] = append(o.Rows[catalogue], row)
	}
	b.seenBy[len(b.positions.points)]++
	if crowded {
		b.Tally.Count(Crowded, 1)
	}
	o.Centres, o.Crowded = append(o.Centres, b.positions.take()), append(o.Crowded, crowded)
	if len(o.Centres) < objectsAtOnce {
		return nil
	}
	return b.passObjects(into)
}

func (b *Block) passObjects(into Result) error {
	o := &b.objects
	err := into.AddObjects(o)
	for catalogue := range o.Rows {
		o.Rows[catalogue] = o.Rows[catalogue][:0]
		b.Tally.Count(SeenBy.Of(catalogue+1), b.seenBy[catalogue+1])
	}
	o.Centres, o.Crowded = o.Centres[:0], o.Crowded[:0]
	clear(b.seenBy)
	return err
}
