package xmatch

import (
	"cmp"
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/source"
)

// canPass reports whether rows of a catalogue that have no partner may go unread.
func (p *Plan) canPass(catalogue int) bool {
	in, side := p.Catalogs[catalogue], &p.Rule.Catalogues[catalogue]
	reachIsBounded := side.Motion == nil && (side.Errors == nil || p.Rule.Radius > 0)
	return catalogue != p.Surveyed() && in.Indexed.Placed && reachIsBounded && !p.Join.keeps(catalogue) && !p.Probability
}

// needsFootprint reports whether the survey must note where its rows are.
func (p *Plan) needsFootprint() bool {
	for i := range p.Catalogs {
		if p.canPass(i) {
			return true
		}
	}
	return false
}

// footprintReach returns how far from a surveyed row, beyond that row's own reach, its partners may be stored.
func (p *Plan) footprintReach() healpix.Angle {
	return p.Rule.Radius + slices.MaxFunc(p.Catalogs, func(a, b *source.Catalog) int { return cmp.Compare(a.Slack(), b.Slack()) }).Slack()
}

// addFootprint marks where the partners of some surveyed rows may be stored. Their reaches may be nil.
func (p *Plan) addFootprint(footprint *healpix.Footprint, points healpix.Points, reaches []float64) {
	reach := p.footprintReach()
	margin := healpix.NewMargin(reach)
	for row, fineCell := range points.FineCells() {
		if fineCell == healpix.FineCells {
			continue
		}
		if reaches != nil {
			margin = healpix.NewMargin(reach + healpix.Angle(reaches[row]))
		}
		footprint.Add(fineCell, margin)
	}
}
