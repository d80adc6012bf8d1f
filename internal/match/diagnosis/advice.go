package diagnosis

import (
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/match/bayes"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Suggestion returns the radius that best trades true pairs for wrong ones, each wrong
// pair counting against a true one. It is 0 if chance explains all the pairs.
// larger says that true pairs are still being gained at the match's own radius.
func (d *Diagnosis) Suggestion() (radius float64, larger bool) {
	if d.Chance == nil {
		return 0, false
	}
	if d.Rule.IsChosen { // by a wider trial, which saw more
		return d.Radius, false
	}
	if d.missesMany() {
		return max(d.Missed.Radius.Arcsec(), d.Radius), true
	}
	const steps = 100
	// Far beyond the true pairs, steps would be too coarse to find their end.
	furthest := min(d.Radius, d.Chance.allChance.Arcsec())
	sepAt := func(step int) float64 { return furthest * math.Pow(float64(step)/steps, 2) }
	wrong := d.False
	if d.repeatsAreWrong() {
		wrong = func(sep float64) float64 { return max(d.False(sep), d.Repeats.within(arcsec(sep))) }
	}
	var gains [steps + 1]float64
	for i := range gains {
		gains[i] = d.Found(sepAt(i)) - 2*wrong(sepAt(i))
	}
	best := slices.Max(gains[:])
	if best <= 0 || best < math.Sqrt(d.False(furthest)) { // no more than the noise in the chance pairs
		return 0, false
	}
	at := slices.IndexFunc(gains[:], func(gain float64) bool { return gain >= 0.997*best })
	return sepAt(max(at, 1)), at == steps
}

// repeatsAreWrong reports whether each row of A takes one partner, and two that take the same one cannot both be right.
// Where chance is far from explaining that most of the pairs do so, A lists each object several times.
func (d *Diagnosis) repeatsAreWrong() bool {
	return d.MostPartners == [2]int{1, 0} && d.Repeats.within(180)-d.falsePairs() <= 0.6*float64(d.Pairs)
}

// missesMany reports whether a twentieth or more of the true pairs do not meet the rule.
func (d *Diagnosis) missesMany() bool {
	return d.Missed != nil && d.Missed.Pairs >= 0.5 && 19*d.Missed.Pairs >= float64(d.Pairs)-d.falsePairs()
}

// Hints returns what needs the user's attention, the most pressing first. unusedMotion is the hint on proper motions, if there is one.
func (d *Diagnosis) Hints(unusedMotion []option.Message) (hints []option.Message) {
	if d.Pairs == 0 && !d.Self && !d.missesMany() && d.Rows[0].Len() > 0 && d.Rows[1].Len() > 0 && !d.overlap() {
		return []option.Message{option.Sprintf("A and B seem not to cover the same sky; check their position columns, units and frames")}
	}
	share, _ := d.FalseShare()
	// A length or a row's own radius leaves out the further pairs on purpose, and a chosen radius because most of them are false.
	if r := d.Rule; d.missesMany() && (r.HasErrors() || r.IsByRadius() && !r.IsChosen) {
		hints = append(hints, d.missedHint())
	}
	hints = append(hints, unusedMotion...)
	// The offset must stand out from its own noise, and matter beside the scatter.
	offset := math.Hypot(d.East, d.North)
	if offset > 5*d.Median/math.Sqrt(float64(len(d.Offsets))) && offset > d.Median/4 && offset > healpix.Mas.Arcsec()/10 {
		hints = append(hints, option.Sprintf("B is offset from A by %s arcsec in RA and %s arcsec in Dec", Signed(d.East), Signed(d.North)))
	}
	if share > 0.8 && d.Pairs >= 20 && !d.missesMany() {
		hints = append(hints, option.Sprintf("chance explains most of the pairs; the radius may be too large, or the positions further apart than it"))
	}
	return hints
}

func (d *Diagnosis) missedHint() option.Message {
	missed, _ := d.MissedPairs()
	count := fmt.Sprintf("about %s true pairs lie", humanize.Comma(missed))
	if missed == 1 {
		count = "1 likely pair lies"
	}
	radius := Arcsec(d.Missed.Radius.Arcsec()) + "arcsec"
	switch r := d.Rule; {
	case !r.HasErrors():
		return option.Sprintf("%s outside the radius; %s would take in nearly all", count, option.Radius.As(radius))
	case r.Sigma == 0:
		return option.Sprintf("%s outside the errors; a 1-sigma circle holds only 39%% of true pairs, so pass %s if the errors are standard deviations",
			count, option.Sigma.As(3))
	}
	return option.Sprintf("%s outside the rule, nearly all within %s; the errors may be too small, or %s or %s too tight",
		count, radius, option.Sigma, option.Radius)
}

// overlap reports whether either catalogue has some of its rows where the other has rows.
func (d *Diagnosis) overlap() bool {
	for catalogue := range d.Rows {
		rows, others := d.Rows[catalogue].Points, d.Rows[1-catalogue].Points
		sky, inside := bayes.NewDensity(bayes.Sample(nil, others, 1), 1), 0
		for row := range rows.Len() {
			if _, covered := sky.At(rows.At(row)); covered {
				inside++
			}
		}
		if inside*20 > rows.Len() && others.Len() > 1 { // one row has no extent
			return true
		}
	}
	return false
}
