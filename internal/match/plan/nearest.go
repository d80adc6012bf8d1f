package plan

import (
	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine/layout"
)

// Routed reports whether the blocks get layout.Routes in place of a margin. That takes a search for the nearest
// rows by distance alone, and a radius so wide that a survey of both catalogues costs less than its margin would.
func (p *Plan) Routed() bool {
	const fewRows = 16 << 10
	traits, r := p.Traits(), p.Rule
	isNearest := (traits.LimitsA || traits.LimitsB) && !p.Resolves() && !p.Counts && !p.Probability && p.CellOrder == 0
	if !isNearest || len(p.Catalogs) != 2 || r.Varies() || r.Where+r.Score != "" {
		return false
	}
	a, b := p.Catalogs[0], p.Catalogs[1]
	switch {
	case a.Rows+b.Rows < fewRows && p.BlockRows == 0:
		return false
	case a.Indexed.Placed || b.Indexed.Placed || min(a.Rows, b.Rows) < fewRows: // most of the larger may go unread, or be ruled out
		return r.Radius > 2*healpix.Degree
	}
	return r.Radius > 10*healpix.Arcmin
}

// Wanted returns how many nearest rows of the other catalogue each one's rows must be sure of.
func (p *Plan) Wanted() (wanted [2]int64) {
	var itself int64
	if p.Self {
		itself = 1
	}
	if p.Traits().LimitsA {
		wanted[0] = int64(p.Neighbours) + itself
	}
	if p.Traits().LimitsB {
		wanted[1] = 1 + itself
	}
	return wanted
}

// NewCounts returns empty counts for a match that is Routed. Finer cells make fewer copies, and take longer to route.
func (p *Plan) NewCounts() *layout.Counts {
	const rowsEach, fewest, bytesEach = 32, 16 << 10, 256
	rows := max(p.Catalogs[0].Rows, p.Catalogs[1].Rows)
	return layout.NewCounts(int(min(max(rows/rowsEach, min(fewest, rows/2)), p.Budget.Lane/bytesEach, 1<<21)))
}
