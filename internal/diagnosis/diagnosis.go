package diagnosis

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/bayes"
)

// Job is what a diagnosis must know of the match.
type Job struct {
	Plan
	Pairs int64
	// Reach returns the greatest separation at which rows of these reaches are a pair.
	Reach func(a, b healpix.Angle) healpix.Angle
	// Exclusive says whether each catalogue's rows keep only their best partner.
	Exclusive [2]bool
}

// Diagnosis is what a match's samples show. Angles are in arcseconds.
type Diagnosis struct {
	*Sample
	Strides [2]uint64
	Pairs   int64
	// Radius is the match's or, where rows have their own, one that nearly all pairs are within.
	Radius float64
	// Separations is those of the sampled pairs, ascending.
	Separations         []float64
	Median, East, North float64
	// Chance is nil where the radius is too large for an estimate.
	Chance *Chance
}

// Diagnose takes the merged samples of all a job's work.
func (j *Job) Diagnose(s *Sample) *Diagnosis {
	d := &Diagnosis{Sample: s, Strides: j.Strides, Pairs: j.Pairs}
	var usual [2]healpix.Angle
	for catalogue, rows := range s.Rows {
		if catalogue == 0 { // a crowded ring takes only some of these, and which must not depend on the order of the lanes
			slices.SortFunc(rows, func(a, b Row) int { return cmp.Compare(KeyOf(a.Point), KeyOf(b.Point)) })
		}
		if slices.ContainsFunc(rows, func(r Row) bool { return r.Reach > 0 }) {
			usual[catalogue] = healpix.Angle(quantile(sorted(s.Rows[catalogue], func(r Row) float64 { return r.Reach.Degrees() }), 0.95))
		}
	}
	d.Radius = max(j.Reach(usual[0], usual[1]), healpix.Mas).Arcsec()
	d.Separations = sorted(s.Offsets, func(o Offset) float64 { return float64(o.Sep) })
	d.Median = quantile(d.Separations, 0.5)
	d.East = quantile(sorted(s.Offsets, func(o Offset) float64 { return float64(o.East) }), 0.5)
	d.North = quantile(sorted(s.Offsets, func(o Offset) float64 { return float64(o.North) }), 0.5)
	if j.Pairs > 0 {
		d.Chance = j.chance(s, arcsec(d.Radius))
	}
	return d
}

func arcsec(n float64) healpix.Angle { return healpix.Angle(n / 3600) }

func sorted[T any](items []T, value func(T) float64) []float64 {
	values := make([]float64, len(items))
	for i := range items {
		values[i] = value(items[i])
	}
	slices.Sort(values)
	return values
}

// quantile returns 0 for no values.
func quantile(ascending []float64, q float64) float64 {
	if len(ascending) == 0 {
		return 0
	}
	at := q * float64(len(ascending)-1)
	return (ascending[int(at)] + ascending[int(math.Ceil(at))]) / 2
}

// Found returns about how many pairs there are at up to a separation.
func (d *Diagnosis) Found(sep float64) float64 {
	n, _ := slices.BinarySearch(d.Separations, math.Nextafter(sep*(1+1e-7), math.Inf(1)))
	return float64(d.Pairs) * float64(n) / float64(max(len(d.Separations), 1))
}

// False returns how many of them are expected by chance. d.Chance must be set.
func (d *Diagnosis) False(sep float64) float64 { return d.Chance.Within(arcsec(sep)) }

// FalseShare returns the share of all the pairs that is expected by chance, if that is known.
func (d *Diagnosis) FalseShare() (share float64, known bool) {
	if d.Chance == nil {
		return 0, false
	}
	return min(d.Chance.Within(180)/float64(d.Pairs), 1), true
}

// Suggestion returns the radius that best trades true pairs for false ones, each
// false pair counting against a true one. It is 0 if chance explains all the pairs.
// larger says that true pairs are still being gained at the match's own radius.
func (d *Diagnosis) Suggestion() (radius float64, larger bool) {
	if d.Chance == nil {
		return 0, false
	}
	const steps = 100
	var gains [steps + 1]float64
	for i := range gains {
		sep := d.Radius * math.Pow(float64(i)/steps, 2)
		gains[i] = d.Found(sep) - 2*d.False(sep)
	}
	best := slices.Max(gains[:])
	if best <= 0 || best < math.Sqrt(d.False(d.Radius)) { // no more than the noise in the chance pairs
		return 0, false
	}
	at := slices.IndexFunc(gains[:], func(gain float64) bool { return gain >= 0.997*best })
	return d.Radius * math.Pow(float64(max(at, 1))/steps, 2), at == steps
}

// Hint returns the one thing that most needs the user's attention, or "".
// unusedMotion is the hint to give if proper motions and different epochs were left unused.
func (d *Diagnosis) Hint(unusedMotion string) string {
	offset := math.Hypot(d.East, d.North)
	switch {
	case d.Pairs == 0 && len(d.Rows[0]) > 0 && len(d.Rows[1]) > 0 && !d.overlap():
		return "A and B seem not to cover the same sky; check their position columns, units and frames"
	case unusedMotion != "":
		return unusedMotion
	// The offset must stand out from its own noise, and matter beside the scatter.
	case offset > 5*d.Median/math.Sqrt(float64(len(d.Offsets))) && offset > d.Median/4 && offset > healpix.Mas.Arcsec()/10:
		return fmt.Sprintf("B is offset from A by %+.2g arcsec in RA and %+.2g arcsec in Dec", d.East, d.North)
	}
	return ""
}

// overlap reports whether either catalogue has some of its rows where the other has rows.
func (d *Diagnosis) overlap() bool {
	for catalogue, rows := range d.Rows {
		sky, inside := bayes.NewDensity(bayes.Sample(nil, pointsOf(d.Rows[1-catalogue]), 1), 1), 0
		for _, row := range rows {
			if _, covered := sky.At(row.Point); covered {
				inside++
			}
		}
		if inside*20 > len(rows) && len(d.Rows[1-catalogue]) > 1 { // one row has no extent
			return true
		}
	}
	return false
}

// Percent writes a share with two digits, which is all that an estimate has.
func Percent(share float64) string {
	switch {
	case share < 1e-5:
		return "under 0.001%"
	case share > 0.995:
		return "100%"
	}
	return fmt.Sprintf("%.2g%%", 100*share)
}
