package xmatch

import (
	"cmp"
	"slices"

	"github.com/skybeam-project/skybeam/healpix"
	"github.com/skybeam-project/skybeam/internal/engine/layout"
	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/match/diagnosis"
	"github.com/skybeam-project/skybeam/internal/match/grid"
	"github.com/skybeam-project/skybeam/schema"
)

// blocks is the layout, with how many of the smaller catalogue's rows were meant for each block.
type blocks struct {
	layout.Layout
	Rows int64
	// Stored has, for a job of that kind, a pack that stands for each catalogue's rows in each block.
	Stored []schema.Pack
	Worked int64 // the blocks that have any
	// Footprint, if set, holds the stored place of every row that can be a partner of a surveyed one.
	Footprint *healpix.Footprint
	// Surroundings has the probes whose neighbours Partition samples.
	Surroundings diagnosis.Surroundings
}

// worked returns about how many blocks have work.
func (b *blocks) worked() int64 { return cmp.Or(b.Worked, int64(b.Blocks())) }

const (
	blocksName = "blocks"
	filterName = "filter"
)

// LayOut merges the named surveys into the job's blocks and its filter.
func LayOut(area *staging.Area, surveys []string) (report schema.Tally, err error) {
	plan, err := planOf(area)
	if err != nil {
		return report, err
	}
	var all survey
	var filter *grid.Occupancy
	sample := newLaneSample(plan)
	for _, name := range surveys {
		s, err := staging.Take[survey](area, name)
		if err != nil {
			return report, err
		}
		all.Rows, all.Sample, all.Furthest = all.Rows+s.Rows, append(all.Sample, s.Sample...), append(all.Furthest, s.Furthest...)
		if plan.estimates() {
			sample.Surroundings.MergeProbes(&s.Surroundings)
		}
		if all.Footprint == nil {
			all.Footprint = s.Footprint
		} else {
			all.Footprint.Merge(s.Footprint)
		}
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
	reach, discs := plan.Rule.Radius, []layout.Disc(nil)
	if plan.Rule.Varies() {
		reach, discs = all.reaches()
	}
	b := &blocks{Layout: layout.New(all.Sample, int(n), reach, plan.usualBeside(0), discs), Rows: all.Rows/n + 1, Footprint: all.Footprint}
	report.Count(Blocks, int64(b.Blocks()))
	if plan.estimates() {
		b.Surroundings = sample.Surroundings.Fork()
		if err := sample.stage(area, &report); err != nil {
			return report, err
		}
	}
	if err := area.Put(filterName, filter); err != nil {
		return report, err
	}
	return report, area.Put(blocksName, b)
}

// reaches returns a reach for the margins of all blocks, and the few rows that go further.
func (s *survey) reaches() (reach healpix.Angle, discs []layout.Disc) {
	if s.trim(); len(s.Furthest) == 0 {
		return 0, nil
	}
	// Twice the bound leaves no discs where reaches have no long tail.
	reach = min(2*s.Furthest[len(s.Furthest)-1].Reach, s.Furthest[0].Reach)
	return reach, slices.DeleteFunc(s.Furthest, func(d layout.Disc) bool { return d.Reach <= reach })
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

// blockCount returns how many blocks to make when the surveyed catalogue has this many rows.
func (p *Plan) blockCount(rows int64) int64 {
	// The others are thinned to an unknown degree; count each as at most twice the surveyed one.
	allRows, bytes := rows, int64(0)
	for i, c := range p.Catalogs {
		if bytes += min(c.Rows, 2*rows) * c.RowSize(); i != p.Surveyed() {
			allRows += c.Rows
		}
	}
	if p.BlockRows > 0 {
		return max(min((allRows+p.BlockRows-1)/p.BlockRows, maxBlocks), 1)
	}
	// Matching is linear as long as the surveyed side of a block is one tile.
	forMemory := rows * p.Catalogs[p.Surveyed()].RowSize() * 3 / 2 / p.tileBytes(p.Budget)
	if p.settles() {
		forMemory = max(forMemory, p.allWholeBytes()*3/2/p.Budget.Spare())
	}
	return p.cutCount(rows, forMemory, bytes)
}

// cutCount returns into how many parts to shuffle so many rows and bytes, of which the memory asks for over forMemory.
func (p *Plan) cutCount(rows, forMemory, bytes int64) int64 {
	forCache := min(rows/cachedRows, usualBlocks)
	forWorkers := min(rows/leastRows, int64(p.Workers)*blocksPerWorker)

	// Each spill makes a pack for every part, and the packs must fit in memory too.
	spills := bytes/(p.Budget.Pool/int64(p.Budget.Lanes)) + 1
	most := max(p.Budget.Lane*int64(p.Budget.Lanes)/packMemory/spills, int64(p.Workers)*blocksPerWorker)
	return min(max(forCache, forWorkers, forMemory+1), most, maxBlocks)
}

// canYield reports whether a block that has so many rows of each catalogue can give any output.
func (p *Plan) canYield(rows []int64) bool {
	// With three catalogues, the summary counts the partners in each even where another has no rows.
	return rows[0] > 0 && (len(rows) == 1 || slices.Max(rows[1:]) > 0 || p.Join.A || p.Probability) || p.Join.B && rows[1] > 0
}

// Group returns the work for one block's packs: nothing if no row can come of
// them, and several shares if the block could not be cut as small as the others.
func Group(area *staging.Area, block int64, packs []schema.Pack) ([]schema.BlockGroup, error) {
	plan, err := planOf(area)
	if err != nil {
		return nil, err
	}
	b, err := staging.Get[blocks](area, blocksName)
	if err != nil {
		return nil, err
	}
	rows := make([]int64, len(plan.Catalogs))
	for _, pack := range packs {
		if pack.Key.Catalogue != notesCatalogue {
			rows[pack.Key.Catalogue] += pack.Rows
		}
	}
	if !plan.canYield(rows) {
		return nil, nil
	}
	shares := int64(1)
	if !plan.crossesBlocks() && block < int64(b.Blocks()) {
		// A catalogue that was not surveyed may be dense where the surveyed one is not.
		const largeSide = 1 << 20
		shares = max(rows[plan.Surveyed()]/max(2*b.Rows, leastRows), slices.Max(rows)/largeSide)
		shares = max(min(shares, 2*int64(plan.Workers), rows[0]), 1)
	}
	groups := make([]schema.BlockGroup, shares)
	for i := range groups {
		groups[i] = schema.BlockGroup{Block: block, Share: int64(i), Shares: shares, Packs: packs}
	}
	return groups, nil
}
