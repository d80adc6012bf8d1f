package graph

import (
	"cmp"

	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/source/cone"
	"github.com/skybeam-project/skybeam/internal/source/index"
	"github.com/skybeam-project/skybeam/internal/source/partition"
)

// The stages of an index, and of a cone search.
const (
	cutLeavesStage   = "CutLeaves"
	toLeavesStage    = "ToLeaves"
	writeLeavesStage = "WriteLeaves"
	inConeStage      = "InCone"
	writeConeStage   = "WriteCone"
)

const leavesKind = "leaves"

var leafSamples = finding[index.Sample]{"leafsample", zero[index.Sample], (*index.Sample).Merge}

var indexSteps = map[string]step{
	cutLeavesStage:   {allSplits(indexInput), withPlan(newLeafSampler), findings{leafSamples}, cutLeaves},
	toLeavesStage:    {allSplits(indexInput), withPlan(newLeafPartitioner), findings{censusesOf(indexInput)}, mergeCensus(indexInput)},
	writeLeavesStage: {worker: withPlan(newLeafWriter)},
	inConeStage:      {allSplits(coneInput), withPlan(newConePartitioner), findings{censusesOf(coneInput)}, mergeCensus(coneInput)},
	writeConeStage:   {worker: withPlan(newConeWriter)},
}

func indexInput(p *index.Plan) partition.Catalogs { return partition.Catalogs{p.Catalog} }

func coneInput(p *cone.Plan) partition.Catalogs { return partition.Catalogs{p.Catalog} }

func allSplits[Plan any](input func(*Plan) partition.Catalogs) func(*staging.Area) (int64, int64, error) {
	return splitsOf(func(p *Plan) (int64, int64) { return input(p).AllSplits() })
}

func mergeCensus[Plan any](input func(*Plan) partition.Catalogs) func(*staging.Area, *merging) error {
	return func(area *staging.Area, m *merging) error {
		p, err := staging.PlanOf[Plan](area)
		if err != nil {
			return err
		}
		all, err := censusesOf(input).take(area, &m.tally)
		if err != nil {
			return err
		}
		if err := all.CheckWhole(input(p)); err != nil {
			return err
		}
		return m.make(area, censusKind, all)
	}
}

func newLeafSampler(area *staging.Area, p *index.Plan, _ []string) (worker, error) {
	return staged(index.NewSampler(&area.Workspace, p), func(s *index.Sample, out *output) error { return leafSamples.add(area, out, s) }), nil
}

func cutLeaves(area *staging.Area, m *merging) error {
	all, takeErr := leafSamples.take(area, &m.tally)
	p, err := staging.PlanOf[index.Plan](area)
	if err = cmp.Or(err, takeErr); err != nil {
		return err
	}
	return m.make(area, leavesKind, p.CutLeaves(all))
}

func newLeafPartitioner(area *staging.Area, p *index.Plan, values []string) (worker, error) {
	leaves, err := LeavesOf(area, values)
	if err != nil {
		return nil, err
	}
	return staged(index.NewPartitioner(&area.Workspace, p, leaves), passPartitioned(area)), nil
}

func newLeafWriter(area *staging.Area, p *index.Plan, values []string) (worker, error) {
	leaves, err := LeavesOf(area, values)
	if err != nil {
		return nil, err
	}
	census, err := CensusOf(area, values)
	if err != nil {
		return nil, err
	}
	lane, err := index.NewWriter(&area.Workspace, p, leaves, census)
	return staged(lane, passTally), err
}

func newConePartitioner(area *staging.Area, p *cone.Plan, _ []string) (worker, error) {
	return staged(cone.NewPartitioner(&area.Workspace, p), passPartitioned(area)), nil
}

func newConeWriter(area *staging.Area, p *cone.Plan, values []string) (worker, error) {
	census, err := CensusOf(area, values)
	if err != nil {
		return nil, err
	}
	return staged(cone.NewWriter(&area.Workspace, p, census), passTally), nil
}
