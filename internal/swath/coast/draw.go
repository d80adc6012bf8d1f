package coast

import (
	"image"
	"image/color"
	"math"

	"github.com/skybeam-project/skybeam/internal/swath/warp"
)

var ink = color.NRGBA{R: 255, G: 224, A: 255}

// Draw puts the coast on a picture of a grid, one pixel wide.
func (l Lines) Draw(picture *image.NRGBA, grid warp.Grid) {
	const widestSegment = 10 // degrees; more is the edge of a polygon, along a pole or the antimeridian
	middle := grid.West + float64(grid.Width)*grid.Resolution/2
	for _, line := range l {
		for i := 1; i < len(line); i++ {
			a, b := line[i-1], line[i]
			east, north := math.Remainder(float64(b[0]-a[0]), 360), float64(b[1]-a[1])
			if max(math.Abs(east), math.Abs(north)) > widestSegment {
				continue
			}
			lon := middle + math.Remainder(float64(a[0])-middle, 360)
			x, y := (lon-grid.West)/grid.Resolution, (grid.North-float64(a[1]))/grid.Resolution
			dx, dy := east/grid.Resolution, -north/grid.Resolution
			if max(x, x+dx) < 0 || min(x, x+dx) > float64(grid.Width) || max(y, y+dy) < 0 || min(y, y+dy) > float64(grid.Height) {
				continue
			}
			steps := math.Floor(max(math.Abs(dx), math.Abs(dy))) + 1
			for step := range int(steps) + 1 {
				picture.SetNRGBA(int(math.Floor(x+dx*float64(step)/steps)), int(math.Floor(y+dy*float64(step)/steps)), ink)
			}
		}
	}
}
