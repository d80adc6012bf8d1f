package diagnosis

import (
	"math"
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/match/kernel"
)

// Missed is the true pairs that do not meet the rule: the excess of rows just
// beyond it around the probes, over the density of unrelated rows there.
type Missed struct {
	Pairs float64
	// Radius takes in nearly all of them.
	Radius healpix.Angle
	// evidence is that against chance having made the excess.
	evidence float64
	// noise is the standard deviation of Pairs, and ofProbes the share of the probes that it was found around.
	noise, ofProbes float64
}

// leastEvidence is what an excess needs to count: chance gives as much once in 400 times.
const leastEvidence = 6

// bestExcess walks out from the first bin to the last, and returns the excess with the most gain among those that have
// the evidence. weigh is given the pairs up to the end of a bin, and its gain is their excess less what clustering may add.
func (h histogram) bestExcess(first, last bin, weigh func(b bin, pairs float64) (excess Missed, gain float64)) (best Missed) {
	var pairs, bestGain float64
	var excesses []float64
	for b := first; b <= last; b++ {
		pairs += h[b]
		excess, gain := weigh(b, pairs)
		excesses = append(excesses, excess.Pairs)
		if gain > bestGain && excess.evidence >= leastEvidence {
			best, bestGain = excess, gain
		}
	}
	nearlyAll := slices.IndexFunc(excesses, func(excess float64) bool { return excess >= 0.97*best.Pairs })
	best.Radius = (first + bin(max(nearlyAll, 0))).end()
	return best
}

// missed leaves out an excess that clustering could explain.
func (d *Diagnosis) missed(matcher *kernel.Matcher, all *probes, own crowding, first ringNumber) (*Missed, error) {
	// No instrument's errors are larger, unless the rule says so.
	radius := arcsec(d.Radius)
	furthest := max(30*healpix.Arcmin, 10*radius)
	near := d.nearExcess(all, furthest)
	if !d.truePairsEnd(all.ring, near) {
		if broad, err := d.broadMissed(matcher, own, first, near, furthest); broad != nil || err != nil {
			return broad, err
		}
	}
	if near.Pairs == 0 {
		return &near, nil
	}
	clustered, err := own.excess(radius, near.Radius, ringAt(near.Radius)+2)
	if err != nil || clustered*near.ofProbes > near.Pairs/2 {
		return &Missed{}, err
	}
	return &near, nil
}

// nearExcess returns the excess among the probes' near neighbours. It takes the probes that have a partner apart
// from those that have none. A survey sees nothing else close beside a source, and that lack would cancel the excess around the others.
func (d *Diagnosis) nearExcess(all *probes, furthest healpix.Angle) Missed {
	var alone, paired []probe
	var pairs, chance float64
	for _, p := range all.each {
		pairs, chance = pairs+float64(p.paired), chance+p.density*min(p.ruleArea, p.nearArea)
		if p.paired == 0 {
			alone = append(alone, p)
		} else {
			paired = append(paired, p)
		}
	}
	// Where the rule finds many true pairs it is of the right scale, and an excess far beyond it is of real neighbours.
	if pairs-chance > 0.2*float64(len(all.each)) {
		furthest = min(furthest, max(leastShift, 30*arcsec(d.Radius)))
	}
	m, more := excessOf(alone, all.ring.number, furthest), excessOf(paired, all.ring.number, furthest)

	m.ofProbes, more.ofProbes = float64(len(alone))/float64(len(all.each)), float64(len(paired))/float64(len(all.each))

	keepsOne, listsOnce := d.MostPartners[d.Probed] == 1, pairs-chance <= 1.1*float64(len(paired))
	if keepsOne {
		m.Pairs = min(m.Pairs, float64(len(slices.DeleteFunc(alone, func(p probe) bool { return len(p.near) == 0 || p.near[0] > 2*m.Radius }))))
	}
	if keepsOne || listsOnce { // a probe that has a partner has then missed the true one only if its own is false
		more.Pairs = min(more.Pairs, chance)
	}
	if more.Pairs > m.Pairs {
		m, more = more, m
	}
	m.Pairs = (m.Pairs + more.Pairs) * all.weight()
	return m
}

// excessOf returns the probes' pairs beyond the rule that chance does not explain.
func excessOf(probes []probe, lastRing ringNumber, furthest healpix.Angle) Missed {
	// Real objects cluster a little, so the excess ends where it falls to this share of the background.
	const clustering = 0.35
	beyond := histogram{}
	for _, p := range probes {
		for _, sep := range p.near {
			beyond.add(sep, 1)
		}
	}
	first, last := beyond.first(furthest), binOf(min(furthest, lastRing.inner()))
	chances := chanceBeyond(probes, first, last)
	return beyond.bestExcess(first, last, func(b bin, pairs float64) (Missed, float64) {
		chance := chances[b-first]
		// Where the probes have few unrelated neighbours, they could well have had one more.
		evidence := evidenceOf(pairs, (1+clustering)*chance+capArea(b.end())/lastRing.area())
		return Missed{Pairs: pairs - chance, evidence: evidence}, pairs - (1+clustering)*chance
	})
}

// chanceBeyond returns, for each bin from first to last, how many unrelated rows are expected among the probes' near ones up to its end.
func chanceBeyond(probes []probe, first, last bin) []float64 {
	if last < first {
		return nil
	}
	var areas []float64
	for b := first; b <= last; b++ {
		areas = append(areas, capArea(b.end()))
	}
	// The expectation is a line in the area, whose slope and intercept change where a probe's ranges start and end.
	slopes, intercepts := make([]float64, len(areas)+1), make([]float64, len(areas)+1)
	change := func(area, density float64) {
		at, _ := slices.BinarySearch(areas, area)
		slopes[at], intercepts[at] = slopes[at]+density, intercepts[at]-density*area
	}
	for _, p := range probes {
		if p.ruleArea < p.nearArea {
			change(p.ruleArea, p.density)
			change(p.nearArea, -p.density)
		}
	}
	var slope, intercept float64
	for i, area := range areas {
		slope, intercept = slope+slopes[i], intercept+intercepts[i]
		areas[i] = max(slope*area+intercept, 0)
	}
	return areas
}

// evidenceOf returns the e for which chance gives so high a count, where fewer are expected, less than once in exp(e) times.
func evidenceOf(count, expected float64) float64 {
	if count <= expected {
		return 0
	}
	return count*math.Log(count/expected) - (count - expected)
}
