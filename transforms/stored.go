package transforms

import (
	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/match/xmatch"
	"github.com/skybeam-project/skybeam/schema"
)

func init() {
	register.DoFn4x1[[]byte, func(schema.BlockGroup), emitPack, emitReport, error](&storedFn{})
}

// StoredBlocks takes the place of Survey, Partition and GroupBlocks where all the catalogues are indexed. It returns
// a schema.BlockGroup for each block that has work, the same as KV<schema.BlockKey, schema.Pack>, and a schema.Tally.
// The packs name no rows: each block reads its own from the indexes.
func StoredBlocks(s beam.Scope, dir string) (groups, packs, report beam.PCollection) {
	s = s.Scope("StoredBlocks")
	groups, packs, report = beam.ParDo3(s, &storedFn{dir}, beam.Impulse(s))
	return spread(s, beam.ParDo(s, keyByShare, groups)), packs, report
}

type storedFn struct{ Dir string }

func (f *storedFn) ProcessElement(_ []byte, emitGroup func(schema.BlockGroup), emitPack emitPack, emitReport emitReport) error {
	area, err := staging.Join(f.Dir)
	if err != nil {
		return err
	}
	blocks, report, err := xmatch.StoredBlocks(area)
	if err != nil {
		return err
	}
	for _, packs := range blocks {
		groups, err := xmatch.Group(area, packs[0].Key.Block, packs)
		if err != nil {
			return err
		}
		for _, group := range groups {
			emitGroup(group)
		}
		for _, pack := range packs {
			emitPack(pack.Key, pack)
		}
	}
	emitReport(report)
	return nil
}
