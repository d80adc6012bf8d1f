package meteor

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/skybeam-project/skybeam/internal/swath/meteor/meteortest"
	"github.com/skybeam-project/skybeam/internal/swath/orbit"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/schema"
)

// decoded is all of a stream, with lines counted from the start of its first scene.
type decoded struct {
	Plan
	lines   map[[2]int][]int // by channel and line; -1 is missing
	damaged int64
}

func (d *decoded) at(channel, x, y int) int {
	if line := d.lines[[2]int{channel, y}]; line != nil {
		return line[x]
	}
	return -1
}

func (d *decoded) take(scene *schema.Scene, strip *schema.Strip) {
	top := int((strip.LineTimes[0]-d.Cuts[0].Scene.Start)/scene.LinePeriod + 0.5)
	for _, band := range strip.Bands {
		samples := make([]int, 8*scene.Width)
		for i := range samples {
			samples[i] = int(band.Pixels[i*scene.SampleBytes()])
			if scene.Bits > 8 {
				samples[i] += int(band.Pixels[2*i+1]) << 8
			}
			if band.Missing != nil && (*band.Missing)[i/8]>>(i%8)&1 == 1 {
				samples[i] = -1
			}
		}
		for y := range 8 {
			d.lines[[2]int{band.Channel, top + y}] = samples[y*scene.Width:][:scene.Width]
		}
	}
}

func decode(t *testing.T, hints Hints, paths ...string) (*decoded, error) {
	return decodeFiles(t, hints, false, paths)
}

func decodeFiles(t *testing.T, hints Hints, ignoreParity bool, paths []string) (*decoded, error) {
	var streams []Stream
	for _, path := range paths {
		data, err := os.ReadFile(path)
		testkit.Must(t, err)
		file, err := Recognise(bytes.NewReader(data), path, int64(len(data)))
		if err != nil {
			return nil, err
		}
		for split := range file.SymbolSplits() {
			vcdus, part, err := new(SymbolReader).Read(t.Context(), &file, split, ignoreParity)
			testkit.Must(t, err)
			part.Path = save(t, "part", vcdus)
			file.Parts = append(file.Parts, part)
		}
		if len(streams) == 0 || streams[len(streams)-1].Files[0].Format != file.Format {
			streams = append(streams, Stream{IgnoreParity: ignoreParity})
		}
		streams[len(streams)-1].Files = append(streams[len(streams)-1].Files, file)
	}
	return decodeStreams(t, hints, streams)
}

func decodeStream(t *testing.T, hints Hints, stream *Stream) (*decoded, error) {
	return decodeStreams(t, hints, []Stream{*stream})
}

func decodeStreams(t *testing.T, hints Hints, streams []Stream) (*decoded, error) {
	var reader Reader
	surveys := make([][]*Survey, len(streams))
	for i := range streams {
		for split := int64(0); split*SplitBytes < streams[i].Size(); split++ {
			survey, err := reader.Survey(t.Context(), &streams[i], split)
			testkit.Must(t, err)
			surveys[i] = append(surveys[i], survey)
		}
	}
	plan, err := NewPlan(streams, surveys, &hints)
	if err != nil {
		return nil, err
	}
	d := &decoded{Plan: *plan, lines: map[[2]int][]int{}}
	for _, cut := range d.Cuts {
		strips := 0
		damaged, err := reader.Decode(t.Context(), streams, &cut, nil, func(strip *schema.Strip) error {
			strips++
			d.take(&cut.Scene, strip)
			return nil
		})
		testkit.Must(t, err)
		d.damaged += damaged
		if strips != cut.Scene.Strips {
			t.Errorf("a scene was planned with %d strips, and has %d", cut.Scene.Strips, strips)
		}
	}
	return d, nil
}

func mustDecode(t *testing.T, hints Hints, paths ...string) *decoded {
	t.Helper()
	d, err := decode(t, hints, paths...)
	testkit.Must(t, err)
	return d
}

func save(t *testing.T, name string, parts ...[]byte) string {
	path := filepath.Join(t.TempDir(), name)
	testkit.Must(t, os.WriteFile(path, slices.Concat(parts...), 0o600))
	return path
}

func hintsWith(t *testing.T, tles string) Hints {
	sets, err := orbit.ParseTLEs(tles, IsMeteor)
	testkit.Must(t, err)
	return Hints{TLEs: sets}
}

func allHints(t *testing.T) Hints {
	hints := hintsWith(t, meteortest.TLE())
	hints.Date, hints.Satellite = meteortest.Epoch, "N2-3"
	return hints
}

func pass(lines int) meteortest.Pass {
	return meteortest.Pass{After: 400.05, Lines: lines, Wavelength: 600e3, Noise: 0.01}
}

// against counts the lines, of any channel, that have lost samples, and those with wrong ones.
func (d *decoded) against(whole *decoded) (lost, wrong int) {
	for key, want := range whole.lines {
		var isLost, isWrong bool
		for x, value := range want {
			got := d.at(key[0], x, key[1])
			isLost, isWrong = isLost || got < 0 && value >= 0, isWrong || got >= 0 && got != value
		}
		if isLost {
			lost++
		}
		if isWrong {
			wrong++
		}
	}
	return lost, wrong
}

func fuzzStream(f *testing.F, format Format, seed []byte) {
	f.Add(seed)
	f.Fuzz(func(t *testing.T, data []byte) {
		stream := &Stream{Files: []File{{Path: save(t, "stream", data), Size: int64(len(data)), Format: format}}, IgnoreParity: true}
		_, _ = Recognise(bytes.NewReader(data), "stream", int64(len(data)))
		_, _ = decodeStream(t, allHints(t), stream)
	})
}

func FuzzCADU(f *testing.F) { fuzzStream(f, CADU, meteortest.Bytes(pass(16).LRPT)[:8<<10]) }
func FuzzVCDU(f *testing.F) { fuzzStream(f, VCDU, bare(meteortest.Bytes(pass(16).LRPT))[:8<<10]) }
func FuzzHRPT(f *testing.F) { fuzzStream(f, HRPT, meteortest.Bytes(pass(3).HRPT)) }
func FuzzKMSS(f *testing.F) { fuzzStream(f, KMSS, meteortest.Bytes(pass(3).KMSS)) }

func FuzzBlocks(f *testing.F) {
	f.Add(bytes.Repeat([]byte{0x28, 0xA2, 0x8A}, 4)[:11], 80)
	f.Fuzz(func(_ *testing.T, code []byte, quality int) { decodeBlocks(new([8][packetColumns]byte), code, quality) })
}

func bare(cadus []byte) (vcdus []byte) {
	for frame := range slices.Chunk(cadus, 1024) {
		vcdus = append(vcdus, frame[4:896]...)
	}
	return vcdus
}
