package stage

import (
	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/engine/pack"
	"github.com/skybeam-project/skybeam/internal/match/join"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/schema"
)

// Matcher is one lane of the stage that chooses each block's pairs and writes its rows.
type Matcher struct {
	blockLane
	joiner *join.Joiner
	sample *Sample
}

// Matched is what a lane's blocks came to. The tally names pieces of the output or, if the order is kept, the packs have the rows.
type Matched struct {
	Packs  []schema.Pack
	Sample *Sample
	Tally  schema.Tally
}

// NewMatcher returns a lane for the tasks of the blocks, with any messages among their packs.
func NewMatcher(work *engine.Workspace, k *plan.Known) *Matcher {
	m := &Matcher{blockLane: newBlockLane(work, k), sample: NewSample(k.Plan)}
	m.joiner = join.NewJoiner(work, k, m.Block)
	m.joiner.Sample = m.sample.Sample
	return m
}

// Do matches a block.
func (m *Matcher) Do(task schema.Task) error {
	m.TurnTo(task)
	if err := m.open(); err != nil {
		return err
	}
	if err := m.sampleFetched(); err != nil {
		return err
	}
	if err := m.Mode().Choose(m.Block, m.joiner); err != nil {
		return err
	}
	m.advance(Matching)
	m.countFetched()
	if task.Portions == 1 { // else the other portions have the same packs
		pack.Free(m.work, task.Packs)
	}
	return m.joiner.EndBlock()
}

// Finish returns what the lane has written.
func (m *Matcher) Finish() (Matched, error) {
	packs, err := m.joiner.Finish()
	m.Block.Finish()
	m.sample.Uses = m.joiner.Uses
	return Matched{packs, m.sample, m.Tally}, err
}

// Close releases the lane's files and memory.
func (m *Matcher) Close() {
	m.joiner.Close()
	m.close()
}
