package index

import (
	"context"
	"slices"

	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/schema"
)

// Open plans the reading of the new rows. If they and the old ones are not all of one epoch, each row is given its own.
func (p *Plan) Open(ctx context.Context, spec source.Spec, workers int) (err error) {
	if p.Catalog, err = source.Open(ctx, spec, workers); err != nil {
		return err
	}
	ra := p.Catalog.Fields[p.Catalog.Position.RA.Field]
	if p.Catalog.EpochOf == "" && (p.Old == nil || !hasEpochs(p.Old) && source.SameEpoch(ra.Epoch, p.oldRA(ra.Name).Epoch)) {
		return nil
	}
	spec.EpochOf = ra.Name
	if len(p.Catalog.Columns) > 0 {
		spec.Columns = append(slices.Clip(p.Catalog.Columns), source.EpochColumn)
	}
	p.Catalog, err = source.Open(ctx, spec, workers)
	if err != nil || p.Old == nil || hasEpochs(p.Old) {
		return err
	}
	old := p.Old.Spec
	old.EpochOf, p.Rewrite = p.oldRA(ra.Name).Name, true
	p.Old, err = source.Open(ctx, old, 1)
	return err
}

func hasEpochs(c *source.Catalog) bool {
	return slices.Contains(schema.Names(c.Fields), source.EpochColumn)
}

// oldRA returns the index's column of this name, or else the one that places its rows.
func (p *Plan) oldRA(name string) *schema.Field {
	if at, found := schema.Places(p.Old.Fields)[name]; found {
		return &p.Old.Fields[at]
	}
	return &p.Old.Fields[p.Old.Position.RA.Field]
}
