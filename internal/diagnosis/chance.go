package diagnosis

import (
	"errors"
	"math"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/kernel"
)

// Unrelated rows are as common just outside the radius as inside it, where true
// pairs hide them. So the sampled rows are paired in a ring outside the radius: the
// nearest that holds enough pairs, which follows the density as closely as the
// sample can. Each pair there stands for chance pairs in the area where its rows
// would still have been kept.
const (
	ringRatio   = 1.5
	ringsAtOnce = 4
	enoughPairs = 500
	// Past mostPairs, fewer rows of A will do.
	mostPairs = 1 << 17
	// Past widestRing the density is no longer local in any sense.
	widestRing = 30 * healpix.Degree
)

type ring struct {
	inner, outer healpix.Angle
	pairs        [][2]int32
	share        float64 // of A's sample that was paired
}

func capArea(radius healpix.Angle) float64 {
	sin := math.Sin(min(radius, 180).Radians() / 2)
	return sin * sin
}

func (r *ring) density() float64 {
	return float64(len(r.pairs)) / r.share / (capArea(r.outer) - capArea(r.inner))
}

// findRing returns nil if the radius is too large to have a ring round it.
func findRing(a, b healpix.Points, radius healpix.Angle) *ring {
	var m kernel.Matcher
	var before *ring
	// Start where the pairs could first be enough, were all the rows in a tenth of a square degree.
	inner := max(radius, healpix.Angle(math.Sqrt(0.1*enoughPairs/math.Max(float64(a.Len())*float64(b.Len()), 1)/(math.Pi*1.25))))
	for inner = min(inner, max(radius, healpix.Arcmin)); inner < widestRing; inner = before.outer {
		for _, next := range countRings(&m, a, b, inner) {
			// A ring that is much denser than the next still has true pairs, from a radius that is too small.
			if before != nil && len(before.pairs) >= enoughPairs && before.density() <= 1.25*next.density() {
				return before
			}
			// A density that keeps falling is that of a cluster, and the nearest ring is the best guess.
			if before != nil && len(next.pairs) >= 40*enoughPairs {
				return before
			}
			before = &next
		}
	}
	return before
}

func countRings(m *kernel.Matcher, a, b healpix.Points, inner healpix.Angle) []ring {
	rings := make([]ring, ringsAtOnce)
	for i := range rings {
		rings[i] = ring{inner: inner, outer: inner * ringRatio, share: 1}
		inner *= ringRatio
	}
	tooMany := errors.New("too many")
	for step := 1; ; step *= 8 {
		some, total := healpix.Points{}, 0
		for i := 0; i < a.Len(); i += step {
			some.RA, some.Dec = append(some.RA, a.RA[i]), append(some.Dec, a.Dec[i])
		}
		err := m.All(kernel.Search{A: kernel.Rows{Points: some}, B: kernel.Rows{Points: b}, Radius: min(inner, 180)}, func(p kernel.Pairs) error {
			for i, sep := range p.Sep {
				for k := range rings {
					if sep > rings[k].inner && sep <= rings[k].outer {
						rings[k].pairs = append(rings[k].pairs, [2]int32{p.A[i] * int32(step), p.B[i]})
					}
				}
			}
			if total += len(p.Sep); total > mostPairs && some.Len() > 1 {
				return tooMany
			}
			return nil
		})
		if err == nil {
			return rings
		}
		for k := range rings {
			rings[k].pairs, rings[k].share = rings[k].pairs[:0], 1/float64(8*step)
		}
	}
}

// Chance is the pairs that unrelated rows are expected to give.
type Chance struct {
	limits []healpix.Angle // for each pair in the ring, how far out it would have been kept
	weight float64
}

// Within returns how many chance pairs are expected at up to a separation.
func (c *Chance) Within(sep healpix.Angle) (pairs float64) {
	for _, limit := range c.limits {
		pairs += capArea(min(limit, sep))
	}
	return pairs * c.weight
}

func (j *Job) chance(s *Sample, radius healpix.Angle) *Chance {
	r := findRing(pointsOf(s.Rows[0]), pointsOf(s.Rows[1]), radius)
	if r == nil {
		return nil
	}
	c := &Chance{weight: float64(j.Strides[0]) * float64(j.Strides[1]) / r.share / (capArea(r.outer) - capArea(r.inner))}
	for _, pair := range r.pairs {
		rows := [2]Row{s.Rows[0][pair[0]], s.Rows[1][pair[1]]}
		limit := j.Reach(rows[0].Reach, rows[1].Reach)
		for catalogue, row := range rows {
			// A row that keeps only its best would have taken a stranger only from nearer than the partner that it has.
			if taken, paired := s.Furthest[catalogue][KeyOf(row.Point)]; paired && j.Exclusive[catalogue] {
				limit = min(limit, taken)
			}
		}
		c.limits = append(c.limits, limit)
	}
	return c
}
