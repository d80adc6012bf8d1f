package launch

import (
	"context"

	"github.com/skybeam-project/skybeam/internal/engine/budget"
	"github.com/skybeam-project/skybeam/pipelines"
)

// ResourcesOf returns those that a local job works with, and whether it has them to itself.
func ResourcesOf(options pipelines.Options) (_ *budget.Resources, own bool) {
	switch {
	case options.Resources != nil:
		return options.Resources, false
	case options.Memory > 0:
		return budget.NewResources(options.Runner.Workers, options.Memory), true
	}
	return budget.Default(), false
}

// Claim waits for a local job's memory. One that has its own budget gets all of it.
func Claim(ctx context.Context, options pipelines.Options, needs budget.Needs) (*budget.Grant, error) {
	resources, own := ResourcesOf(options)
	if own {
		needs.Pool = 0
	}
	return resources.Claim(ctx, needs)
}
