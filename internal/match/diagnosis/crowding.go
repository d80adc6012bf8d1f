package diagnosis

import (
	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/match/kernel"
)

// crowding is how closely the probes' own catalogue is packed. It tells a compact cluster, where
// both catalogues have many unrelated rows, from one object that the other catalogue lists many times.
type crowding struct {
	kernel *kernel.Matcher
	rows   *RowSample
}

func (c crowding) pairsOutTo(n ringNumber) (*ring, error) {
	const mostPairs = 16 << 10
	return newRingSearch(c.kernel, c.rows, c.rows, mostPairs).find(n)
}

// firstRing returns the nearest ring in which no row is taken to be a repeated detection of a probe's object.
func (c crowding) firstRing() (ringNumber, error) {
	const nearest, othersEach, ownScatter = ringNumber(-5), 0.3, healpix.Arcsec // the first starts at 2 arcseconds
	r, err := c.pairsOutTo(-1)
	if err != nil {
		return 0, err
	}
	most := othersEach * c.rows.standsFor() / r.weight()
	n := ringNumber(0)
	for n > nearest && r.between(ownScatter, n.inner()) > most {
		n--
	}
	return n, nil
}

// excess returns how many more pairs the catalogue has with itself, between two separations, than the density in a ring explains.
func (c crowding) excess(from, to healpix.Angle, background ringNumber) (float64, error) {
	const leastEvidence = 5
	r, err := c.pairsOutTo(background)
	if err != nil {
		return 0, err
	}
	found, chance := r.between(from, to), float64(len(r.pairs))*max(capArea(to)-capArea(from), 0)/background.area()
	if evidenceOf(found/2, chance/2+0.5) < leastEvidence { // each pair is there both ways round
		return 0, nil
	}
	return (found - chance) * r.weight(), nil
}
