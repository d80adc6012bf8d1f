package warp

import (
	"math/bits"
	"slices"

	"github.com/skybeam-project/skybeam/schema"
)

// A source pixel holds three bands in fields of 21 bits, which leaves room to
// weigh all three with one multiplication. More bands take more planes.
const (
	planeBands = 3
	fieldBits  = 21
	sampleMask = 1<<10 - 1
	missing    = 1 << 63
)

func planesFor(bands int) int { return (bands + planeBands - 1) / planeBands }

// Image is a scene's pixels, inside a border of missing ones. The zero value is ready to be Reset.
type Image struct {
	scene    *schema.Scene
	channels []int
	stride   int
	planes   [][]uint64
	loaded   []bool // for each strip
	zeros    []byte
}

// Reset empties the image, for some channels of a scene.
func (m *Image) Reset(s *schema.Scene, channels []int) {
	m.scene, m.channels, m.stride = s, channels, s.Width+2
	m.loaded = make([]bool, s.Lines/schema.StripLines)
	m.zeros = make([]byte, schema.StripLines*s.Width*s.SampleBytes())
	size := m.stride * (s.Lines + 2)
	m.planes = slices.Grow(m.planes[:0], planesFor(len(channels)))[:planesFor(len(channels))]
	for i := range m.planes {
		if cap(m.planes[i]) < size {
			m.planes[i] = make([]uint64, size)
		}
		m.planes[i] = m.planes[i][:size]
	}
}

// Load takes in a strip. A pixel is missing unless it has every channel.
func (m *Image) Load(strip *schema.Strip) {
	samples := slices.Repeat([][]byte{m.zeros}, planeBands*len(m.planes))
	var masks [][]byte
	for i, channel := range m.channels {
		at := slices.IndexFunc(strip.Bands, func(b schema.Band) bool { return b.Channel == channel })
		if at < 0 {
			return
		}
		if samples[i] = strip.Bands[at].Pixels; strip.Bands[at].Missing != nil {
			masks = append(masks, *strip.Bands[at].Missing)
		}
	}
	m.loaded[strip.FirstLine/schema.StripLines] = true
	width, size := m.scene.Width, m.scene.SampleBytes()
	for p, plane := range m.planes {
		rows := plane[(strip.FirstLine+1)*m.stride:]
		for y := range schema.StripLines {
			row, from, at := rows[y*m.stride:][:m.stride], samples[planeBands*p:], y*width*size
			row[0], row[width+1] = missing, missing
			pack(row[1:width+1], from[0][at:], from[1][at:], from[2][at:], size)
		}
		for _, mask := range masks {
			for i, b := range mask {
				for ; b != 0; b &= b - 1 {
					sample := 8*i + bits.TrailingZeros8(b)
					rows[sample+2*(sample/width)+1] = missing
				}
			}
		}
	}
}

func pack(row []uint64, a, b, c []byte, size int) {
	if size == 1 {
		for x := range row {
			row[x] = uint64(a[x]) | uint64(b[x])<<fieldBits | uint64(c[x])<<(2*fieldBits)
		}
		return
	}
	a, b, c = a[:2*len(row)], b[:2*len(row)], c[:2*len(row)]
	for x, i := 0, 1; i < len(a); x, i = x+1, i+2 {
		row[x] = (uint64(a[i-1]) | uint64(a[i])<<8 | (uint64(b[i-1])|uint64(b[i])<<8)<<fieldBits |
			(uint64(c[i-1])|uint64(c[i])<<8)<<(2*fieldBits)) & (sampleMask * ones)
	}
}

// seal marks the lines that never came.
func (m *Image) seal() {
	for _, plane := range m.planes {
		for y := -1; y <= m.scene.Lines; y++ {
			if y < 0 || y == m.scene.Lines || !m.loaded[y/schema.StripLines] {
				fill(plane[(y+1)*m.stride:][:m.stride], missing)
			}
		}
	}
}

func fill[T any](s []T, value T) {
	s[0] = value
	for n := 1; n < len(s); n *= 2 {
		copy(s[n:], s[:n])
	}
}
