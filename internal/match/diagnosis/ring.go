package diagnosis

import (
	"errors"
	"math"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/match/kernel"
)

// A ringNumber names a range of separations. Each ring ends ringRatio times further out than the one before.
type ringNumber int

const (
	ringRatio = 1.5
	// leastShift is where ring 0 starts. Repeated detections of one object lie closer together.
	leastShift = 15 * healpix.Arcsec
)

func (n ringNumber) inner() healpix.Angle {
	return leastShift * healpix.Angle(math.Pow(ringRatio, float64(n)))
}

func (n ringNumber) outer() healpix.Angle { return (n + 1).inner() }

func (n ringNumber) area() float64 { return capArea(n.outer()) - capArea(n.inner()) }

// ringAt returns the ring that a separation is in.
func ringAt(sep healpix.Angle) ringNumber {
	return ringNumber(math.Floor(math.Log(float64(sep/leastShift)) / math.Log(ringRatio)))
}

// capArea returns the share of the sky that is within a radius.
func capArea(radius healpix.Angle) float64 {
	sin := math.Sin(min(radius, 180).Radians() / 2)
	return sin * sin
}

// capRadius is the inverse of capArea.
func capRadius(area float64) healpix.Angle {
	return healpix.Angle(2*math.Asin(math.Sqrt(min(area, 1)))) * healpix.Radian
}

// ring is the pairs of two samples that lie in one ring, or further in.
type ring struct {
	number        ringNumber
	inner, outer  healpix.Angle
	samples       [2]*RowSample
	pairs, inside []pair
}

type pair struct {
	rows [2]int32
	sep  healpix.Angle
}

func (r *ring) weight() float64 {
	return r.samples[0].Halvings.Weight() * r.samples[1].Halvings.Weight()
}

// density returns how many pairs the whole catalogues would have, were the ring's density that of the whole sky.
func (r *ring) density() float64 { return float64(len(r.pairs)) * r.weight() / r.number.area() }

// between counts the pairs that are further apart than from, and no further than to.
func (r *ring) between(from, to healpix.Angle) (pairs float64) {
	for _, some := range [][]pair{r.inside, r.pairs} {
		for _, p := range some {
			if p.sep > from && p.sep <= to {
				pairs++
			}
		}
	}
	return pairs
}

// isPastTruePairs reports whether the ring lies so far out that the pairs up to its edge are far more than one for each object.
func (r *ring) isPastTruePairs() bool {
	const pairsEach = 2.7
	objects := min(r.samples[0].standsFor(), r.samples[1].standsFor())
	return float64(len(r.pairs)+len(r.inside))*r.weight() >= pairsEach*objects
}

// ringSearch pairs two samples in ring after ring, and thins them where the pairs are too many.
type ringSearch struct {
	kernel  *kernel.Matcher
	samples [2]*RowSample
	// keepsSecond says that only the first sample may be thinned.
	keepsSecond bool
	mostPairs   int
}

func newRingSearch(matcher *kernel.Matcher, a, b *RowSample, mostPairs int) *ringSearch {
	return &ringSearch{kernel: matcher, samples: [2]*RowSample{a, b}, mostPairs: mostPairs}
}

var errTooMany = errors.New("too many pairs")

func (s *ringSearch) find(n ringNumber) (*ring, error) {
	for {
		r := &ring{number: n, inner: n.inner(), outer: n.outer(), samples: s.samples}
		search := kernel.Search{A: kernel.Rows{Points: s.samples[0].Points}, B: kernel.Rows{Points: s.samples[1].Points}, Radius: min(r.outer, 180)}
		err := s.kernel.All(search, func(p kernel.Pairs) error {
			for i, sep := range p.Sep {
				if found := (pair{[2]int32{p.A[i], p.B[i]}, sep}); sep > r.inner {
					r.pairs = append(r.pairs, found)
				} else {
					r.inside = append(r.inside, found)
				}
			}
			if len(r.pairs)+len(r.inside) > s.mostPairs {
				return errTooMany
			}
			return nil
		})
		if !errors.Is(err, errTooMany) {
			return r, err
		}
		larger := 0
		if !s.keepsSecond && s.samples[1].Len() > s.samples[0].Len() {
			larger = 1
		}
		s.samples[larger] = s.samples[larger].thinned(1)
	}
}

// next returns the first ring after r that could have so many pairs, were their density the same.
func (r *ring) next(wanted float64) ringNumber {
	n := r.number + 1
	for pairs := float64(len(r.pairs)+3) * ringRatio * ringRatio; 1.5*pairs < wanted; pairs *= ringRatio * ringRatio {
		n++
	}
	return n
}
