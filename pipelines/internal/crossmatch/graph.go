// Package crossmatch runs the graph that the match and group jobs share.
package crossmatch

import (
	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/skybeam-project/skybeam/internal/xmatch"
	"github.com/skybeam-project/skybeam/transforms"
)

// build adds the cross-match to s. It is the same graph on every runner; a stage that the job does not need is absent.
func build(s beam.Scope, dir string, plan *xmatch.Plan) {
	var after, reports []beam.PCollection
	reported := func(result, report beam.PCollection) beam.PCollection {
		reports = append(reports, report)
		return result
	}
	splits := func(first, end int64) beam.PCollection { return transforms.Tasks(s, first, end, after...) }

	var packs, groups beam.PCollection // KV<BlockKey, Pack>, and BlockGroup
	if plan.Stored() {
		var report beam.PCollection
		groups, packs, report = transforms.StoredBlocks(s, dir)
		reports = append(reports, report)
	} else {
		if dated := plan.Rule.Dated(); dated >= 0 {
			after = []beam.PCollection{transforms.Dates(s, dir, splits(plan.Splits(dated, dated)))}
		}
		after = []beam.PCollection{reported(transforms.Survey(s, dir, splits(plan.SurveySplits())))}
		packs = reported(transforms.Partition(s, dir, splits(plan.Splits(0, len(plan.Catalogs)-1))))
		groups = transforms.GroupBlocks(s, dir, packs)
	}
	if plan.Selects() {
		notes := reported(transforms.Select(s, dir, groups))
		if plan.Settles() {
			notes = reported(transforms.Settle(s, dir, notes))
		}
		groups = transforms.GroupBlocks(s, dir, beam.Flatten(s, packs, notes))
	}
	rows := reported(transforms.Match(s, dir, groups))
	if plan.KeepOrder {
		reports = append(reports, transforms.Order(s, dir, rows))
	}
	transforms.Sum(s, dir, reports...)
}
