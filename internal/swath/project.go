package swath

import (
	"github.com/skybeam-project/skybeam/internal/engine/staging"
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
	return &Projector{tiler: tiler{lane: l}, image: warp.Image{Colours: l.plan.Map.RGB}, tile: warp.NewTile(len(l.layout.Channels))}, nil
}

// Do warps one scene.
func (p *Projector) Do(number int64) error {
	if err := p.load(&p.layout.Sources[number]); err != nil {
		return err
	}
	defer p.finishScene(Warping)
	warper := warp.NewWarper(&p.image, p.layout.Grid, p.plan.Map.Nearest, p.plan.Map.Mosaic)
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

func (p *Projector) load(source *Source) error {
	p.image.Reset(&source.Scene, p.layout.Channels)
	return p.read(source, p.layout.Channels, func(strip *schema.Strip) {
		if p.plan.Map.Window.meetsLines(&source.Scene, strip.FirstLine, schema.StripLines) {
			p.image.Load(strip)
		}
	})
}
