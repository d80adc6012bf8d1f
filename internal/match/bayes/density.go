// Package bayes gives each candidate the probability that it is the true
// counterpart (Budavári and Szalay 2008), in the form of NWAY's p_any and p_i.
package bayes

import (
	"math"
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
)

// sampleSize is about how many rows a density map is made from.
const sampleSize = 1 << 18

// SampleRate returns the share of a catalogue's rows to sample. It is a power of
// two, so that it hardly depends on how well the rows were estimated.
func SampleRate(rows int64) float64 {
	return min(math.Exp2(math.Ceil(math.Log2(sampleSize/float64(max(rows, 1))))), 1)
}

// Sample appends the fine cells of a share of the points. The choice depends only on the positions.
func Sample(dst []healpix.FineCell, points healpix.Points, rate float64) []healpix.FineCell {
	for i := range points.Len() {
		p := points.At(i)
		hash := (math.Float64bits(p.RA) ^ math.Float64bits(p.Dec)>>7) * 0x9e3779b97f4a7c15
		hash = (hash ^ hash>>32) * 0xd1342543de82ef95
		if float64(hash>>11) < rate*(1<<53) && !p.IsNaN() {
			dst = append(dst, healpix.FineCellAt(p))
		}
	}
	return dst
}

// Density is a catalogue's rows for each square arcsecond, along the curve of
// fine cells. It is as detailed as the catalogue is dense.
type Density struct {
	starts  []healpix.FineCell
	patches []patch
}

type patch struct {
	density float64
	covered bool // else it is a hole in the footprint, with the density of the sky beside it
}

const (
	patchPoints = 48
	// A gap of holeGaps times the median is not chance: its probability is 2^-holeGaps.
	holeGaps     = 24
	fineCellArea = 4 * math.Pi * float64(healpix.Radian/healpix.Arcsec*healpix.Radian/healpix.Arcsec) / float64(healpix.FineCells)
)

// NewDensity maps a sample, which it sorts, that was taken at the given rate.
func NewDensity(sample []healpix.FineCell, rate float64) *Density {
	slices.Sort(sample)
	rows := float64(len(sample)) / rate
	sample = slices.Compact(sample)
	if len(sample) < 2 {
		return &Density{[]healpix.FineCell{0}, []patch{{max(rows, 1) / (fineCellArea * float64(healpix.FineCells)), true}}}
	}
	d, rowsEach := &Density{}, rows/float64(len(sample))
	gaps := len(sample) - 1
	n := max(gaps/patchPoints, 1)
	for i := range n {
		d.addPatch(sample[i*gaps/n:(i+1)*gaps/n+1], rowsEach)
	}
	d.starts = append(append([]healpix.FineCell{0}, d.starts...), sample[gaps]+1)
	d.patches = append(append([]patch{{density: d.patches[0].density}}, d.patches...), patch{density: d.patches[len(d.patches)-1].density})
	return d
}

func (d *Density) addPatch(points []healpix.FineCell, rowsEach float64) {
	var gaps []float64
	for i := range points[1:] {
		gaps = append(gaps, float64(points[i+1]-points[i]))
	}
	hole := holeGaps * slices.Sorted(slices.Values(gaps))[len(gaps)/2]
	var count, fineCells float64
	for _, gap := range gaps {
		if gap <= hole {
			count, fineCells = count+1, fineCells+gap
		}
	}
	for i, gap := range gaps {
		if p := (patch{count * rowsEach / (fineCells * fineCellArea), gap <= hole}); i == 0 || p != d.patches[len(d.patches)-1] {
			d.starts, d.patches = append(d.starts, points[i]), append(d.patches, p)
		}
	}
}

// At returns the density at p, and whether the catalogue covers it.
func (d *Density) At(p healpix.Point) (density float64, covered bool) {
	after, _ := slices.BinarySearch(d.starts, healpix.FineCellAt(p)+1)
	return d.patches[after-1].density, d.patches[after-1].covered
}
