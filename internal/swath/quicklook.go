package swath

import (
	"cmp"
	"image"
	"image/color"
	"image/png"
	"io"

	"github.com/skybeam-project/skybeam/internal/swath/picture"
	"github.com/skybeam-project/skybeam/internal/swath/warp"
	"github.com/skybeam-project/skybeam/schema"
)

// previewLevel returns the finest level that is small enough for a quicklook.
func (l *Layout) previewLevel() int { return l.Image.LevelWithin(2048) }

// WriteQuicklook draws the map as a PNG, with each band stretched and no data transparent.
// It has the coastline, if the map was measured against one. It reports whether the picture is dark.
func (m *Map) WriteQuicklook(w io.Writer) (dark bool, err error) {
	counts := make([]picture.Counts, len(m.layout.Channels))
	err = m.eachPreviewPixel(func(_, _ int, values []int) {
		for band, value := range values {
			if value != schema.Lost {
				counts[band][value]++
			}
		}
	})
	if err != nil {
		return false, err
	}
	var rgb []int
	if m.layout.Image.RGB {
		rgb = []int{0, 1, 2}
	}
	colours, grid, level := picture.ColoursOf(counts, rgb), m.layout.Grid, m.layout.previewLevel()
	dark = colours.Dim(counts, m.layout.Channels, m.layout.Sources[0].Scene.Bits)
	grid.Width, grid.Height = m.layout.Image.Size(level)
	grid.Resolution *= float64(int(1) << level)
	small := image.NewNRGBA(image.Rect(0, 0, grid.Width, grid.Height))
	err = m.eachPreviewPixel(func(x, y int, values []int) {
		var pixel [3]uint8
		colours.Paint(pixel[:], [3]int{values[colours[0].Band], values[colours[1].Band], values[colours[2].Band]})
		small.SetNRGBA(x, y, color.NRGBA{pixel[0], pixel[1], pixel[2], 255})
	})
	if err != nil {
		return false, err
	}
	m.coast.Draw(small, grid)
	return dark, (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(w, small)
}

func (m *Map) eachPreviewPixel(visit func(x, y int, values []int)) error {
	values := make([]int, len(m.layout.Channels))
	pixels, sources := warp.NewTile(len(values)), objects{area: m.area}
	defer sources.close()
	for _, t := range m.previews {
		data, err := sources.read(t)
		if err != nil {
			return err
		}
		pixels.Clear()
		pixels.Merge(data)
		for i := range warp.TileSize * warp.TileSize {
			x, y := i%warp.TileSize, i/warp.TileSize
			if !pixels.Read(x, y, values) {
				continue
			}
			for band := 0; band < len(values) && pixels.LacksColours(x, y); band++ {
				values[band] = cmp.Or(values[band], schema.Lost)
			}
			visit(int(t.Column)*warp.TileSize+x, int(t.Row)*warp.TileSize+y, values)
		}
	}
	return nil
}
