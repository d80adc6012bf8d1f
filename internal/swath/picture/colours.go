package picture

import (
	"slices"

	"github.com/skybeam-project/skybeam/internal/swath/warp"
	"github.com/skybeam-project/skybeam/schema"
)

// Counts is how many samples of a band have each value.
type Counts [1 << 10]int

// Stretch spreads a band's values, from the 1st to the 99th percentile, over all shades.
type Stretch struct{ Band, Low, Span int }

func stretchOf(band int, counts *Counts) Stretch {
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
	return Stretch{band, low, max(high-low, 1)}
}

// Shade returns that of a value.
func (s Stretch) Shade(value int) uint8 { return uint8(min(max(255*(value-s.Low)/s.Span, 0), 255)) }

// Colours holds the stretches of red, green and blue.
type Colours [3]Stretch

// Paint sets a pixel's red, green and blue from their values. Where some are schema.Lost, the rest are shown in grey.
func (c *Colours) Paint(pixel []uint8, values [3]int) {
	sum, n := 0, 0
	for i, value := range values {
		if value != schema.Lost {
			pixel[i] = c[i].Shade(value)
			sum, n = sum+int(pixel[i]), n+1
		}
	}
	if n < len(values) {
		grey := uint8(sum / max(n, 1))
		pixel[0], pixel[1], pixel[2] = grey, grey, grey
	}
}

// ColoursOf stretches the bands that rgb names. Without it, blue, green and red are the first three that
// are not nearly flat, as the visible ones are at night. With too few of those, the last is used again.
func ColoursOf(counts []Counts, rgb []int) Colours {
	var all []Stretch
	widest := 0
	for band := range counts {
		all = append(all, stretchOf(band, &counts[band]))
		widest = max(widest, all[band].Span)
	}
	if rgb != nil {
		return Colours{all[rgb[0]], all[rgb[1]], all[rgb[2]]}
	}
	all = slices.DeleteFunc(all, func(s Stretch) bool { return 6*s.Span < widest })
	return Colours{all[min(2, len(all)-1)], all[min(1, len(all)-1)], all[0]}
}

// Dim keeps the noise of a night from being stretched over all shades. Band i is of channels[i], with so many bits.
// It reports whether the whole picture is dark.
func (c *Colours) Dim(counts []Counts, channels []int, bits int) (dark bool) {
	// Channels 1 to 3 of a real night pass reach 16 of 255 counts.
	darkest, leastSpan := 1<<bits/10, 1<<bits/4
	for band, channel := range channels {
		if s := stretchOf(band, &counts[band]); warp.SeesSunlight(channel) && s.Low+s.Span > darkest {
			return false
		}
	}
	dark = true
	for i := range c {
		if warp.SeesSunlight(channels[c[i].Band]) {
			c[i].Span = leastSpan
		} else {
			dark = false
		}
	}
	return dark
}
