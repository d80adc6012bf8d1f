package stage

import (
	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/match/find"
	"github.com/skybeam-project/skybeam/internal/match/join"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/schema"
)

// Proposer is one lane of the stage in which blocks tell each other what they would do with their border rows.
type Proposer struct {
	blockLane
	outbox   *find.Outbox
	evidence *join.Evidence // nil unless the match learns from it
}

// Proposals is packs of messages, and any sample that the probabilities are learnt from.
type Proposals struct {
	Packs    []schema.Pack
	Evidence *join.Evidence
	Tally    schema.Tally
}

// NewProposer returns a lane for the tasks of the blocks.
func NewProposer(work *engine.Workspace, k *plan.Known) *Proposer {
	p := &Proposer{blockLane: newBlockLane(work, k), outbox: find.NewOutbox(work, k.Blocks.Blocks())}
	if k.EstimatesPrior() {
		p.evidence = join.NewEvidence(k)
	}
	return p
}

// Do makes a block's proposals.
func (p *Proposer) Do(task schema.Task) error {
	p.TurnTo(task)
	if !p.IsSky() {
		return nil
	}
	if err := p.open(); err != nil {
		return err
	}
	defer p.advance(Proposing)
	if p.evidence != nil {
		if err := p.evidence.Add(p.Block); err != nil {
			return err
		}
	}
	if !p.CrossesBlocks() {
		return nil
	}
	return find.ModeOf(p.Find).Propose(p.Block, p.outbox)
}

// Finish returns all that the lane has sent.
func (p *Proposer) Finish() (Proposals, error) {
	packs, err := p.outbox.Finish(&p.Tally)
	return Proposals{packs, p.evidence, p.Tally}, err
}

// Close releases the lane's files and memory.
func (p *Proposer) Close() {
	p.outbox.Close()
	p.close()
}

// Resolver is the one lane that sees what every block left open.
type Resolver struct{ *Proposer }

// NewResolver returns the lane for the one task that has all the packs of Propose.
func NewResolver(work *engine.Workspace, k *plan.Known) Resolver {
	block := find.NewBlock(work, k.Setting(k.Blocks, work.Budget).ForResolve())
	return Resolver{&Proposer{blockLane: blockLane{Block: block, work: work, known: k}, outbox: find.NewOutbox(work, k.Blocks.Blocks())}}
}

// Do sends the blocks their final messages.
func (r Resolver) Do(task schema.Task) error {
	r.TurnTo(task)
	if err := r.open(); err != nil {
		return err
	}
	return find.ModeOf(r.Find).(find.Resolver).Resolve(r.Block, r.outbox)
}
