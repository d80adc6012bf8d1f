package meteor

import (
	"image"
	"image/color"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/skybeam-project/skybeam/internal/swath/warp"
	"github.com/skybeam-project/skybeam/internal/testkit"
)

func shared(t *testing.T, name string) []byte {
	data, err := os.ReadFile(testkit.Shared(t, "meteor/"+name))
	testkit.Must(t, err)
	return data
}

func reference(t *testing.T, name string) image.Image {
	file, err := os.Open(testkit.Shared(t, "meteor/"+name))
	testkit.Must(t, err)
	defer file.Close()
	picture, err := png.Decode(file)
	testkit.Must(t, err)
	return picture
}

// compare checks a channel wherever the reference is not zero, which is how it marks what is missing.
// Where a lost frame cuts a packet, the reference decoders go on into bytes that are not the packet's,
// and Skybeam stops. So the ends of that many packets may be missing.
func (d *decoded) compare(t *testing.T, channel int, want image.Image, colour, firstLine, cutPackets int) {
	t.Helper()
	compared, wrong, cut := 0, 0, map[[2]int]bool{}
	for y := range want.Bounds().Dy() {
		for x := range want.Bounds().Dx() {
			c := color.NRGBAModel.Convert(want.At(x, y)).(color.NRGBA)
			if value := int([]uint8{c.R, c.G, c.B}[colour]); value != 0 && c.A != 0 {
				compared++
				if got := d.at(channel, x, y+firstLine); got < 0 {
					cut[[2]int{x / packetColumns, y / 8}] = true
				} else if got < value-1 || got > value+1 {
					wrong++
					if wrong == 1 {
						t.Errorf("channel %d, column %d, line %d: %d, want %d", channel, x, y+firstLine, got, value)
					}
				}
			}
		}
	}
	if wrong > 0 || compared < 100_000 || len(cut) > cutPackets {
		t.Errorf("channel %d: %d of %d pixels differ, and %d packets lack some", channel, wrong, compared, len(cut))
	}
}

func TestPassOf2026(t *testing.T) {
	const dir = "m2-3_2026-02-14_lrpt/"
	d := mustDecode(t, Hints{}, testkit.Shared(t, "meteor/"+dir+"meteor_m2-x_lrpt.cadu"))
	d.compare(t, 1, reference(t, dir+"MSU-MR-1.png"), 0, 8, 4)
	d.compare(t, 2, reference(t, dir+"MSU-MR-2.png"), 0, 8, 13)
	d.compare(t, 4, reference(t, dir+"MSU-MR-4.png"), 0, 0, 6)
	if l := d.Losses; len(d.Passes) != 1 || d.Passes[0].Lines != 151*8 || l.Frames != 1213 || l.CorrectedFrames != 72 || d.damaged != 0 {
		t.Errorf("passes %+v, losses %+v, %d damaged", d.Passes, l, d.damaged)
	}
}

func passOf2022(t *testing.T) *decoded {
	paths, err := filepath.Glob(testkit.Shared(t, "meteor/m2_2022-12-20_lrpt/*.vcdu"))
	testkit.Must(t, err)
	return mustDecode(t, hintsWith(t, string(shared(t, "orbit/meteor-m.tle"))), paths...)
}

func TestPassOf2022(t *testing.T) {
	d, want := passOf2022(t), reference(t, "m2_2022-12-20_lrpt/2022_12_20_20_25_30.png")
	for colour, channel := range []int{5, 2, 1} {
		d.compare(t, channel, want, colour, 0, 0)
	}
	if got := d.Passes[0].Start.Format("2006-01-02 15:04:05.0"); got != "2022-12-20 20:25:11.0" {
		t.Errorf("it starts at %s", got)
	}
}

// The control points were computed with Orekit, with a pitch that comes to 0.86 to 1.11 s.
func TestPassOf2022AgreesWithOrekit(t *testing.T) {
	scene := &passOf2022(t).Cuts[0].Scene
	geometry, checked := warp.NewGeometry(scene), 0
	points := regexp.MustCompile(`Pixel="(.*?)" Line="(.*?)" X="(.*?)" Y="(.*?)"`)
	for _, m := range points.FindAllStringSubmatch(string(shared(t, "m2_2022-12-20_lrpt/2022_12_20_20_25_30.vrt")), -1) {
		var v [4]float64
		for i := range v {
			v[i], _ = strconv.ParseFloat(m[i+1], 64)
		}
		if v[1] == 199.5 { // it was given the time of another line
			continue
		}
		column, line, ok := geometry.Pixel(v[2], v[3])
		degrees, ahead := (column-(v[0]-1))*scene.Optics.Step, (line-(v[1]-0.5))*scene.LinePeriod+scene.Optics.Delay
		checked++
		if !ok || math.Abs(degrees) > 0.03 || ahead < 0.855 || ahead > 1.115 {
			t.Errorf("point %v is %.4f degrees aside and %.3f s ahead", v, degrees, ahead)
		}
	}
	if checked < 150 {
		t.Errorf("only %d points", checked)
	}
}

func TestStuckCounterAndClockGlitch(t *testing.T) {
	var frames []byte
	for record := range slices.Chunk(shared(t, "jradio_lrpt/meteorDuplicates.bin"), 948) {
		frames = append(frames, record[12:904]...)
	}
	d, want := mustDecode(t, Hints{}, save(t, "pass", frames)), reference(t, "jradio_lrpt/meteorDuplicates.png")
	d.compare(t, 2, want, 1, 0, 1)
	d.compare(t, 1, want, 2, 0, 0)
	if len(d.Passes) != 1 || d.Passes[0].Satellite != "Meteor-M N2-4" || d.Passes[0].LostLines != 0 {
		t.Errorf("passes %+v", d.Passes)
	}
}
