package plan

import (
	"math"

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
	fewer, sin := min(a.Rows, b.Rows), math.Sin(min(r.Radius, 180).Radians()/2)
	// Otherwise most of the larger catalogue goes unread, or is ruled out by the filter.
	mayCoverTheSky := float64(fewer)*sin*sin >= 0.1
	switch {
	case a.Indexed.Placed || b.Indexed.Placed:
		return mayCoverTheSky && r.Radius > 10*healpix.Degree
	case fewer >= fewRows || p.BlockRows > 0:
		return r.Radius > 10*healpix.Arcmin
	}
	return mayCoverTheSky && a.Rows+b.Rows >= fewRows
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
