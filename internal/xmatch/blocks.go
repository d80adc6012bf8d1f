package xmatch

import (
	"github.com/skybeam-project/skybeam/internal/grid"
	"github.com/skybeam-project/skybeam/internal/layout"
	"github.com/skybeam-project/skybeam/internal/staging"
	"github.com/skybeam-project/skybeam/schema"
)

// blocks is the layout, with how many of the smaller catalogue's rows were meant for each block.
type blocks struct {
	layout.Layout
	Rows int64
}

const filterName = "filter"

// LayOut merges the named surveys into the job's blocks and its filter.
func LayOut(area *staging.Area, surveys []string) (report schema.Report, err error) {
	plan, err := planOf(area)
	if err != nil {
		return report, err
	}
	var all survey
	var filter *grid.Occupancy
	for _, name := range surveys {
		s, err := staging.Take[survey](area, name)
		if err != nil {
			return report, err
		}
		all.Rows, all.Sample = all.Rows+s.Rows, append(all.Sample, s.Sample...)
		occupancy, err := staging.Take[grid.Occupancy](area, occupancyOf(name))
		if err != nil {
			return report, err
		}
		if filter == nil {
			filter = occupancy
		}
		filter.Merge(occupancy)
	}
	n := plan.blockCount(all.Rows)
	b := &blocks{layout.New(all.Sample, int(n), plan.Radius), all.Rows/n + 1}
	report.Count(Blocks, int64(b.Blocks()))
	if err := area.Put(filterName, filter); err != nil {
		return report, err
	}
	return report, area.Put(blocksName, b)
}

// filterOf returns the job's filter, and counts it against the process's memory.
func filterOf(area *staging.Area) (*grid.Occupancy, error) {
	return staging.Once(area, "charged filter", func() (*grid.Occupancy, error) {
		filter, err := staging.Take[grid.Occupancy](area, filterName)
		if err == nil {
			area.Memory.Charge(filter.Size())
		}
		return filter, err
	})
}

const (
	// A block of cachedRows has an index and positions that stay near the processor.
	cachedRows = 48 << 10
	// Under leastRows, a block costs more to handle than to match.
	leastRows = 2 << 10
	// Past usualBlocks, blocks grow with the job, so that packs stay large.
	usualBlocks     = 2 << 10
	maxBlocks       = 16 << 10
	blocksPerWorker = 8
	// packMemory is about what a local runner holds for each pack.
	packMemory = 512
)

// blockCount returns how many blocks to make when the smaller catalogue has this many rows.
func (p *Plan) blockCount(rows int64) int64 {
	a, b := p.Catalogs[0], p.Catalogs[1]
	if p.BlockRows > 0 {
		return max(min((rows+p.Catalogs[1-p.Surveyed()].Rows+p.BlockRows-1)/p.BlockRows, maxBlocks), 1)
	}
	forCache := min(rows/cachedRows, usualBlocks)
	forWorkers := min(rows/leastRows, int64(p.Workers)*blocksPerWorker)
	// Matching is linear as long as the smaller side of a block is one tile.
	forMemory := rows*p.Catalogs[p.Surveyed()].RowSize()*3/2/tileBytes(p.Budget) + 1

	// Each spill makes a pack for every block, and the packs must fit in memory too.
	// The larger catalogue is thinned to an unknown degree; count it as twice the smaller.
	spills := (min(a.Rows, 2*rows)*a.RowSize()+min(b.Rows, 2*rows)*b.RowSize())/(p.Budget.Pool/int64(p.Budget.Lanes)) + 1
	most := max(p.Budget.Lane*int64(p.Budget.Lanes)/packMemory/spills, int64(p.Workers)*blocksPerWorker)
	return min(max(forCache, forWorkers, forMemory), most, maxBlocks)
}

// Group returns the work for one block's packs: nothing if a side is empty, and
// several shares if the block could not be cut as small as the others.
func Group(area *staging.Area, block int64, packs []schema.Pack) ([]schema.BlockGroup, error) {
	plan, err := planOf(area)
	if err != nil {
		return nil, err
	}
	b, err := staging.Get[blocks](area, blocksName)
	if err != nil {
		return nil, err
	}
	var rows [2]int64
	for _, pack := range packs {
		rows[pack.Key.Catalogue] += pack.Rows
	}
	if rows[0] == 0 || rows[1] == 0 {
		area.Advance(Matching, MatchingTotal/int64(b.Blocks()))
		return nil, nil
	}
	// The larger catalogue was not surveyed, and may be dense where the smaller is not.
	const largeSide = 1 << 20
	shares := max(rows[plan.Surveyed()]/max(2*b.Rows, leastRows), rows[1-plan.Surveyed()]/largeSide)
	shares = max(min(shares, 2*int64(plan.Workers), rows[0]), 1)
	groups := make([]schema.BlockGroup, shares)
	for i := range groups {
		groups[i] = schema.BlockGroup{Block: block, Share: int64(i), Shares: shares, Packs: packs}
	}
	return groups, nil
}
