package swath

import (
	"image"
	"image/png"
	"io"

	"github.com/skybeam-project/skybeam/internal/warp"
)

// previewLevel returns the finest level that is small enough for a quicklook.
func (l *Layout) previewLevel() (level int) {
	const longestSide = 2048
	for max(l.Image.Size(level)) > longestSide {
		level++
	}
	return level
}

// WriteQuicklook draws the map as a PNG, with each band stretched and no data transparent.
// Blue, green and red are the first three bands; with fewer, the last is used again.
func (m *Map) WriteQuicklook(w io.Writer) error {
	var counts [3][1 << 10]int
	if err := m.eachPreviewSample(func(_, _, colour, value int) { counts[colour][value]++ }); err != nil {
		return err
	}
	var shades [3][1 << 10]uint8
	for colour := range shades {
		stretch(shades[colour][:], counts[colour][:])
	}
	width, height := m.layout.Image.Size(m.layout.previewLevel())
	picture := image.NewNRGBA(image.Rect(0, 0, width, height))
	err := m.eachPreviewSample(func(x, y, colour, value int) {
		pixel := picture.Pix[picture.PixOffset(x, y):]
		pixel[colour], pixel[3] = shades[colour][value], 255
	})
	if err != nil {
		return err
	}
	return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(w, picture)
}

func (m *Map) eachPreviewSample(visit func(x, y, colour, value int)) error {
	bands := len(m.layout.Channels)
	pixels, sources := warp.NewTile(bands), objects{area: m.area}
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
			for colour := range 3 {
				if value, ok := pixels.Sample(x, y, min(2-colour, bands-1)); ok {
					visit(int(t.Column)*warp.TileSize+x, int(t.Row)*warp.TileSize+y, colour, value)
				}
			}
		}
	}
	return nil
}

// stretch spreads the values from the 1st to the 99th percentile over all shades.
func stretch(shades []uint8, counts []int) {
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
	// A band that is only noise, as the visible ones are at night, stays dark.
	const narrowest = 48
	for value := range shades {
		shades[value] = uint8(min(max(255*(value-low)/max(high-low, narrowest), 0), 255))
	}
}
