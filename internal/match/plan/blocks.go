package plan

import (
	"slices"

	"github.com/skybeam-project/skybeam/internal/engine/layout"
	"github.com/skybeam-project/skybeam/internal/engine/pack"
	"github.com/skybeam-project/skybeam/internal/match/diagnosis"
	"github.com/skybeam-project/skybeam/internal/match/find"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/schema"
)

// Blocks is how a match has cut the sky, and what else the survey found.
type Blocks struct {
	layout.Layout
	// Rows is how many of the surveyed catalogue's rows were meant for each block.
	Rows int64
	// Worked, in a Stored job, is the blocks that have any.
	Worked int64
	// Footprint, if set, holds the stored place of every row that can be a partner of a surveyed one.
	Footprint *Footprint
	// Dates is the span of the rule's Dated catalogue.
	Dates rule.Span
	// Surroundings has the probes whose neighbours Partition samples.
	Surroundings diagnosis.Surroundings
}

// BlockCount is the counter of the blocks.
const BlockCount = "blocks"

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

// CountBlocks returns how many blocks to make when the surveyed catalogue has this many rows.
func (p *Plan) CountBlocks(rows int64) int64 {
	// The others are thinned to an unknown degree; count each as at most twice the surveyed one.
	allRows, bytes := rows, int64(0)
	for i, c := range p.Catalogs {
		bytes += min(c.Rows, 2*rows) * c.RowSize()
		if i != p.Surveyed() {
			allRows += c.Rows
		}
	}
	if p.BlockRows > 0 {
		return max(min((allRows+p.BlockRows-1)/p.BlockRows, maxBlocks), 1)
	}
	// Matching is linear as long as the surveyed rows of a block are one window.
	forMemory := rows * p.Catalogs[p.Surveyed()].RowSize() * 3 / 2 / p.windowBytes(p.Budget)
	if p.Traits().Merges { // no catalogue is thinned, and each is read a window at a time
		rows, bytes = allRows, 0
		for _, c := range p.Catalogs {
			forMemory, bytes = max(forMemory, c.Rows*c.RowSize()*3/2/p.windowBytes(p.Budget)), bytes+c.Rows*c.RowSize()
		}
	}
	if p.Resolves() {
		forMemory = max(forMemory, p.wholeBytes()*3/2/p.Budget.Spare())
	}
	return p.CutCount(rows, forMemory, bytes)
}

// CutCount returns into how many parts to shuffle so many rows and bytes, of which the memory asks for over forMemory.
func (p *Plan) CutCount(rows, forMemory, bytes int64) int64 {
	forCache := min(rows/cachedRows, usualBlocks)
	forWorkers := min(rows/leastRows, int64(p.Workers)*blocksPerWorker)

	// Each spill makes a pack for every part, and the packs must fit in memory too.
	spills := bytes/(p.Budget.Pool/int64(p.Budget.Lanes)) + 1
	most := max(p.Budget.Lane*int64(p.Budget.Lanes)/packMemory/spills, int64(p.Workers)*blocksPerWorker)
	return min(max(forCache, forWorkers, forMemory+1), most, maxBlocks)
}

// rounds returns how the rows are shuffled where the workers are not one process.
func (p *Plan) rounds() pack.Rounds {
	if p.Budget.Lanes == 0 { // it is not yet prepared
		return pack.Rounds{}
	}
	var bytes int64
	for _, c := range p.Catalogs {
		bytes += c.Rows * c.RowSize()
	}
	blocks := p.CountBlocks(p.Catalogs[p.Surveyed()].Rows)
	return pack.PlanRounds(int64(p.Workers), int64(p.Workers*p.Budget.Lanes), blocks, int64(len(p.Catalogs)), bytes)
}

// SharedFilterBytes returns the most that a filter is worth where each worker must write one and read one, and a task merges ten:
// a part of one worker's share of the rows that it may rule out.
func (p *Plan) SharedFilterBytes() (bytes int64) {
	for i, c := range p.Catalogs {
		if i != p.Surveyed() {
			bytes += c.Rows * c.RowSize()
		}
	}
	return bytes / int64(max(p.Workers, 1)) / 4
}

// canYield reports whether a block that has so many rows of each catalogue can give any output.
func (p *Plan) canYield(rows []int64) bool {
	// With three catalogues, the summary counts the partners in each even where another has no rows.
	return rows[0] > 0 && (len(rows) == 1 || slices.Max(rows[1:]) > 0 || p.Join.A || p.Probability) || p.Join.B && slices.Max(rows[1:]) > 0
}

// Tasks returns the work for one block's packs: nothing if no row can come of
// them, and several portions if the block could not be cut as small as the others.
func (p *Plan) Tasks(blocks *Blocks, whole schema.Task) []schema.Task {
	rows := make([]int64, len(p.Catalogs))
	for _, pack := range whole.Packs {
		if !find.IsMessages(pack) {
			rows[pack.Key.Catalogue] += pack.Rows
		}
	}
	if !p.canYield(rows) {
		return nil
	}
	whole.Portions = 1
	if !p.CrossesBlocks() && whole.Number < int64(blocks.Blocks()) {
		// A catalogue that was not surveyed may be dense where the surveyed one is not.
		const manyRows = 1 << 20
		wanted := max(rows[p.Surveyed()]/max(2*blocks.Rows, leastRows), slices.Max(rows)/manyRows)
		whole.Portions = max(min(wanted, 2*int64(p.Workers), rows[0]), 1)
	}
	tasks := slices.Repeat([]schema.Task{whole}, int(whole.Portions))
	for i := range tasks {
		tasks[i].Portion = int64(i)
	}
	return tasks
}
