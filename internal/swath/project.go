package swath

import (
	"errors"

	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/swath/scene"
	"github.com/skybeam-project/skybeam/internal/swath/warp"
	"github.com/skybeam-project/skybeam/schema"
)

// Projector warps scenes into fragments of tiles. A scene in a stream is decoded
// straight into memory, so it is never written out.
type Projector struct {
	tiler
	image warp.Image
	tile  *warp.Tile
}

// NewProjector returns a Projector for the job in area.
func NewProjector(area *staging.Area) (*Projector, error) {
	l, err := newLane(area)
	if err != nil {
		return nil, err
	}
	return &Projector{tiler: tiler{lane: l}, tile: warp.NewTile(len(l.layout.Channels))}, nil
}

// Do warps one scene.
func (p *Projector) Do(number int64) error {
	if err := p.load(&p.layout.Sources[number]); err != nil {
		return err
	}
	defer p.finishScene(Warping)
	warper := warp.NewWarper(&p.image, p.layout.Grid, p.plan.Map.Nearest)
	return p.stage(func() error {
		for column, row := range p.layout.Grid.Tiles(warper.Footprint()) {
			if !warper.Warp(p.tile, column, row) {
				continue
			}
			if err := p.writeFragment(schema.Tile{Column: int64(column), Row: int64(row), Scene: number}, p.tile); err != nil {
				return err
			}
		}
		return nil
	})
}

// load reads as much of a scene as is sound.
func (p *Projector) load(source *Source) error {
	p.image.Reset(&source.Scene, p.layout.Channels)
	if len(source.Keys) > 0 {
		return p.decode(source, func(strip *schema.Strip) error {
			p.image.Load(strip)
			return nil
		})
	}
	lost := source.Scene.Strips
	err := readScene(p.area, p.plan.Scenes[source.Input], func(*schema.Scene) {}, func(strip *schema.Strip) {
		p.image.Load(strip)
		lost--
	})
	if errors.Is(err, scene.ErrDamaged) {
		p.tally.Count(DamagedStrips, int64(lost))
		return nil
	}
	return err
}
