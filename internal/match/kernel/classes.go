package kernel

import (
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
)

// classes is one side's rows sorted by reach, so that a few far-reaching rows do not widen the search for the rest.
type classes []class

type class struct {
	healpix.Points
	rows  []int32
	reach float64 // the greatest
}

// sort puts in the first class the rows that reach up to base, and in each next one those up to four times further.
func (c *classes) sort(rows Rows, base float64) {
	for i := range *c {
		k := &(*c)[i]
		k.RA, k.Dec, k.rows, k.reach = k.RA[:0], k.Dec[:0], k.rows[:0], 0
	}
	for row, reach := range rows.Reach {
		i := 0
		for most := base; reach > most; most *= 4 {
			i++
		}
		for len(*c) <= i {
			*c = append(*c, class{})
		}
		k := &(*c)[i]
		k.RA, k.Dec, k.rows = append(k.RA, rows.RA[row]), append(k.Dec, rows.Dec[row]), append(k.rows, int32(row))
		if reach > k.reach {
			k.reach = reach
		}
	}
}

// usualReach returns the median of a few rows' reaches.
func usualReach(rows Rows) float64 {
	var few [31]float64
	for i := 0; i < len(few) && rows.Len() > 0; i++ {
		few[i] = rows.Reach[i*rows.Len()/len(few)]
	}
	slices.Sort(few[:])
	return few[len(few)/2]
}

// sweepClasses searches each class of A with each of B, out to the sum of their reaches.
func (m *Matcher) sweepClasses(s *Search, test func(a, b []int32) error) error {
	base := max(2*(usualReach(s.A)+usualReach(s.B)), healpix.Mas.Degrees())
	m.classes[0].sort(s.A, base)
	m.classes[1].sort(s.B, base)
	for _, a := range m.classes[0] {
		for _, b := range m.classes[1] {
			if a.Len() == 0 || b.Len() == 0 {
				continue
			}
			err := m.sweep(newSweep(a.Points, b.Points, healpix.Angle(a.reach+b.reach), func(rowsA, rowsB []int32) error {
				for i := range rowsA {
					rowsA[i], rowsB[i] = a.rows[rowsA[i]], b.rows[rowsB[i]]
				}
				return test(rowsA, rowsB)
			}))
			if err != nil {
				return err
			}
		}
	}
	return nil
}
