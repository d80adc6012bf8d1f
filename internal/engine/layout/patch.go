package layout

import (
	"math/bits"
	"sync"
	"sync/atomic"

	"github.com/skybeam-project/skybeam/healpix"
)

// patch is the smallest cell that holds some of a catalogue's counted cells, with a ball around it.
type patch struct {
	healpix.Cell
	centre   [3]float64
	radius   float64
	rows     int64
	counts   []Count
	order    int // of the counts
	children []*patch
	parted   sync.Once
	// neededBy is the last block that was noted to need it, counting from 1.
	neededBy atomic.Int32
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
	p.parted.Do(func() { p.children = patchesOf(p.counts, p.order, p.Order+1) })
	return p.children
}
