package stage

import (
	"cmp"

	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/match/find"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/source/partition"
)

// blockLane is what the stages that work on blocks have in common.
type blockLane struct {
	*find.Block
	work  *engine.Workspace
	known *plan.Known
	// fetchers fill the inputs of a Stored job, in place of packs.
	fetchers []*partition.Fetcher
}

func newBlockLane(work *engine.Workspace, k *plan.Known) blockLane {
	b := blockLane{Block: find.NewBlock(work, k.Setting(k.Blocks, work.Budget)), work: work, known: k}
	if k.Probability {
		b.Densities, b.Model = k.Densities(), k.Model
	}
	if k.Stored() {
		b.fetchers = newFetchers(k)
	}
	return b
}

// open makes the rows of the block that it has turned to ready to load.
func (b *blockLane) open() error {
	if b.fetchers != nil {
		return b.fetch()
	}
	return b.OpenPacks()
}

// advance counts the block's portion as done.
func (b *blockLane) advance(stage string) {
	if blocks := b.known.Blocks; b.IsSky() {
		b.work.Progress.Advance(stage, AllBlocks/cmp.Or(blocks.Worked, int64(blocks.Blocks()))/b.Portions)
	}
}

func (b *blockLane) close() {
	for _, f := range b.fetchers {
		f.Scanner.Close()
	}
}
