package swath

import (
	"image"
	"image/color"
	"image/png"
	"io"
	"slices"

	"github.com/skybeam-project/skybeam/internal/swath/warp"
)

// previewLevel returns the finest level that is small enough for a quicklook.
func (l *Layout) previewLevel() int { return l.Image.LevelWithin(2048) }

// WriteQuicklook draws the map as a PNG, with each band stretched and no data transparent.
// Blue, green and red are the first three bands.
func (m *Map) WriteQuicklook(w io.Writer) error {
	counts := make([][1 << 10]int, len(m.layout.Channels))
	err := m.eachPreviewPixel(func(_, _ int, values []int) {
		for band, value := range values {
			counts[band][value]++
		}
	})
	if err != nil {
		return err
	}
	colours := chooseColours(counts)
	width, height := m.layout.Image.Size(m.layout.previewLevel())
	picture := image.NewNRGBA(image.Rect(0, 0, width, height))
	err = m.eachPreviewPixel(func(x, y int, values []int) {
		picture.SetNRGBA(x, y, color.NRGBA{colours[2].shade(values), colours[1].shade(values), colours[0].shade(values), 255})
	})
	if err != nil {
		return err
	}
	return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(w, picture)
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
			if x, y := i%warp.TileSize, i/warp.TileSize; pixels.Read(x, y, values) {
				visit(int(t.Column)*warp.TileSize+x, int(t.Row)*warp.TileSize+y, values)
			}
		}
	}
	return nil
}

// stretch spreads a band's values, from the 1st to the 99th percentile, over all shades.
type stretch struct{ band, low, span int }

func stretchOf(band int, counts []int) stretch {
	total := 0
	for _, n := range counts {
		total += n
	}
	low, high, below := 0, 0, 0
	for value, n := range counts {
		if 100*below <= total {
			low = value
		}
		if 100*below < 99*total {
			high = value
		}
		below += n
	}
	return stretch{band, low, max(high-low, 1)}
}

func (s stretch) shade(values []int) uint8 {
	return uint8(min(max(255*(values[s.band]-s.low)/s.span, 0), 255))
}

// chooseColours passes over bands that are nearly flat, as the visible ones are at night. With too few left, the last is used again.
func chooseColours(counts [][1 << 10]int) (colours []stretch) {
	widest := 0
	for band := range counts {
		colours = append(colours, stretchOf(band, counts[band][:]))
		widest = max(widest, colours[band].span)
	}
	colours = slices.DeleteFunc(colours, func(s stretch) bool { return 6*s.span < widest })
	for len(colours) < 3 {
		colours = append(colours, colours[len(colours)-1])
	}
	return colours
}
