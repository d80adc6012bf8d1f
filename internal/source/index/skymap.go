package index

import (
	"context"

	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/engine/store"
	"github.com/skybeam-project/skybeam/internal/source/hats"
)

// skyMapKind names the value in which a lane counts its new rows.
const skyMapKind = "skymap"

// skyMap returns the map of the old rows and the new.
func (p *Plan) skyMap(work *engine.Workspace, values []string) (hats.SkyMap, error) {
	all := hats.NewSkyMap()
	if _, err := store.TakeEach(work.Store, values, skyMapKind, func(lane *hats.SkyMap) { all.Add(*lane) }); err != nil || p.Old == nil {
		return all, err
	}
	old, err := p.Old.Index.ReadSkyMap(work.Context)
	if old == nil && err == nil {
		err = p.countOld(work.Context, all)
	}
	all.Add(old)
	return all, err
}

// countOld reads the positions of an index that has no map.
func (p *Plan) countOld(ctx context.Context, into hats.SkyMap) (err error) {
	s := p.Old.NewScanner()
	defer s.Close()
	for split := 0; split < p.Old.UnplacedSplit() && err == nil; split++ {
		err = s.Scan(ctx, split, func() error {
			for _, fineCell := range s.Points.FineCells() {
				into.Count(fineCell)
			}
			return nil
		})
	}
	return err
}
