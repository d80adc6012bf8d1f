package picture

import (
	"encoding/binary"
	"iter"
	"math"
	"slices"

	"github.com/skybeam-project/skybeam/schema"
)

// Frame says how a pass is laid out in its pictures.
type Frame struct {
	// Columns holds the scan's column at each of the picture's, from left to right, in 256ths.
	Columns []int32
	// Turned puts the last line at the top. Columns then run backwards.
	Turned bool
}

// NewFrame lays out the pass of a scene. Rectified, its columns are as far apart on the ground as its lines.
func NewFrame(s *schema.Scene, rectified, turned bool) Frame {
	f := Frame{Turned: turned}
	if rectified {
		f.Columns = evenColumns(s)
	} else {
		for x := range s.Width {
			f.Columns = append(f.Columns, int32(x)<<8)
		}
	}
	if turned {
		slices.Reverse(f.Columns)
	}
	return f
}

// evenColumns takes the Earth for a sphere, and the satellites' usual orbit.
func evenColumns(s *schema.Scene) (columns []int32) {
	const (
		radii       = (6371.0 + 825) / 6371 // the orbit's, in the Earth's
		groundSpeed = 6.55 / 6371           // radians a second
		finest      = 0.008                 // seconds between lines, which bounds the width
	)
	// The angle at the Earth's centre follows from that at the satellite by the law of sines.
	arcOf := func(column float64) float64 {
		angle := s.Angle(column)
		return math.Asin(min(max(radii*math.Sin(angle), -1), 1)) - angle
	}
	for arc, last := arcOf(0), arcOf(float64(s.Width-1)); arc < last; arc += groundSpeed * max(s.LinePeriod, finest) {
		sin, cos := math.Sincos(arc)
		columns = append(columns, int32(min(max(math.Round(256*s.Column(math.Atan2(sin, radii-cos))), 0), 256*float64(s.Width-1))))
	}
	return columns
}

// Scan is the samples of a scene. The zero value is ready to be Reset.
type Scan struct {
	scene   *schema.Scene
	samples []uint16 // by band, line and column
}

// Reset empties the scan, for a scene.
func (s *Scan) Reset(scene *schema.Scene) {
	size := len(scene.Channels) * scene.Lines * scene.Width
	s.scene, s.samples = scene, slices.Grow(s.samples[:0], size)[:size]
	for i := range s.samples {
		s.samples[i] = schema.Lost
	}
}

// Load takes in a strip.
func (s *Scan) Load(strip *schema.Strip) {
	for _, b := range strip.Bands {
		if band := slices.IndexFunc(s.scene.Channels, func(c schema.Channel) bool { return c.Number == b.Channel }); band >= 0 {
			b.Unpack(s.samples[(band*s.scene.Lines+strip.FirstLine)*s.scene.Width:][:schema.StripLines*s.scene.Width])
		}
	}
}

// Count returns the counts of each band, in the scan's first lines.
func (s *Scan) Count(lines int) []Counts {
	counts := make([]Counts, len(s.scene.Channels))
	for band := range counts {
		for _, sample := range s.samples[band*s.scene.Lines*s.scene.Width:][:min(lines, s.scene.Lines)*s.scene.Width] {
			if sample != schema.Lost {
				counts[band][sample]++
			}
		}
	}
	return counts
}

// resample fills out with a line of a band, moved right by some columns.
func (s *Scan) resample(out []uint16, f *Frame, band, line, shift int) {
	if line >= s.scene.Lines {
		for i := range out {
			out[i] = schema.Lost
		}
		return
	}
	row := s.samples[(band*s.scene.Lines+line)*s.scene.Width:][:s.scene.Width]
	for i, column := range f.Columns {
		place := min(max(int(column)-shift<<8, 0), (len(row)-1)<<8)
		a, b, weight := int(row[place>>8]), int(row[(place+255)>>8]), place&255
		if a == schema.Lost || b == schema.Lost {
			out[i] = row[(place+128)>>8]
		} else {
			out[i] = uint16(a + ((b-a)*weight+128)>>8)
		}
	}
}

// rows yields what draw makes of each of the first lines, in the frame's order. They may run on past the scene, into a gap.
func (f *Frame) rows(format Format, lines int, draw func(row []byte, line int)) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		row := make([]byte, format.rowBytes())
		for line := range lines {
			if f.Turned {
				line = lines - 1 - line
			}
			clear(row)
			draw(row, line)
			if !yield(row) {
				return
			}
		}
	}
}

// Grey returns the format of a channel's picture.
func (f *Frame) Grey(s *schema.Scene) Format { return Format{len(f.Columns), 1, s.SampleBytes()} }

// Colour returns the format of the colour picture.
func (f *Frame) Colour() Format { return Format{len(f.Columns), 3, 1} }

// GreyRows yields a band's counts, in the high bits of the samples. What was lost is black.
func (s *Scan) GreyRows(f *Frame, band, lines int) iter.Seq[[]byte] {
	samples := make([]uint16, len(f.Columns))
	return f.rows(f.Grey(s.scene), lines, func(row []byte, line int) {
		s.resample(samples, f, band, line, 0)
		for x, sample := range samples {
			switch {
			case sample == schema.Lost:
			case len(row) == len(samples):
				row[x] = byte(sample)
			default:
				binary.BigEndian.PutUint16(row[2*x:], sample<<(16-s.scene.Bits))
			}
		}
	})
}

// ColourRows yields the colours, aligned by whole samples.
func (s *Scan) ColourRows(f *Frame, colours Colours, lines int) iter.Seq[[]byte] {
	var samples [3][]uint16
	var right, down [3]int
	for i, c := range colours {
		samples[i] = make([]uint16, len(f.Columns))
		right[i], down[i] = int(math.Round(s.scene.Channels[c.Band].ColumnOffset)), int(math.Round(s.scene.Channels[c.Band].LineOffset))
	}
	return f.rows(f.Colour(), lines, func(row []byte, line int) {
		for i, c := range colours {
			// Every band reads ahead, since a scene has the first strip of the next and nothing of the last.
			s.resample(samples[i], f, c.Band, line+slices.Max(down[:])-down[i], right[i])
		}
		for x := range f.Columns {
			colours.Paint(row[3*x:][:3], [3]int{int(samples[0][x]), int(samples[1][x]), int(samples[2][x])})
		}
	})
}
