package inmemory

import (
	"testing"

	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/engine/pack"
	"github.com/skybeam-project/skybeam/internal/match/join"
	"github.com/skybeam-project/skybeam/internal/match/outcome"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/internal/match/stage"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/source/partition"
	"github.com/skybeam-project/skybeam/internal/table/format"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/schema"
)

// Plan returns that of a match in a workspace, whose output is CSV in the order of the input.
func Plan(t testing.TB, work *engine.Workspace, o plan.Options, specs ...source.Spec) *plan.Plan {
	t.Helper()
	request, err := o.Check(make([]rule.Options, len(specs)))
	testkit.Must(t, err)
	return Open(t, work, request, specs...)
}

// Open is Plan for any request.
func Open(t testing.TB, work *engine.Workspace, request *plan.Request, specs ...source.Spec) *plan.Plan {
	t.Helper()
	p, err := request.Open(t.Context(), request.Inputs(specs), work.Lanes)
	testkit.Must(t, err)
	p.Format, p.KeepOrder = format.CSV, true
	testkit.Must(t, p.Prepare(t.Context(), work.Budget))
	return p
}

// Job is a match whose stages have run. Its rule must have no dates.
type Job struct {
	outcome.Finished
	Sample *stage.Sample
	Rows   testkit.Table
}

// Match runs the stages of a plan, a lane at a time, so that every run is the same.
func Match(t testing.TB, work *engine.Workspace, p *plan.Plan) *Job {
	t.Helper()
	j := &Job{Finished: outcome.Finished{Known: p.Known(), Tally: &schema.Tally{}}, Sample: stage.NewSample(p)}
	packs := j.toBlocks(t, work)
	blocks := func(packs []schema.Pack) (tasks []schema.Task) {
		for _, whole := range pack.ByBlock(packs) {
			tasks = append(tasks, p.Tasks(j.Blocks, whole)...)
		}
		return tasks
	}
	var messages, rows []schema.Pack
	var evidence join.Evidence
	gather := func(lane stage.Proposals) {
		messages = append(messages, lane.Packs...)
		evidence.Merge(lane.Evidence)
	}
	if p.Shape().Proposes {
		Lanes(t, blocks(packs), func() *stage.Proposer { return stage.NewProposer(work, j.Known) }, gather)
	}
	if p.EstimatesPrior() {
		j.Model = evidence.Learn(p)
	}
	if proposals := pack.ByBlock(messages); p.Resolves() {
		messages = nil
		Lanes(t, proposals, func() stage.Resolver { return stage.NewResolver(work, j.Known) }, gather)
	}
	Lanes(t, blocks(append(packs, messages...)), func() *stage.Matcher { return stage.NewMatcher(work, j.Known) }, func(lane stage.Matched) {
		rows = append(rows, lane.Packs...)
		j.Sample.Merge(lane.Sample)
		j.Tally.Add(lane.Tally)
	})
	Lanes(t, pack.ByBlock(rows), func() *join.Sorter { return join.NewSorter(work, j.Known) }, j.Tally.Add)
	j.Rows = Read(t, work, join.Fields(j.Known), j.Tally.Pieces)
	return j
}

func (j *Job) toBlocks(t testing.TB, work *engine.Workspace) (packs []schema.Pack) {
	p, census := j.Plan, partition.NewCensus(j.Catalogs)
	if p.Stored() {
		j.Blocks, packs = p.StoredBlocks()
		j.Tally.Count(plan.BlockCount, int64(len(pack.ByBlock(packs))))
	} else {
		survey, filter := stage.NewSurvey(p, rule.Span{}), stage.NewFilter(p)
		Lanes(t, Tasks(p.SurveyedSplits()), func() *stage.Surveyor { return stage.NewSurveyor(work, p, rule.Span{}, filter) }, survey.Merge)
		blocks, probes := survey.LayOut(p)
		j.Blocks = blocks
		j.Sample.Merge(probes)
		j.Tally.Count(plan.BlockCount, int64(blocks.Blocks()))
		Lanes(t, Tasks(p.Catalogs.AllSplits()), func() *stage.Partitioner { return stage.NewPartitioner(work, p, blocks, filter) }, func(lane stage.Partitioned) {
			packs = append(packs, lane.Packs...)
			census.Merge(lane.Census)
			j.Sample.Merge(lane.Sample)
			j.Tally.Add(lane.Tally)
		})
	}
	var err error
	j.Census, err = p.Complete(census)
	testkit.Must(t, err)
	return packs
}
