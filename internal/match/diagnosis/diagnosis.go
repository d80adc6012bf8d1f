package diagnosis

import (
	"context"
	"math"
	"slices"
	"strconv"
	"sync"

	"github.com/dustin/go-humanize"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/match/kernel"
	"github.com/skybeam-project/skybeam/internal/match/rule"
)

// Job is what a diagnosis must know of the match.
type Job struct {
	Rule  *rule.Rule
	Pairs int64
	// MostPartners is how many each catalogue's rows keep, or 0 for all.
	MostPartners [2]int
	// Probed is the catalogue that the probes are from.
	Probed int
	Self   bool
	// NoEstimates leaves out the false and the missed pairs.
	NoEstimates bool
	// Chances is set in a match with probabilities.
	Chances Chances
}

// Diagnosis is what a match's samples show. Angles are in arcseconds.
type Diagnosis struct {
	*Sample
	Job
	// Radius is the match's or, where rows have their own, one that nearly all pairs are within.
	Radius float64
	// Separations is those of the sampled pairs, ascending.
	Separations         []float64
	Median, East, North float64
	// These are nil where there is no estimate.
	Chance *Chance
	Missed *Missed
}

// Diagnose takes the merged samples of all a job's work.
func (j Job) Diagnose(ctx context.Context, s *Sample) (*Diagnosis, error) {
	d := &Diagnosis{Sample: s, Job: j}
	var usual [2]healpix.Angle
	for catalogue := range s.Rows {
		usual[catalogue] = healpix.Angle(quantile(slices.Sorted(slices.Values(s.Rows[catalogue].Reach)), 0.95))
	}
	d.Radius = max(j.Rule.LimitOfReaches(usual[0], usual[1]), healpix.Mas).Arcsec()
	var medians sync.WaitGroup // the estimates need none of them, and in a small job take no longer
	defer medians.Wait()
	medians.Go(func() {
		d.Separations = sorted(s.Offsets, func(o Offset) float32 { return o.Sep })
		d.Median = quantile(d.Separations, 0.5)
		d.East = quantile(sorted(s.Offsets, func(o Offset) float32 { return o.East }), 0.5)
		d.North = quantile(sorted(s.Offsets, func(o Offset) float32 { return o.North }), 0.5)
	})
	if j.NoEstimates {
		return d, nil
	}
	return d, d.estimate(kernel.NewMatcher(ctx))
}

// estimate sets Chance and Missed.
func (d *Diagnosis) estimate(matcher *kernel.Matcher) error {
	own := crowding{matcher, &d.Rows[d.Probed]}
	first, err := own.firstRing()
	if err != nil {
		return err
	}
	far, err := ringPastTruePairs(matcher, &d.Rows[0], &d.Rows[1], first)
	if err != nil {
		return err
	}
	d.Chance = d.chanceIn(far)
	probes, err := d.lookAround(matcher, first)
	if probes == nil {
		return err
	}
	d.Missed, err = d.missed(matcher, probes, own, first)
	if err != nil || far == nil {
		return err
	}
	// That ring may be too wide for compact clusters. It is now known where the true pairs end.
	end := 1.5 * arcsec(d.Radius)
	if d.Missed.Pairs > 0 {
		end = max(end, 2*d.Missed.Radius)
	}
	near, err := nearerRing(matcher, &d.Rows[0], &d.Rows[1], max(first, ringAt(end)+1), far.number)
	if near != nil && near.density() > 1.35*far.density() { // a nearer ring is noisier
		d.Chance = d.chanceIn(near)
		d.Chance.allChance = far.outer
	}
	return err
}

func arcsec(n float64) healpix.Angle { return healpix.Angle(n / 3600) }

func sorted(offsets []Offset, value func(Offset) float32) []float64 {
	values := make([]float64, len(offsets))
	for i, o := range offsets {
		values[i] = float64(value(o))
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
func (d *Diagnosis) False(sep float64) float64 {
	near := min(sep, d.Chance.allChance.Arcsec())
	return d.Chance.within(arcsec(near)) + d.Found(sep) - d.Found(near)
}

func (d *Diagnosis) falsePairs() float64 { return d.False((180 * healpix.Degree).Arcsec()) }

// FalseShare returns the share of all the pairs that is expected by chance, if that is known.
func (d *Diagnosis) FalseShare() (share float64, known bool) {
	if d.Chance == nil || d.Pairs == 0 {
		return 0, false
	}
	return Significant(min(d.falsePairs()/float64(d.Pairs), 1), 3), true
}

// MissedPairs returns about how many true pairs do not meet the rule, if that is known.
func (d *Diagnosis) MissedPairs() (pairs int64, known bool) {
	if d.Missed == nil {
		return 0, false
	}
	return int64(math.Round(Significant(d.Missed.Pairs, 3))), true
}

// TruePairs returns about how many objects' rows lie together, whether or not they meet the
// rule. It is 0 unless they are so many that chance cannot have brought them together.
func (d *Diagnosis) TruePairs() (pairs float64) {
	const evidence = 12 // once in 160,000 times
	if d.Chance != nil && evidenceOf(float64(d.Pairs), 1.5*d.falsePairs()) >= evidence {
		pairs = float64(d.Pairs) - d.falsePairs()
	}
	if d.Missed != nil && d.Missed.evidence >= evidence && d.Missed.Pairs >= 2*d.Chance.density*capArea(d.Missed.Radius) {
		pairs += d.Missed.Pairs
	}
	return pairs
}

// Significant rounds an estimate to so many digits.
func Significant(value float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64) // it reads what it wrote
	return rounded
}

// Arcsec writes an angle with two digits, which is all that an estimate has.
func Arcsec(angle float64) string { return strconv.FormatFloat(Significant(angle, 2), 'f', -1, 64) }

// Rounded writes a number with so many significant digits, with commas and no exponent.
func Rounded(n float64, digits int) string { return humanize.Commaf(Significant(n, digits) + 0) }

// Signed writes an offset in arcseconds with its sign and two digits, none finer than a position is known.
func Signed(offset float64) string {
	offset = math.Round(offset*1e6) / 1e6
	if offset > 0 {
		return "+" + Rounded(offset, 2)
	}
	return Rounded(offset, 2)
}

// Percent writes a share with two digits, which is all that an estimate has.
func Percent(share float64) string {
	switch {
	case share < 1e-5:
		return "under 0.001%"
	case share > 0.995:
		return "100%"
	}
	return Rounded(100*share, 2) + "%"
}
