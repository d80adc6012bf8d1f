package graph

import (
	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/engine/store"
	"github.com/skybeam-project/skybeam/internal/match/bayes"
	"github.com/skybeam-project/skybeam/internal/match/plan"
	"github.com/skybeam-project/skybeam/internal/match/stage"
	"github.com/skybeam-project/skybeam/internal/source/index"
	"github.com/skybeam-project/skybeam/internal/source/partition"
)

// splitsOf makes the splits of a step from a function of the job's plan.
func splitsOf[Plan any](of func(*Plan) (first, end int64)) func(*staging.Area) (int64, int64, error) {
	return func(area *staging.Area) (first, end int64, err error) {
		p, err := staging.PlanOf[Plan](area)
		if err == nil {
			first, end = of(p)
		}
		return first, end, err
	}
}

// withPlan makes the worker of a step from a function that needs the job's plan.
func withPlan[Plan any](create func(*staging.Area, *Plan, []string) (worker, error)) func(*staging.Area, []string) (worker, error) {
	return func(area *staging.Area, values []string) (worker, error) {
		p, err := staging.PlanOf[Plan](area)
		if err != nil {
			return nil, err
		}
		return create(area, p, values)
	}
}

// withKnown is withPlan for a stage of a match that comes after Partition.
func withKnown(create func(*staging.Area, *plan.Known, []string) (worker, error)) func(*staging.Area, []string) (worker, error) {
	return func(area *staging.Area, values []string) (worker, error) {
		k, err := KnownOf(area, values)
		if err != nil {
			return nil, err
		}
		return create(area, k, values)
	}
}

// KnownOf returns a match's plan, with the blocks and the census that are among some values.
func KnownOf(area *staging.Area, values []string) (_ *plan.Known, err error) {
	p, err := staging.PlanOf[plan.Plan](area)
	if err != nil {
		return nil, err
	}
	k := p.Known()
	if k.Blocks, err = store.Named[plan.Blocks](area.Store, values, blocksKind); err != nil {
		return nil, err
	}
	k.Census, err = store.Named[plan.Census](area.Store, values, censusKind)
	return k, err
}

// AddModel sets the model, if the match learns one, to the one among some values.
func AddModel(area *staging.Area, k *plan.Known, values []string) (err error) {
	if k.EstimatesPrior() {
		k.Model, err = store.Named[bayes.Model](area.Store, values, modelKind)
	}
	return err
}

// SampleOf merges the samples that are among a finished match's values.
func SampleOf(area *staging.Area, p *plan.Plan, values []string) (*stage.Sample, error) {
	all := stage.NewSample(p)
	_, err := store.TakeEach(area.Store, values, samples.kind, all.Merge)
	return all, err
}

// CensusOf returns the census that is among the values of an index or a cone search.
func CensusOf(area *staging.Area, values []string) (*partition.Census, error) {
	return store.Named[partition.Census](area.Store, values, censusKind)
}

// LeavesOf returns the leaves that are among the values of an index.
func LeavesOf(area *staging.Area, values []string) (*index.Leaves, error) {
	return store.Named[index.Leaves](area.Store, values, leavesKind)
}
