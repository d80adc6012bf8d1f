package cone

import (
	"context"

	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/engine/budget"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/internal/source/cone"
	"github.com/skybeam-project/skybeam/internal/storage/publish"
	"github.com/skybeam-project/skybeam/internal/table/format"
	"github.com/skybeam-project/skybeam/internal/table/output"
	"github.com/skybeam-project/skybeam/pipelines/internal/launch"
	"github.com/skybeam-project/skybeam/schema"
)

// mostLookedUp is the bytes of rows past which the lanes of a graph are quicker than one goroutine.
const mostLookedUp = 4 << 20

// lookUp finds a cone in an index with no graph and no staging. It returns budget.ErrShort, and has written nothing, if the cone is not small.
func (j *Job) lookUp(ctx context.Context, commit *publish.Commit, spec source.Spec, extension format.Extension, out *launch.Output) (int64, error) {
	resources, _ := launch.ResourcesOf(j.Options)
	forget, err := spec.UseCache(ctx, resources.Cache)
	if err != nil {
		return 0, err
	}
	defer forget()
	around := *spec.Region.Cone
	spec.Region.Cone = nil
	c, err := source.Open(ctx, spec, 1)
	if err != nil {
		return 0, err
	}
	if !c.IsCached() || c.RowsAround(around)*c.RowSize() > mostLookedUp {
		return 0, budget.ErrShort
	}
	grant, err := resources.Claim(ctx, budget.Needs{Lanes: 1, Reader: c.ReaderMemory, Burden: c.Burden, Pool: 8 * mostLookedUp})
	if err != nil {
		return 0, err
	}
	defer grant.Release()
	work, table := engine.InMemory(ctx, grant), output.Table{Format: extension}
	work.Provenance = out.Provenance
	var tally schema.Tally
	err = work.Do(func() error {
		fields, batches, err := cone.NewSearcher(c).Search(ctx, around, 4*mostLookedUp)
		if err != nil {
			return err
		}
		sink := output.NewSink(work, extension, fields, work.Lane/4)
		defer sink.Close()
		for _, batch := range batches {
			sink.Rows.AppendRange(batch, 0, batch.Len())
			if err := sink.Added(); err != nil {
				return err
			}
		}
		table.Fields = fields
		return sink.EndPiece(0, &tally)
	})
	if err != nil {
		return 0, err
	}
	table.Pieces = tally.Pieces
	return tally.Rows(), out.StageTable(commit, work, table, j.Stdout)
}
