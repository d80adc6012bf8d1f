package warp

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/skybeam-project/skybeam/schema"
)

// randomScene has lost some strips and some samples. A sample that was lost is not in the map of them by channel, column and line.
func randomScene(random *rand.Rand) (s *schema.Scene, strips []*schema.Strip, samples map[[3]int]uint64) {
	s = &schema.Scene{Width: 2 + random.IntN(30), Lines: 40, Bits: 8 + 2*random.IntN(2), LinePeriod: 1, Optics: schema.Optics{Step: 1}}
	for number := range 1 + random.IntN(6) {
		s.Channels = append(s.Channels, schema.Channel{Number: number + 1, ColumnOffset: 8*random.Float64() - 4, LineOffset: 8*random.Float64() - 4})
	}
	samples = map[[3]int]uint64{}
	for top := 0; top < s.Lines; top += schema.StripLines {
		if random.IntN(5) == 0 {
			continue
		}
		strip := &schema.Strip{FirstLine: top}
		for _, c := range s.Channels {
			band := schema.Band{Channel: c.Number, Missing: new(make([]byte, s.Width))}
			for i := range schema.StripLines * s.Width {
				value := random.Uint64N(1 << s.Bits)
				band.Pixels = append(band.Pixels, []byte{byte(value), byte(value >> 8)}[:s.SampleBytes()]...)
				if random.IntN(30) == 0 {
					(*band.Missing)[i/8] |= 1 << (i % 8)
				} else {
					samples[[3]int{c.Number, i % s.Width, top + i/s.Width}] = value
				}
			}
			strip.Bands = append(strip.Bands, band)
		}
		strips = append(strips, strip)
	}
	return s, strips, samples
}

func TestChannelsAreAlignedByTheirOffsets(t *testing.T) {
	random, whole := rand.New(rand.NewPCG(13, 5)), 0
	var image Image
	for trial := range 200 {
		s, strips, samples := randomScene(random)
		image.Reset(s, []int{1, 2, 3, 4, 5, 6}[:len(s.Channels)])
		for _, strip := range strips {
			image.Load(strip)
		}
		image.seal()
		for i := range s.Width * s.Lines {
			x, y := i%s.Width, i/s.Width
			at, received, same := (y+1)*image.stride+x+1, true, true
			for band, c := range s.Channels {
				want, ok := samples[[3]int{c.Number, x - int(math.Round(c.ColumnOffset)), y - int(math.Round(c.LineOffset))}]
				received = received && ok
				same = same && image.planes[band/planeBands][at]>>(band%planeBands*fieldBits)&sampleMask == want
			}
			for _, plane := range image.planes {
				if (plane[at]&missing == 0) != received || received && !same {
					t.Fatalf("trial %d, column %d, line %d: %x, though received is %v", trial, x, y, plane[at], received)
				}
			}
			if received {
				whole++
			}
		}
		for i, c := range s.Channels {
			across := c.ColumnOffset - float64(image.bands[i].columns) - image.scene.Optics.Roll
			along := c.LineOffset - float64(image.bands[i].lines) - image.scene.Optics.Delay
			if off := max(math.Abs(across), math.Abs(along)); off > 0.5 || len(s.Channels) == 1 && off > 1e-9 {
				t.Fatalf("trial %d: channel %d is left %v samples off", trial, c.Number, off)
			}
		}
	}
	if whole < 10_000 {
		t.Errorf("only %d pixels had every channel", whole)
	}
}
