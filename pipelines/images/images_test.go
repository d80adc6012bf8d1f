package images_test

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/swath/meteor/meteortest"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/pipelines/images"
	"github.com/skybeam-project/skybeam/pipelines/scenes"
)

// drawn is the files of a job, by name.
type drawn map[string][]byte

func save(t *testing.T, data []byte) string {
	path := filepath.Join(t.TempDir(), "pass")
	testkit.Must(t, os.WriteFile(path, data, 0o600))
	return path
}

func draw(ctx context.Context, t *testing.T, job images.Job, streams ...[]byte) (drawn, images.Result) {
	t.Helper()
	for _, stream := range streams {
		job.Paths = append(job.Paths, save(t, stream))
	}
	job.Dir = filepath.Join(t.TempDir(), "pictures")
	result, err := images.Run(ctx, job)
	testkit.Must(t, err)
	files := drawn{}
	for _, p := range result.Pictures {
		files[p.Name], err = os.ReadFile(filepath.Join(job.Dir, p.Name))
		testkit.Must(t, err)
	}
	return files, result
}

func (d drawn) picture(t *testing.T, name string) image.Image {
	t.Helper()
	picture, err := png.Decode(bytes.NewReader(d[name]))
	testkit.Must(t, err)
	return picture
}

func TestChannelsAreSatDumps(t *testing.T) {
	const dir = "meteor/m2-3_2026-02-14_lrpt/"
	var job images.Job
	job.Paths = []string{testkit.Shared(t, dir)}
	files, result := draw(t.Context(), t, job)
	reference, err := os.ReadFile(testkit.Shared(t, dir+"MSU-MR-4.png"))
	testkit.Must(t, err)
	got, want, compared := files.picture(t, "channel-4.png"), drawn{"": reference}.picture(t, ""), 0
	for i := range want.Bounds().Dx() * want.Bounds().Dy() {
		x, y := i%1568, i/1568
		// The pass is northbound.
		ours, theirs := color.GrayModel.Convert(got.At(1567-x, 1207-y)).(color.Gray).Y, color.GrayModel.Convert(want.At(x, y)).(color.Gray).Y
		if ours == 0 || theirs == 0 {
			continue
		}
		compared++
		if max(ours, theirs)-min(ours, theirs) > 1 {
			t.Fatalf("column %d, line %d: %d, want %d", x, y, ours, theirs)
		}
	}
	if compared < 1_400_000 || len(result.LeftOut) > 0 || len(files) != 4 {
		t.Errorf("%d pixels were compared; %+v", compared, result)
	}
}

func TestNorthIsUpOrTheUserTurnsIt(t *testing.T) {
	for _, after := range []float64{400, 3400} { // northbound, southbound
		pass := meteortest.Pass{After: after, Lines: 336, Wavelength: 600e3}
		placed, result := draw(t.Context(), t, images.Job{Flip: true}, meteortest.Bytes(pass.LRPT))
		pass.NoNavigation = true
		stream, northbound := meteortest.Bytes(pass.LRPT), after == 400
		unplaced, without := draw(t.Context(), t, images.Job{Flip: northbound}, stream)
		if p := result.Pictures[3]; !reflect.DeepEqual(placed, unplaced) || !p.NorthUp || p.Turned != northbound || p.Height != 336 || without.Pictures[3].NorthUp {
			t.Errorf("%+v and %+v differ", result.Pictures, without.Pictures)
		}
		other, _ := draw(t.Context(), t, images.Job{Flip: !northbound}, stream)
		a, b := placed.picture(t, "colour.png"), other.picture(t, "colour.png")
		for i := range 1568 * 336 {
			if x, y := i%1568, i/1568; a.At(x, y) != b.At(1567-x, 335-y) {
				t.Fatalf("column %d, line %d is not turned", x, y)
			}
		}
	}
}

func TestColoursAreAsChosenAndALostOneLeavesTheRest(t *testing.T) {
	pass := meteortest.Pass{After: 3400, Lines: 32, Wavelength: 600e3, Faults: func(line int) meteortest.Faults { return meteortest.Faults{Lost: line / 24} }}
	files, _ := draw(t.Context(), t, images.Job{RGB: []int{2, 2, 1}}, meteortest.Bytes(pass.LRPT))
	colour, second := files.picture(t, "colour.png").(*image.RGBA), files.picture(t, "channel-2.png").(*image.Gray)
	shades, blue := map[uint8]uint8{}, 0
	for i, count := range second.Pix {
		c := colour.RGBAAt(i%1568, i/1568)
		if shade, seen := shades[count]; c.R != c.G || seen && shade != c.R || i/1568 >= 24 && c.B != c.R {
			t.Fatalf("pixel %d is %v, from the count %d", i, c, count)
		}
		shades[count] = c.R
		if c.B != c.R {
			blue++
		}
	}
	if blue < 1568*20 || shades[slices.Max(second.Pix)] != 255 {
		t.Errorf("%d pixels have a colour, and the shades are %v", blue, shades)
	}
}

func TestUndatedLinesKeepTheirPlacesAndTheirBits(t *testing.T) {
	hrpt := meteortest.Bytes(meteortest.Pass{After: 400, Lines: 40, Flat: 0.5, Wavelength: 1}.HRPT)
	kmss := meteortest.Bytes(meteortest.Pass{After: 9000, Lines: 8, Flat: 0.5, Wavelength: 1}.PartedKMSS)
	files, result := draw(t.Context(), t, images.Job{Rectify: true}, slices.Concat(hrpt[:10*12800], hrpt[20*12800:]), kmss)
	picture := files.picture(t, "000640Z-n2-3-hrpt-channel-6.png").(*image.Gray16)
	for y := range 40 {
		if got := picture.Gray16At(2000, y).Y; (got == 512<<6) == (y >= 10 && y < 20) {
			t.Errorf("line %d has %d", y, got)
		}
	}
	if width := files.picture(t, "023000Z-kmss2-colour.png").Bounds().Dx(); len(files) != 7+2*4 || math.Abs(float64(width)*0.0524-505) > 15 {
		t.Errorf("%+v", result.Pictures)
	}
}

func TestSymbolsScenesAndClustersGiveTheSamePictures(t *testing.T) {
	cadus := meteortest.Bytes(meteortest.Pass{After: 400, Lines: 344, Wavelength: 600e3}.LRPT)
	want, _ := draw(t.Context(), t, images.Job{}, cadus)
	cut := scenes.Job{Dir: filepath.Join(t.TempDir(), "scenes")}
	cut.Paths = []string{save(t, cadus)}
	_, err := scenes.Run(t.Context(), cut)
	testkit.Must(t, err)
	var job images.Job
	job.Paths = []string{cut.Dir}
	if got, _ := draw(t.Context(), t, job); !reflect.DeepEqual(got, want) {
		t.Error("the scenes give other pictures")
	}
	// One receiver wrote frames, and the other symbols.
	late := bytes.Clone(cadus[99<<10:])
	meteortest.Randomise(late)
	job.Paths, job.Runner.Name = nil, "prism"
	got, result := draw(staging.AsIfRemote(t.Context()), t, job, cadus[:120<<10], meteortest.Link{Decibels: 4, Differential: true, Turns: 1}.Send(append(late, late[9:99]...)))
	if !reflect.DeepEqual(got, want) || result.Passes[0].Copies != 2 {
		t.Errorf("with no shared memory: %+v", result)
	}
}

func TestAColourThatWasNotSentIsRefused(t *testing.T) {
	job := images.Job{Dir: filepath.Join(t.TempDir(), "pictures"), RGB: []int{3, 2, 1}}
	job.Paths = []string{save(t, meteortest.Bytes(meteortest.Pass{Lines: 32, Wavelength: 600e3}.LRPT))}
	if _, err := images.Run(t.Context(), job); err == nil || !strings.Contains(err.Error(), "--rgb [3 2 1]; the channels received are [1 2 4]") {
		t.Errorf("got %v", err)
	}
}

func TestANightPassIsSaidToBeDark(t *testing.T) {
	for name, want := range map[string]bool{"n2-3_0618_night.cadu": true, "n2-3_0609_day.cadu": false} {
		cadus, err := os.ReadFile(testkit.Shared(t, "meteor/2026-06_passes/"+name))
		testkit.Must(t, err)
		_, result := draw(t.Context(), t, images.Job{}, cadus[:200<<10])
		if colour := result.Pictures[len(result.Pictures)-1]; colour.Dark != want {
			t.Errorf("%s: %+v", name, colour)
		}
	}
}
