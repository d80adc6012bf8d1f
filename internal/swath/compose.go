package swath

import (
	"cmp"
	"slices"

	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/swath/geotiff"
	"github.com/skybeam-project/skybeam/internal/swath/warp"
	"github.com/skybeam-project/skybeam/schema"
)

// Rounds holds the level up to which each round of composing goes. A round's
// group is all that lies under one tile of that level, which it hands to the next.
var Rounds = []int64{2, 5, 30}

// GroupOf returns the key of a fragment in the round that goes up to a level.
func GroupOf(t schema.Tile, top int64) int64 {
	return t.Row>>(top-t.Level)<<32 | t.Column>>(top-t.Level)
}

// IsFinished reports whether a tile goes to the launcher, rather than to another round.
func IsFinished(t schema.Tile) bool { return t.MaskSize > 0 || t.Scene == preview }

// preview, as a fragment's scene, says that it is for the quicklook.
const preview = -1

// Composer merges fragments into tiles, shrinks those into overviews, and encodes them all.
type Composer struct {
	tiler
	pixels  []*warp.Tile // for each level
	sources objects
	encoder geotiff.Encoder
	samples []byte
	mask    [warp.TileSize * warp.TileSize / 8]byte
}

// NewComposer returns a Composer for the job in area.
func NewComposer(area *staging.Area) (*Composer, error) {
	l, err := newLane(area)
	if err != nil {
		return nil, err
	}
	image := &l.layout.Image
	return &Composer{
		tiler: tiler{lane: l}, pixels: make([]*warp.Tile, image.Levels()), sources: objects{area: area},
		samples: make([]byte, warp.TileSize*warp.TileSize*len(image.Bands)*image.SampleBytes),
	}, nil
}

// Do composes one group of fragments.
func (c *Composer) Do(fragments []schema.Tile) error {
	defer c.sources.close()
	slices.SortFunc(fragments, func(a, b schema.Tile) int { return cmp.Compare(a.Scene, b.Scene) })
	if c.plan.Map.Mosaic == warp.Newest {
		slices.Reverse(fragments)
	}
	last, base := int64(len(c.pixels)-1), fragments[0].Level
	top := min(Rounds[slices.Index(Rounds, base)+1], last)
	return c.stage(func() error {
		place, err := c.compose(top, fragments)
		if err != nil || top == last {
			return err
		}
		return c.writeFragment(place, c.pixels[top])
	})
}

// compose makes the tile of a level over some fragments, and all the tiles between.
func (c *Composer) compose(level int64, fragments []schema.Tile) (place schema.Tile, err error) {
	if c.pixels[level] == nil {
		c.pixels[level] = warp.NewTile(len(c.layout.Channels))
	}
	pixels, up := c.pixels[level], level-fragments[0].Level
	place = schema.Tile{Level: level, Column: fragments[0].Column >> up, Row: fragments[0].Row >> up}
	pixels.Clear()
	if up == 0 {
		if err := c.merge(pixels, fragments); err != nil || level > 0 { // an earlier round has encoded it
			return place, err
		}
		return place, c.encode(place, pixels)
	}
	var quarters [4][]schema.Tile
	for _, f := range fragments {
		i := f.Row>>(up-1)&1<<1 | f.Column>>(up-1)&1
		quarters[i] = append(quarters[i], f)
	}
	for i, quarter := range quarters {
		if len(quarter) == 0 {
			continue
		}
		if _, err := c.compose(level-1, quarter); err != nil {
			return place, err
		}
		pixels.Shrink(c.pixels[level-1], i&1, i>>1)
	}
	return place, c.encode(place, pixels)
}

func (c *Composer) merge(pixels *warp.Tile, fragments []schema.Tile) error {
	for _, f := range fragments {
		data, err := c.sources.read(f)
		if err != nil {
			return err
		}
		pixels.Merge(data)
	}
	return nil
}

func (c *Composer) encode(place schema.Tile, pixels *warp.Tile) error {
	if views := pixels.Mask(&c.mask); place.Level == 0 {
		c.tally.Count(Pixels, int64(views))
		c.area.Progress.Advance(Composing, int64(float64(views)/c.layout.Covered*StageTotal))
	}
	if int(place.Level) == c.layout.previewLevel() && c.plan.Map.Quicklook {
		copied := place
		copied.Scene = preview
		if err := c.writeFragment(copied, pixels); err != nil {
			return err
		}
	}
	pixels.Differences(c.samples, c.layout.Image.SampleBytes)
	encoded, maskSize := c.encoder.Encode(c.samples, c.mask[:])
	place.MaskSize = int64(maskSize)
	return c.write(place, encoded)
}
