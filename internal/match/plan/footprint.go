package plan

import (
	"cmp"
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/internal/source"
)

// CanSkip reports whether rows of a catalogue that have no partner may go unread.
func (p *Plan) CanSkip(catalogue int) bool {
	_, motionIsBounded := p.fastest(catalogue)
	_, reachIsBounded := p.widest(catalogue)
	return catalogue != p.Surveyed() && p.Catalogs[catalogue].Indexed.Placed && motionIsBounded && reachIsBounded && !p.Join.Keeps(catalogue) && !p.Probability
}

// widest returns a bound on how far a catalogue's rows reach, apart from their motions, if one is known before they are read.
func (p *Plan) widest(catalogue int) (_ healpix.Angle, known bool) {
	index, own := p.Catalogs[catalogue].Index, p.Rule.Catalogues[catalogue].Radius
	switch {
	case p.Rule.Radius > 0 || !p.Rule.HasOwnReach(catalogue):
		return p.Rule.Radius, true
	case own == nil || index == nil || index.Manifest == nil:
		return 0, false
	}
	return own.Widest(index.Manifest.Ranges)
}

// SkippedReach returns a bound on how far the rows that CanSkip reach, apart from their motions.
func (p *Plan) SkippedReach() healpix.Angle {
	reach := p.Rule.Radius
	for catalogue := range p.Catalogs {
		if widest, _ := p.widest(catalogue); p.CanSkip(catalogue) {
			reach = max(reach, widest)
		}
	}
	return reach
}

// fastest returns a bound on how a catalogue's rows move, if one is known before they are read.
func (p *Plan) fastest(catalogue int) (_ rule.Fastest, known bool) {
	index, motion := p.Catalogs[catalogue].Index, p.Rule.Catalogues[catalogue].Motion
	if motion == nil || index == nil || index.Manifest == nil {
		return rule.Fastest{}, motion == nil
	}
	return motion.Fastest(index.Manifest.Ranges)
}

// Drift returns how far from where they are stored the rows that CanSkip may be moved, given the Dated catalogue's dates.
func (p *Plan) Drift(dates rule.Span) (drift healpix.Angle) {
	dates.Add(p.Rule.Epoch)
	for catalogue := range p.Catalogs {
		if fastest, _ := p.fastest(catalogue); p.CanSkip(catalogue) {
			drift = max(drift, fastest.Drift(dates))
		}
	}
	return drift
}

// SkipsFirst reports whether the first catalogue is an index of moving stars, whose reaches need not be read to be bounded.
func (p *Plan) SkipsFirst() bool { return p.Rule.Catalogues[0].Motion != nil && p.CanSkip(0) }

// PartnerReach returns how far from a surveyed row, beyond that row's own reach and any Drift, its partners may be stored.
func (p *Plan) PartnerReach() healpix.Angle {
	return p.SkippedReach() + slices.MaxFunc(p.Catalogs, func(a, b *source.Catalog) int { return cmp.Compare(a.Slack(), b.Slack()) }).Slack()
}

// Footprint is the sky in which the partners of the surveyed rows may be stored.
// It is either coarse and of a fixed size, to skip row groups, or fine, to look up single rows.
type Footprint struct {
	Coarse *healpix.Footprint
	Fine   []healpix.Span
	// Order is that of the finest cells worth listing.
	Order int
}

// NewFootprint returns an empty footprint, or nil if the match must read everything.
func (p *Plan) NewFootprint(dates rule.Span) *Footprint {
	const leastSparseness, mostRows = 32, 1 << 18
	// A diagnosis needs to see the rows around the partners too.
	rows := p.Catalogs[p.Surveyed()].Rows
	skips, fine, order := false, !p.Diagnosed && rows <= mostRows, 0
	for i, c := range p.Catalogs {
		if p.CanSkip(i) {
			skips, fine, order = true, fine && c.IsCached() && rows*leastSparseness <= c.Rows, max(order, c.LookUpOrder())
		}
	}
	switch {
	case !skips:
		return nil
	case fine:
		return &Footprint{Order: order}
	}
	return &Footprint{Coarse: healpix.NewFootprint(p.PartnerReach() + p.Drift(dates) + p.Usual[p.Surveyed()])}
}

// Add marks where the partners of some surveyed rows may be: within reach, and within their own reaches, which may be nil, beyond that.
func (f *Footprint) Add(points healpix.Points, reach healpix.Angle, reaches []float64) {
	margin := healpix.NewMargin(reach)
	for row, fineCell := range points.FineCells() {
		if fineCell == healpix.FineCells {
			continue
		}
		if reaches != nil {
			margin = healpix.NewMargin(reach + healpix.Angle(reaches[row]))
		}
		if f.Coarse != nil {
			f.Coarse.Add(fineCell, margin)
		} else {
			f.Fine = margin.Spans(f.Fine, fineCell, f.Order)
		}
	}
}

// Merge takes in another footprint of the same match.
func (f *Footprint) Merge(other *Footprint) {
	if f.Coarse != nil {
		f.Coarse.Merge(other.Coarse)
	}
	f.Fine = healpix.NewCoverage(append(f.Fine, other.Fine...))
}

// Narrow makes a scanner skip what lies outside a footprint that has been merged.
func (f *Footprint) Narrow(s *source.Scanner) {
	if f.Coarse != nil {
		s.Wanted = f.Coarse.Overlaps
	} else {
		s.LookUp(f.Fine)
	}
}
