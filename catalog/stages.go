package catalog

import (
	"context"

	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/engine/budget"
	"github.com/skybeam-project/skybeam/internal/engine/pack"
	"github.com/skybeam-project/skybeam/internal/match/grid"
	"github.com/skybeam-project/skybeam/internal/match/join"
	"github.com/skybeam-project/skybeam/internal/match/outcome"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/internal/match/stage"
	"github.com/skybeam-project/skybeam/internal/source/partition"
	"github.com/skybeam-project/skybeam/internal/table/output"
	"github.com/skybeam-project/skybeam/schema"
)

// running is a match that goes through the stages of a job's graph in this process, with its packs in memory.
type running struct {
	outcome.Finished
	work   *engine.Workspace
	sample *stage.Sample
	rows   *Table
}

func run(ctx context.Context, resources *Resources, p *plan.Plan) (r *running, err error) {
	p.Format = output.Unencoded
	needs := needsOf(p)
	p.Workers = min(needs.Lanes, p.Workers)
	err = withEnoughMemory(ctx, resources, needs, func(work *engine.Workspace) error {
		if err := p.Prepare(ctx, work.Budget); err != nil {
			return err
		}
		r = &running{Finished: outcome.Finished{Known: p.Known(), Tally: &schema.Tally{}}, work: work, sample: stage.NewSample(p)}
		defer func() { r.work = nil }() // its packs are no longer claimed
		return r.stages()
	})
	return r, err
}

// needsOf expects that each of the smaller catalogue's rows has a partner or two.
func needsOf(p *plan.Plan) budget.Needs {
	const leastPool, copies, rowsPerLane = 4 << 20, 4, 16 << 10
	needs, few := p.Needs(), p.Catalogs[p.Surveyed()].Rows
	needs.Pool, needs.Lanes = leastPool, 1
	for i, c := range p.Catalogs {
		held, read := min(c.Rows, 2*few), c.Rows
		if p.Join.Keeps(i) {
			held = c.Rows
		} else if p.CanSkip(i) && c.IsCached() && !p.Diagnosed {
			read = held
		}
		needs.Pool, needs.Lanes = needs.Pool+copies*held*c.RowSize(), needs.Lanes+int(read/rowsPerLane)
	}
	needs.Reserve = min(needs.Reserve, needs.Pool)
	return needs
}

func (r *running) stages() error {
	filter, err := r.survey()
	if err != nil {
		return err
	}
	packs, err := r.partition(filter)
	if err != nil {
		return err
	}
	if r.Shape().Proposes {
		messages, err := r.propose(packs)
		if err != nil {
			return err
		}
		packs = append(packs, messages...)
	}
	if err := r.matchAndSort(packs); err != nil {
		return err
	}
	r.rows = &Table{Fields: join.Fields(r.Known)}
	r.rows.Batches, err = output.Table{Pieces: r.Tally.Pieces}.Batches(r.work)
	return err
}

func splits(first, end int64) (tasks []schema.Task) {
	tasks = make([]schema.Task, end-first)
	for i := range tasks {
		tasks[i].Number = first + int64(i)
	}
	return tasks
}

func (r *running) blocks(packs []schema.Pack) (tasks []schema.Task) {
	for _, whole := range pack.ByBlock(packs) {
		tasks = append(tasks, r.Tasks(r.Blocks, whole)...)
	}
	return tasks
}

// each runs a stage, and visits what each of its lanes came to.
func each[Out any, W engine.Worker[schema.Task, Out]](r *running, tasks []schema.Task, newWorker func() W, visit func(Out)) error {
	lanes, err := engine.RunStage(r.work, tasks, func() engine.Worker[schema.Task, Out] { return newWorker() })
	for i := 0; i < len(lanes) && err == nil; i++ {
		visit(lanes[i])
	}
	return err
}

func (r *running) survey() (*grid.Occupancy, error) {
	var dates rule.Span
	if r.Shape().Dated {
		if err := each(r, splits(r.DatedSplits()), func() *stage.Dater { return stage.NewDater(r.work, r.Plan) }, dates.Merge); err != nil {
			return nil, err
		}
	}
	all, filter := stage.NewSurvey(r.Plan, dates), stage.NewFilter(r.Plan)
	r.work.Slabs.Charge(filter.Size())
	if err := each(r, splits(r.SurveyedSplits()), func() *stage.Surveyor { return stage.NewSurveyor(r.work, r.Plan, dates, filter) }, all.Merge); err != nil {
		return nil, err
	}
	blocks, probes := all.LayOut(r.Plan)
	r.Blocks = blocks
	r.sample.Merge(probes)
	r.Tally.Count(plan.BlockCount, int64(blocks.Blocks()))
	return filter, nil
}

func (r *running) partition(filter *grid.Occupancy) (packs []schema.Pack, err error) {
	census := partition.NewCensus(r.Catalogs)
	newLane := func() *stage.Partitioner { return stage.NewPartitioner(r.work, r.Plan, r.Blocks, filter) }
	err = each(r, splits(r.Catalogs.AllSplits()), newLane, func(lane stage.Partitioned) {
		packs = append(packs, lane.Packs...)
		census.Merge(lane.Census)
		r.sample.Merge(lane.Sample)
		r.Tally.Add(lane.Tally)
	})
	if err == nil {
		r.Census, err = r.Complete(census)
	}
	return packs, err
}

func (r *running) propose(packs []schema.Pack) (messages []schema.Pack, err error) {
	var evidence join.Evidence
	gather := func(lane stage.Proposals) {
		messages = append(messages, lane.Packs...)
		evidence.Merge(lane.Evidence)
	}
	if err := each(r, r.blocks(packs), func() *stage.Proposer { return stage.NewProposer(r.work, r.Known) }, gather); err != nil {
		return nil, err
	}
	if r.EstimatesPrior() {
		r.Model = evidence.Learn(r.Plan)
	}
	if r.Resolves() {
		proposals := pack.ByBlock(messages)
		messages = nil
		err = each(r, proposals, func() stage.Resolver { return stage.NewResolver(r.work, r.Known) }, gather)
	}
	return messages, err
}

func (r *running) matchAndSort(packs []schema.Pack) error {
	var rows []schema.Pack
	err := each(r, r.blocks(packs), func() *stage.Matcher { return stage.NewMatcher(r.work, r.Known) }, func(lane stage.Matched) {
		rows = append(rows, lane.Packs...)
		r.sample.Merge(lane.Sample)
		r.Tally.Add(lane.Tally)
	})
	if err != nil {
		return err
	}
	return each(r, pack.ByBlock(rows), func() *join.Sorter { return join.NewSorter(r.work, r.Known) }, r.Tally.Add)
}
