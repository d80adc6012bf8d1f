package warp

import (
	"math"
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
	// lostBand, the top bit of a field, marks a band that a pixel lacks though it has others.
	lostBand = 1 << (fieldBits - 1)
	flawed   = missing | lostBand*ones
)

func planesFor(bands int) int { return (bands + planeBands - 1) / planeBands }

// Image is a scene's pixels, with the channels aligned, inside a border of missing ones.
// A pixel is missing unless it has every channel. The zero value is ready to be Reset.
type Image struct {
	// Colours says that there are three channels, to be looked at. A pixel that has any of them is then kept, with the others at zero.
	Colours bool

	scene       *schema.Scene
	bands       []band
	least, most shift // of the bands' shifts
	stride      int
	planes      [][]uint64
	loaded      []bool // for each line
	nextLine    int    // the first after the last strip
	zeros       []byte
}

// band holds a channel's last two strips, since an aligned line may take its channels from both.
type band struct {
	channel int
	shift
	samples, missing []byte
}

// Reset empties the image, for some channels of a scene.
func (m *Image) Reset(s *schema.Scene, channels []int) {
	aligned, shifts := align(s, channels)
	m.scene, m.stride, m.nextLine = aligned, s.Width+2, -1
	m.bands, m.least, m.most = nil, shifts[0], shifts[0]
	samples := 2 * schema.StripLines * s.Width
	for i, by := range shifts {
		m.bands = append(m.bands, band{channels[i], by, make([]byte, samples*s.SampleBytes()), make([]byte, samples/8)})
		m.least = shift{min(m.least.columns, by.columns), min(m.least.lines, by.lines)}
		m.most = shift{max(m.most.columns, by.columns), max(m.most.lines, by.lines)}
	}
	m.loaded = make([]bool, s.Lines)
	m.zeros = make([]byte, s.Width*s.SampleBytes())
	size := m.stride * (s.Lines + 2)
	m.planes = slices.Grow(m.planes[:0], planesFor(len(channels)))[:planesFor(len(channels))]
	for i := range m.planes {
		if cap(m.planes[i]) < size {
			m.planes[i] = make([]uint64, size)
		}
		m.planes[i] = m.planes[i][:size]
	}
}

// Load takes in the next strip.
func (m *Image) Load(strip *schema.Strip) {
	first := strip.FirstLine + m.most.lines
	if strip.FirstLine == m.nextLine {
		first = strip.FirstLine + m.least.lines
	}
	m.nextLine = -1
	for i := range m.bands {
		at := slices.IndexFunc(strip.Bands, func(b schema.Band) bool { return b.Channel == m.bands[i].channel })
		if at < 0 {
			return
		}
		m.bands[i].push(&strip.Bands[at])
	}
	m.nextLine = strip.FirstLine + schema.StripLines
	for y := max(first, 0); y < min(m.nextLine+m.least.lines, m.scene.Lines); y++ {
		m.loadLine(y, y-strip.FirstLine+schema.StripLines)
	}
}

func (b *band) push(next *schema.Band) {
	copy(b.samples, b.samples[len(b.samples)/2:])
	copy(b.samples[len(b.samples)/2:], next.Pixels)
	mask := b.missing[len(b.missing)/2:]
	copy(b.missing, mask)
	clear(mask)
	if next.Missing != nil {
		copy(mask, *next.Missing)
	}
}

// loadLine fills line y of the image. Before any shift, that is line held of the bands.
func (m *Image) loadLine(y, held int) {
	width, size := m.scene.Width, m.scene.SampleBytes()
	left, right := max(m.most.columns, 0), width+min(m.least.columns, 0)
	if left >= right {
		return
	}
	m.loaded[y] = true
	firstSample := func(b *band) int { return (held-b.lines)*width + left - b.columns }
	for p, plane := range m.planes {
		row := plane[(y+1)*m.stride:][:m.stride]
		fill(row[:left+1], missing)
		fill(row[right+1:], missing)
		row = row[left+1 : right+1]
		from := [planeBands][]byte{m.zeros, m.zeros, m.zeros}
		for i := range min(len(m.bands)-planeBands*p, planeBands) {
			b := &m.bands[planeBands*p+i]
			from[i] = b.samples[firstSample(b)*size:]
		}
		pack(row, from[0], from[1], from[2], size)
		for i := range m.bands {
			field, mark := uint64(math.MaxUint64), uint64(missing)
			if m.Colours {
				field, mark = sampleMask<<(i*fieldBits), lostBand<<(i*fieldBits)
			}
			markLost(row, m.bands[i].missing, firstSample(&m.bands[i]), field, mark)
		}
	}
}

// markLost applies a mask to a row, from one of its bits on, by putting a mark in place of a field.
func markLost(row []uint64, mask []byte, first int, field, mark uint64) {
	for i, b := range mask[first/8 : (first+len(row)+7)/8] {
		for ; b != 0; b &= b - 1 {
			if x := 8*i + bits.TrailingZeros8(b) - first%8; x >= 0 && x < len(row) {
				row[x] = row[x]&^field | mark
				if row[x] == lostBand*ones {
					row[x] = missing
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
			if y < 0 || y == m.scene.Lines || !m.loaded[y] {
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
