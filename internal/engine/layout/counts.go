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
	// Slots is one for each cell of the sky, or else a hash table that is kept at most half full. Used of them have a cell.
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

// makeRoom follows a new cell.
func (c *Counts) makeRoom() {
	for isTime := c.Used == fewCells; isTime && c.Order > 0 && c.seemsTooFine(); {
		c.rebuild(c.Order-1, len(c.Slots))
	}
	for c.Used > c.Most {
		c.rebuild(c.Order-1, len(c.Slots))
	}
	// A table that will soon have a slot for every cell of the sky may as well have them now.
	if cells := 12 << (2 * c.Order); !c.isDense() && cells <= 2*c.Most && c.Used >= fewCells/4 {
		c.rebuild(c.Order, cells)
	} else if !c.isDense() && 2*c.Used > len(c.Slots) {
		c.rebuild(c.Order, 2*len(c.Slots))
	}
}

// At fewCells it costs little to choose a coarser order, and much less than once the table is full.
const fewCells = 4096

// seemsTooFine judges the number of cells by how many rows have fallen in one that had a row already. That
// tells only while they are few. It allows four times as many cells as they imply, since crowded ones hide the sparse.
func (c *Counts) seemsTooFine() bool {
	var rows int64
	for _, count := range c.Slots {
		rows += count.Rows
	}
	repeats := rows - int64(c.Used)
	return 8*repeats < rows && repeats*int64(c.Most) < 2*rows*rows
}

func (c *Counts) rebuild(order, slots int) {
	old := *c
	c.Order, c.Slots, c.Used = order, make([]Count, min(1<<bits.Len(uint(slots-1)), 12<<(2*order))), 0
	clear(c.Slots) // fresh pages that were read before they were written would each fault twice
	for _, count := range old.Slots {
		if count.Rows > 0 {
			c.put(Count{count.Index >> (2 * (old.Order - order)), count.Rows})
		}
	}
}

// Merge takes in the counts of other rows.
func (c *Counts) Merge(other *Counts) {
	// Cells come in the order of their hashes, in which they would pile up in a smaller table.
	if order := min(c.Order, other.Order); order < c.Order || len(other.Slots) > len(c.Slots) {
		c.rebuild(order, max(len(c.Slots), len(other.Slots)))
	}
	for _, count := range other.Slots {
		if count.Rows > 0 && c.put(Count{count.Index >> (2 * (other.Order - c.Order)), count.Rows}) {
			c.makeRoom()
		}
	}
}

func (c *Counts) sorted() []Count {
	counts := make([]Count, 0, c.Used)
	for _, count := range c.Slots {
		if count.Rows > 0 {
			counts = append(counts, count)
		}
	}
	slices.SortFunc(counts, func(a, b Count) int { return cmp.Compare(a.Index, b.Index) })
	return counts
}
