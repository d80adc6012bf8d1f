package warp

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/skybeam-project/skybeam/schema/option"
)

// Box is a range of longitude and latitude, in degrees. East is above West, and may be above 180.
type Box struct{ West, South, East, North float64 }

// Enclose returns the narrowest box around some others: the one that leaves out the widest gap in longitude.
func Enclose(boxes []Box) Box {
	boxes = slices.Clone(boxes)
	all, reach := Box{-180, 90, 180, -90}, math.Inf(-1)
	for i := range boxes {
		b := &boxes[i]
		turns := 360 * math.Floor((b.West+180)/360)
		b.West, b.East = b.West-turns, b.East-turns
		all.South, all.North, reach = min(all.South, b.South), max(all.North, b.North), max(reach, b.East-360)
	}
	slices.SortFunc(boxes, func(a, b Box) int { return cmp.Compare(a.West, b.West) })
	widest := 0.0
	for _, b := range boxes {
		if gap := b.West - reach; gap > widest {
			widest, all.West, all.East = gap, b.West, reach+360
		}
		reach = max(reach, b.East)
	}
	return all
}

// Grid is the pixels of a map, from its north-west corner.
type Grid struct {
	West, North, Resolution float64
	Width, Height           int
}

// TileSize is the side of a tile, in pixels.
const TileSize = 256

// maxTiles keeps a map's index of tiles small.
const maxTiles = 1 << 20

// Snap grows a box to multiples of a resolution, so that maps line up with each other.
func (b Box) Snap(resolution float64) Box {
	down := func(v float64) float64 { return math.Floor(v/resolution) * resolution }
	snapped := Box{down(b.West), max(down(b.South), -90), -down(-b.East), min(-down(-b.North), 90)}
	if snapped.East-snapped.West >= 360 {
		snapped.West, snapped.East = -180, 180
	}
	return snapped
}

// NewGrid covers a box.
func NewGrid(b Box, resolution float64) (Grid, error) {
	pixels := func(degrees float64) float64 { return max(math.Ceil(degrees/resolution-1e-6), 1) }
	width, height := pixels(b.East-b.West), pixels(b.North-b.South)
	if !(math.Ceil(width/TileSize)*math.Ceil(height/TileSize) <= maxTiles) {
		return Grid{}, option.Errorf("the map would be %.0f x %.0f pixels, which is over %d tiles; pass a coarser %s or a smaller %s",
			width, height, maxTiles, option.Resolution, option.BBox)
	}
	return Grid{b.West, b.North, resolution, int(width), int(height)}, nil
}

// Box returns what the grid covers.
func (g Grid) Box() Box {
	return Box{g.West, g.North - float64(g.Height)*g.Resolution, g.West + float64(g.Width)*g.Resolution, g.North}
}

// Tiles yields the column and row of each tile that meets a box.
func (g Grid) Tiles(b Box) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		side := TileSize * g.Resolution
		// The margin is for the outline between the points at which it was measured.
		margin := 1e-3 * (b.North - b.South + b.East - b.West)
		middle, reach := (b.West+b.East)/2, (b.East-b.West+side)/2+margin
		for row := int(max((g.North-b.North-margin)/side, 0)); row*TileSize < g.Height && g.North-float64(row)*side >= b.South-margin; row++ {
			for column := 0; column*TileSize < g.Width; column++ {
				lon := g.West + (float64(column)+0.5)*side - middle
				if math.Abs(lon-360*math.Round(lon/360)) <= reach && !yield(column, row) {
					return
				}
			}
		}
	}
}
