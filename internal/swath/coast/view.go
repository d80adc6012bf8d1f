package coast

import (
	"math"
	"slices"

	"github.com/skybeam-project/skybeam/internal/swath/warp"
	"github.com/skybeam-project/skybeam/schema"
)

// View is one channel of some scenes that follow each other, in pixels of about a kilometre. The zero value is ready to be Reset.
type View struct {
	scene   schema.Scene // describes the pixels
	channel int
	bin     int
	// sums and weights are those of the samples in each pixel. They then make way for the slopes of the brightness.
	sums, weights, spare []float32
	across, along        []float32
}

// viewMargin is the seconds of orbit beyond a view's ends, within which the coast that it shows may be expected.
const viewMargin = 30

// Bin returns the side, in samples, of a view's pixel.
func Bin(s *schema.Scene) int {
	if s.Optics.Pushbroom {
		return 16
	}
	return 1
}

// ChannelOf returns the channel that best tells land from sea, or 0 if all the scene's are dark.
func ChannelOf(s *schema.Scene) int {
	best := []int{2, 3, 1, 5, 4, 6}
	switch sunlit := warp.Sunlit(s); {
	case !sunlit:
		best = []int{4, 5, 6}
	case s.Optics.Pushbroom:
		best = []int{3, 2, 1}
	}
	// Of a channel that was on for only a part of the pass, this scene may have nothing.
	for _, least := range []float64{0.8, 0} {
		if at := slices.IndexFunc(best, func(number int) bool { return s.Channel(number).Coverage > least }); at >= 0 {
			return best[at]
		}
	}
	return 0
}

// Reset empties the view, for a channel of so many lines from a scene's first on.
func (v *View) Reset(first *schema.Scene, lines, channel int) {
	s, offsets := *first, first.Channel(channel)
	v.channel, v.bin = channel, Bin(first)
	s.Optics.Roll += offsets.ColumnOffset * s.Optics.Step
	s.Optics.Delay += (offsets.LineOffset + float64(v.bin-1)/2) * s.LinePeriod
	s.Width, s.Lines = (s.Width+v.bin-1)/v.bin, (lines+v.bin-1)/v.bin
	s.Optics.Step *= float64(v.bin)
	s.LinePeriod *= float64(v.bin)
	warp.Navigate(&s, viewMargin)
	v.scene = s
	for _, plane := range []*[]float32{&v.sums, &v.weights, &v.spare} {
		*plane = slices.Grow((*plane)[:0], s.Width*s.Lines)[:s.Width*s.Lines]
		clear(*plane)
	}
}

// Load takes in a strip of a scene whose first line is the view's line top.
func (v *View) Load(s *schema.Scene, top int, strip *schema.Strip) {
	at := slices.IndexFunc(strip.Bands, func(b schema.Band) bool { return b.Channel == v.channel })
	if at < 0 {
		return
	}
	samples, scale := make([]uint16, schema.StripLines*s.Width), float32(math.Ldexp(1, 8-s.Bits))
	strip.Bands[at].Unpack(samples)
	for y := range schema.StripLines {
		row := (top + strip.FirstLine + y) / v.bin * v.scene.Width
		for x, sample := range samples[y*s.Width:][:s.Width] {
			if sample != schema.Lost {
				v.sums[row+x/v.bin] += float32(sample) * scale
				v.weights[row+x/v.bin]++
			}
		}
	}
}

// faintSlope, in 8-bit counts for each pixel, counts half as much as the steepest. So a bright cloud counts no more than a coast.
const faintSlope = 1

// findSlopes smooths what was received, so that the edge of a gap has no slope.
func (v *View) findSlopes() {
	width := v.scene.Width
	for i, weight := range v.weights {
		if weight > 0 {
			v.sums[i], v.weights[i] = v.sums[i]/weight, 1
		}
	}
	for _, plane := range [][]float32{v.sums, v.weights} {
		smooth(v.spare, plane, 1)
		smooth(plane, v.spare, width)
	}
	for i, weight := range v.weights {
		v.sums[i] /= weight // NaN within a gap
	}
	v.across, v.along = v.spare, v.weights
	for i, weight := range v.weights {
		v.across[i], v.along[i] = 0, 0
		if x := i % width; weight < 0.5 || x < 4 || x >= width-4 || i < width || i >= len(v.sums)-width {
			continue
		}
		dx, dy := (v.sums[i+1]-v.sums[i-1])/2, (v.sums[i+width]-v.sums[i-width])/2
		if size := float32(math.Sqrt(float64(dx*dx + dy*dy))); size > 0 {
			v.across[i], v.along[i] = dx/(size+faintSlope), dy/(size+faintSlope)
		}
	}
}

// smooth applies a binomial filter of seven values that lie a stride apart.
func smooth(out, in []float32, stride int) {
	clear(out)
	for k, weight := range [...]float32{1, 6, 15, 20, 15, 6, 1} {
		shift := min(max((k-3)*stride, -len(in)), len(in))
		to, from := out[max(-shift, 0):], in[max(shift, 0):]
		for i := range min(len(to), len(from)) {
			to[i] += weight / 64 * from[i]
		}
	}
}
