package meteor

import (
	"context"
	"slices"

	"github.com/skybeam-project/skybeam/schema"
)

// canvas is the strip that is being received.
type canvas struct {
	scene *schema.Scene
	bands []canvasBand
}

type canvasBand struct {
	channel         int
	pixels, missing []byte
}

// band returns nil for a channel that is not wanted.
func (c *canvas) band(channel int) *canvasBand {
	for i := range c.bands {
		if c.bands[i].channel == channel {
			return &c.bands[i]
		}
	}
	return nil
}

// receive marks n samples as present, and returns their bytes.
func (c *canvas) receive(b *canvasBand, first, n int) []byte {
	for i, end := first, first+n; i < end; {
		if whole := (end - i) / 8; i%8 == 0 && whole > 0 {
			clear(b.missing[i/8:][:whole])
			i += 8 * whole
		} else {
			b.missing[i/8] &^= 1 << (i % 8)
			i++
		}
	}
	size := c.scene.SampleBytes()
	return b.pixels[first*size : (first+n)*size]
}

func (c *canvas) wipe() {
	for _, b := range c.bands {
		clear(b.pixels)
		for i := range b.missing {
			b.missing[i] = 0xFF
		}
	}
}

func (c *canvas) strip(firstLine int) *schema.Strip {
	strip := &schema.Strip{FirstLine: firstLine}
	for y := range schema.StripLines {
		strip.LineTimes = append(strip.LineTimes, c.scene.LineTime(float64(firstLine+y)))
	}
	for i, b := range c.bands {
		band := schema.Band{Channel: b.channel, Pixels: b.pixels}
		if slices.Max(b.missing) != 0 {
			band.Missing = &c.bands[i].missing
		}
		strip.Bands = append(strip.Bands, band)
	}
	return strip
}

// Decode emits a scene's strips in order; each is valid only during its call. Nil channels means all the scene's.
// It returns how many packets could not be decoded, or came after their strip had ended.
func (r *Reader) Decode(ctx context.Context, streams []Stream, cut *Cut, channels []int, emit func(*schema.Strip) error) (damaged int64, err error) {
	c, samples := canvas{scene: &cut.Scene}, schema.StripLines*cut.Scene.Width
	for _, channel := range cut.Scene.Channels {
		if channels == nil || slices.Contains(channels, channel.Number) {
			c.bands = append(c.bands, canvasBand{channel.Number, make([]byte, samples*c.scene.SampleBytes()), make([]byte, samples/8)})
		}
	}
	lines := make(map[int64]int, len(cut.Keys))
	for i, key := range cut.Keys {
		lines[key] = int(cut.Lines[i])
	}
	top, f := -1, streams[cut.Ranges[0].Stream].format()
	var failure error
	flush := func() {
		if top >= 0 && failure == nil {
			failure = emit(c.strip(top))
		}
		c.wipe()
	}
	visit := func(it item) {
		line, planned := lines[it.key]
		if !planned { // it is another scene's, or the plan has counted it
			return
		} else if line < top {
			damaged++
			return
		}
		if y := line % schema.StripLines; line-y != top {
			flush()
			top = line - y
		}
		// The repeated strip is the next scene's to count.
		if !f.paint(&c, it.data, line-top) && line < f.sceneLines {
			damaged++
		}
	}
	if err := r.scanCut(ctx, streams, cut, lines, visit); err != nil {
		return 0, err
	}
	flush()
	return damaged, failure
}

func (r *Reader) scanCut(ctx context.Context, streams []Stream, cut *Cut, lines map[int64]int, visit func(item)) error {
	if len(cut.Ranges) > 1 && streams[cut.Ranges[0].Stream].format().records == nil {
		return r.scanCopies(ctx, streams, cut.Ranges, lines, visit)
	}
	for _, part := range cut.Ranges {
		s := &streams[part.Stream]
		_, err := r.scan(ctx, s, part.From, part.To, func(it item) {
			it.key = s.format().keyOf(it.key, part.Stream)
			visit(it)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// keyOf tells apart the lines that lie at the same place in different streams. A strip's key is its time, which its copies share.
func (f *format) keyOf(key int64, stream int) int64 {
	if f.records == nil {
		return key
	}
	return key | int64(stream)<<44
}
