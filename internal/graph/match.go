package graph

import (
	"cmp"

	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/engine/store"
	"github.com/skybeam-project/skybeam/internal/match/grid"
	"github.com/skybeam-project/skybeam/internal/match/join"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/match/rule"
	"github.com/skybeam-project/skybeam/internal/match/stage"
	"github.com/skybeam-project/skybeam/internal/source/partition"
)

// The stages of a match.
const (
	datesStage     = "Dates"
	surveyStage    = "Survey"
	partitionStage = "Partition"
	proposeStage   = "Propose"
	resolveStage   = "Resolve"
	matchStage     = "Match"
	sortStage      = "Sort"
)

// The kinds of value that are merged from what the lanes found.
const (
	datesKind  = "dates"
	blocksKind = "blocks"
	filterKind = "filter"
	censusKind = "census"
	modelKind  = "model"
)

var (
	spans    = finding[rule.Span]{"lanedates", zero[rule.Span], func(all, lane *rule.Span) { all.Merge(*lane) }}
	surveys  = finding[stage.Survey]{"survey", ofPlan(func(p *plan.Plan) *stage.Survey { return stage.NewSurvey(p, rule.Span{}) }), (*stage.Survey).Merge}
	censuses = censusesOf(func(p *plan.Plan) partition.Catalogs { return p.Catalogs })
	samples  = finding[stage.Sample]{"sample", ofPlan(stage.NewSample), (*stage.Sample).Merge}
	evidence = finding[join.Evidence]{"evidence", zero[join.Evidence], (*join.Evidence).Merge}
)

func censusesOf[Plan any](input func(*Plan) partition.Catalogs) finding[partition.Census] {
	return finding[partition.Census]{"lanecensus", ofPlan(func(p *Plan) *partition.Census { return partition.NewCensus(input(p)) }), (*partition.Census).Merge}
}

var matchSteps = map[string]step{
	datesStage:     {splitsOf((*plan.Plan).DatedSplits), withPlan(newDater), findings{spans}, mergeDates},
	surveyStage:    {splitsOf((*plan.Plan).SurveyedSplits), withPlan(newSurveyor), findings{surveys}, layOut},
	partitionStage: {splitsOf(func(p *plan.Plan) (int64, int64) { return p.Catalogs.AllSplits() }), withPlan(newPartitioner), findings{censuses, samples}, completeCensus},
	gatherStage:    {worker: newGatherer},
	proposeStage:   {worker: withKnown(newProposer), findings: findings{evidence}, merge: learnModel},
	resolveStage:   {worker: withKnown(newResolver)},
	matchStage:     {worker: withKnown(newMatcher), findings: findings{samples}},
	sortStage:      {worker: withKnown(newSorter)},
}

func newDater(area *staging.Area, p *plan.Plan, _ []string) (worker, error) {
	return staged(stage.NewDater(&area.Workspace, p), func(span rule.Span, out *output) error { return spans.add(area, out, &span) }), nil
}

func mergeDates(area *staging.Area, m *merging) error {
	all, err := spans.take(area, &m.tally)
	if err != nil {
		return err
	}
	return m.make(area, datesKind, all)
}

func newSurveyor(area *staging.Area, p *plan.Plan, values []string) (_ worker, err error) {
	dates := &rule.Span{}
	if p.Shape().Dated {
		if dates, err = store.Named[rule.Span](area.Store, values, datesKind); err != nil {
			return nil, err
		}
	}
	filter, err := store.Once(area.Store, "this process's filter", func() (*grid.Occupancy, error) {
		if area.Store.InProcess() {
			return stage.NewFilter(p), nil
		}
		return stage.NewFilterWithin(p, p.SharedFilterBytes()), nil
	})
	if err != nil {
		return nil, err
	}
	lane := stage.NewSurveyor(&area.Workspace, p, *dates, filter)
	return staged(lane, func(s *stage.Survey, out *output) error { return surveys.add(area, out, s) }), nil
}

func layOut(area *staging.Area, m *merging) error {
	p, err := staging.PlanOf[plan.Plan](area)
	if err != nil {
		return err
	}
	all, err := surveys.take(area, &m.tally)
	if err != nil {
		return err
	}
	blocks, sample := all.LayOut(p)
	m.tally.Count(plan.BlockCount, int64(blocks.Blocks()))
	return cmp.Or(m.put(area, samples.kind, sample), m.make(area, blocksKind, blocks), m.make(area, filterKind, all.Filter.IfUseful()))
}

func newPartitioner(area *staging.Area, p *plan.Plan, values []string) (worker, error) {
	blocks, err := store.Named[plan.Blocks](area.Store, values, blocksKind)
	if err != nil {
		return nil, err
	}
	filter, err := store.Once(area.Store, "the charged filter", func() (*grid.Occupancy, error) {
		filter, err := store.Named[grid.Occupancy](area.Store, values, filterKind)
		if err == nil {
			area.Slabs.Charge(filter.Size())
		}
		return filter, err
	})
	if err != nil {
		return nil, err
	}
	return staged(stage.NewPartitioner(&area.Workspace, p, blocks, filter), func(r stage.Partitioned, out *output) error {
		return cmp.Or(passPartitioned(area)(r.Result, out), samples.add(area, out, r.Sample))
	}), nil
}

func passPartitioned(area *staging.Area) func(partition.Result, *output) error {
	return func(r partition.Result, out *output) error {
		out.packs, out.tally = r.Packs, r.Tally
		return censuses.add(area, out, r.Census)
	}
}

func completeCensus(area *staging.Area, m *merging) error {
	p, err := staging.PlanOf[plan.Plan](area)
	if err != nil {
		return err
	}
	splits, err := censuses.take(area, &m.tally)
	if err != nil {
		return err
	}
	census, err := p.Complete(splits)
	if err != nil {
		return err
	}
	return m.make(area, censusKind, census)
}

func newProposer(area *staging.Area, k *plan.Known, _ []string) (worker, error) {
	return staged(stage.NewProposer(&area.Workspace, k), passProposals(area)), nil
}

func newResolver(area *staging.Area, k *plan.Known, _ []string) (worker, error) {
	return staged(stage.NewResolver(&area.Workspace, k), passProposals(area)), nil
}

func passProposals(area *staging.Area) func(stage.Proposals, *output) error {
	return func(p stage.Proposals, out *output) error {
		out.packs, out.tally = p.Packs, p.Tally
		if p.Evidence == nil {
			return nil
		}
		return evidence.add(area, out, p.Evidence)
	}
}

func learnModel(area *staging.Area, m *merging) error {
	p, err := staging.PlanOf[plan.Plan](area)
	if err != nil {
		return err
	}
	all, err := evidence.take(area, &m.tally)
	if err != nil {
		return err
	}
	return m.make(area, modelKind, all.Learn(p))
}

func newMatcher(area *staging.Area, k *plan.Known, values []string) (worker, error) {
	if err := AddModel(area, k, values); err != nil {
		return nil, err
	}
	return staged(stage.NewMatcher(&area.Workspace, k), func(m stage.Matched, out *output) error {
		out.packs, out.tally = m.Packs, m.Tally
		return samples.add(area, out, m.Sample)
	}), nil
}

func newSorter(area *staging.Area, k *plan.Known, _ []string) (worker, error) {
	return staged(join.NewSorter(&area.Workspace, k), passTally), nil
}
