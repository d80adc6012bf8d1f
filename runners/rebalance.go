package runners

import (
	"maps"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime/graphx"
	pipepb "github.com/apache/beam/sdks/v2/go/pkg/beam/model/pipeline_v1"
	"google.golang.org/protobuf/proto"
)

// rebalanceGroups puts a Reshuffle after every GroupByKey, so that Flink deals the
// groups to its slots in turn. By itself it scatters keys by a murmur hash, which
// is uneven for a few of them. Spark needs none of this: its hash of consecutive
// int64 keys is consecutive. (An int is zigzag-coded, and hashes to every other slot.)
func rebalanceGroups(model *pipepb.Pipeline) {
	transforms, collections := model.GetComponents().GetTransforms(), model.GetComponents().GetPcollections()
	for _, id := range slices.Collect(maps.Keys(transforms)) {
		group := transforms[id]
		if group.GetSpec().GetUrn() != graphx.URNGBK {
			continue
		}
		// The id passes to a composite of the two, so nothing that refers to it changes.
		groupID, dealID, hashedID := id+"_group", id+"_deal", id+"_hashed"
		outputs, hashed := group.GetOutputs(), map[string]string{"i0": hashedID}
		transforms[id] = &pipepb.PTransform{
			UniqueName:    group.GetUniqueName(),
			Inputs:        group.GetInputs(),
			Outputs:       outputs,
			Subtransforms: []string{groupID, dealID},
		}
		transforms[dealID] = &pipepb.PTransform{
			UniqueName: group.GetUniqueName() + "/Deal",
			Spec:       &pipepb.FunctionSpec{Urn: graphx.URNReshuffle},
			Inputs:     hashed,
			Outputs:    outputs,
		}
		group.UniqueName += "/Group"
		group.Outputs = hashed
		transforms[groupID] = group
		for _, output := range outputs { // A GroupByKey has one.
			collections[hashedID] = proto.CloneOf(collections[output])
			collections[hashedID].UniqueName = hashedID
		}
	}
}
