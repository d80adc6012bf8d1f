package layout

import (
	"math/bits"
	"sync"
	"sync/atomic"

	"github.com/golang/geo/r3"

	"github.com/skybeam-project/skybeam/healpix"
)

// patch is the smallest cell that holds some of a catalogue's counted cells, with a ball around it.
type patch struct {
	healpix.Cell
	centre   r3.Vector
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
		v := bound.Centre.Vector()
		p.centre, p.radius = r3.Vector{X: v[0], Y: v[1], Z: v[2]}, bound.Radius.Radians()
		patches = append(patches, p)
	}
	return patches
}

func (p *patch) isLeaf() bool { return len(p.counts) == 1 }

func (p *patch) parts() []*patch {
	p.parted.Do(func() { p.children = patchesOf(p.counts, p.order, p.Order+1) })
	return p.children
}

// hides reports whether every point of from is nearer to all of p than to any of other. From far away, that
// holds of patches much closer together than from is wide, since its points all see them from one side.
//
// The nearer of two unit vectors has the greater dot product with a third. Moving that third by from's radius
// changes the difference of the products by at most that radius times the distance between the two.
func (p *patch) hides(other, from *patch) bool {
	const rounding = 1e-12
	apart := p.centre.Sub(other.centre)
	return from.centre.Dot(apart)-from.radius*apart.Norm() > p.playFor(from)+other.playFor(from)+rounding
}

// playFor bounds how far the dot product of a point of from with one of p is from its product with p's centre.
// A step of p's radius along the sphere counts only by the sine of the angle to that point, and by its own curve.
func (p *patch) playFor(from *patch) float64 {
	return p.radius * min(from.centre.Cross(p.centre).Norm()+from.radius+p.radius, 1)
}
