package layout

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
)

// Counts is how many of a catalogue's rows are in each cell that has any, at about the finest order that gives at most Most such cells.
type Counts struct {
	Order, Most int
	// Slots is a hash table, which is kept at most half full. Used of them have a cell.
	Slots []Count
	Used  int
}

// Count is a cell's index and its rows.
type Count struct {
	Index uint64
	Rows  int64
}

// NewCounts returns the counts of no rows.
func NewCounts(most int) *Counts {
	const finest, fewestSlots = 17, 64 // cells of under 2 arcseconds
	return &Counts{Order: finest, Most: max(most, 12), Slots: make([]Count, fewestSlots)}
}

// Add counts the points that are not missing.
func (c *Counts) Add(points healpix.Points) {
	for _, fineCell := range points.FineCells() {
		if fineCell != healpix.FineCells && c.put(Count{fineCell.Cell(c.Order).Index, 1}) {
			c.makeRoom()
		}
	}
}

// isDense reports whether each cell has a slot of its own.
func (c *Counts) isDense() bool { return 12<<(2*c.Order) <= len(c.Slots) }

// put reports whether the cell is new.
func (c *Counts) put(count Count) bool {
	last, at := uint64(len(c.Slots)-1), count.Index
	if !c.isDense() {
		at = at * 0x9e3779b97f4a7c15 >> bits.LeadingZeros64(last)
	}
	for ; ; at = (at + 1) & last {
		switch slot := &c.Slots[at]; {
		case slot.Rows == 0:
			*slot, c.Used = count, c.Used+1
			return true
		case slot.Index == count.Index:
			slot.Rows += count.Rows
			return false
		}
	}
}

func (c *Counts) makeRoom() {
	for isTime := c.Used == fewCells; isTime && c.Order > 0 && c.seemsTooFine(); {
		c.rebuild(c.Order-1, len(c.Slots))
	}
	if cells := 12 << (2 * c.Order); c.Used >= fewCells/4 && cells <= c.Most && !c.isDense() {
		c.rebuild(c.Order, 1<<bits.Len(uint(cells)))
	}
	if 2*c.Used > len(c.Slots) && !c.isDense() {
		c.rebuild(c.Order, 2*len(c.Slots))
	}
	for c.Used > c.Most {
		c.rebuild(c.Order-1, len(c.Slots))
	}
}

// At fewCells it costs little to choose a coarser order, and much less than once the table is full.
const fewCells = 4096

// seemsTooFine judges the number of cells by how many rows have fallen in one that had a row already.
func (c *Counts) seemsTooFine() bool {
	var rows int64
	for _, count := range c.Slots {
		rows += count.Rows
	}
	return (rows-int64(c.Used))*int64(c.Most) < 2*rows*rows
}

func (c *Counts) rebuild(order, slots int) {
	old := *c
	c.Order, c.Slots, c.Used = order, make([]Count, slots), 0
	for _, count := range old.Slots {
		if count.Rows > 0 {
			c.put(Count{count.Index >> (2 * (old.Order - order)), count.Rows})
		}
	}
}

// Merge takes in the counts of other rows.
func (c *Counts) Merge(other *Counts) {
	// Cells come in the order of their hashes, in which they would pile up in a smaller table.
	c.rebuild(min(c.Order, other.Order), max(len(c.Slots), len(other.Slots)))
	for _, count := range other.Slots {
		if count.Rows > 0 && c.put(Count{count.Index >> (2 * (other.Order - c.Order)), count.Rows}) {
			c.makeRoom()
		}
	}
}

func (c *Counts) sorted() []Count {
	counts := slices.DeleteFunc(slices.Clone(c.Slots), func(count Count) bool { return count.Rows == 0 })
	slices.SortFunc(counts, func(a, b Count) int { return cmp.Compare(a.Index, b.Index) })
	return counts
}

// patch is the smallest cell that holds some of a catalogue's counted cells, with a ball around it.
type patch struct {
	healpix.Cell
	centre   [3]float64
	radius   float64
	rows     int64
	counts   []Count
	order    int // of the counts
	children []*patch
	// neededBy is the last block that was noted to need it, counting from 1.
	neededBy int32
}

// patchesOf returns those of the counted cells within each cell of an order.
func patchesOf(counts []Count, countOrder, order int) (patches []*patch) {
	for shift := 2 * (countOrder - order); len(counts) > 0; {
		p, n := &patch{order: countOrder}, 0
		for ; n < len(counts) && counts[n].Index>>shift == counts[0].Index>>shift; n++ {
			p.rows += counts[n].Rows
		}
		coarser := (bits.Len64(counts[0].Index^counts[n-1].Index) + 1) / 2
		p.Cell, p.counts, counts = healpix.Cell{Order: countOrder - coarser, Index: counts[0].Index >> (2 * coarser)}, counts[:n], counts[n:]
		bound := p.Bound()
		p.centre, p.radius = bound.Centre.Vector(), bound.Radius.Radians()
		patches = append(patches, p)
	}
	return patches
}

func (p *patch) isLeaf() bool { return len(p.counts) == 1 }

func (p *patch) parts() []*patch {
	if p.children == nil {
		p.children = patchesOf(p.counts, p.order, p.Order+1)
	}
	return p.children
}
