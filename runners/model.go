package runners

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime/graphx"
	pipepb "github.com/apache/beam/sdks/v2/go/pkg/beam/model/pipeline_v1"
	"google.golang.org/protobuf/types/known/structpb"
)

// portableJob is a job as prism and the clusters take it.
type portableJob struct {
	Job
	model   *pipepb.Pipeline
	options jobOptions
	worker  workerBinary
}

// portableModel translates p for a portable runner, whose workers start in the
// given kind of environment.
func portableModel(ctx context.Context, p *beam.Pipeline, environmentURN, config string) (*pipepb.Pipeline, error) {
	edges, _, err := p.Build()
	if err != nil {
		return nil, plainError(err)
	}
	environment, err := graphx.CreateEnvironment(ctx, environmentURN, func(context.Context) string { return config })
	if err != nil {
		return nil, plainError(err)
	}
	environment.Dependencies = nil // The binary does not travel as an artifact.
	model, err := graphx.Marshal(edges, &graphx.Options{Environment: environment})
	return model, plainError(err)
}

// jobOptions are Beam's pipeline options by their snake_case names. They are all
// that a runner is told: Beam's own submit would add every flag of the program.
type jobOptions map[string]any

func (o jobOptions) proto() (*structpb.Struct, error) {
	fields := map[string]any{optionURN("experiments"): []any{"beam_fn_api"}}
	for name, value := range o {
		fields[optionURN(name)] = value
	}
	return structpb.NewStruct(fields)
}

func optionURN(name string) string { return "beam:option:" + name + ":v1" }
