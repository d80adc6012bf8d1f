package geotiff_test

import (
	"cmp"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/golang/geo/r3"

	"github.com/skybeam-project/skybeam/internal/swath/meteor/meteortest"
	"github.com/skybeam-project/skybeam/internal/swath/orbit"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/pipelines/geotiff"
)

func save(t *testing.T, name string, data []byte) string {
	path := filepath.Join(t.TempDir(), name)
	testkit.Must(t, os.WriteFile(path, data, 0o600))
	return path
}

func load(t *testing.T, path string) []byte {
	data, err := os.ReadFile(path)
	testkit.Must(t, err)
	return data
}

// byTLE and onBoard save streams, with what it takes to place them.
func byTLE(t *testing.T, streams ...[]byte) pipelines.Recordings {
	in := onBoard(t, streams...)
	in.TLE, in.Date, in.Satellite = save(t, "tle", []byte(meteortest.TLE())), "2026-03-01", "n2-3"
	return in
}

func onBoard(t *testing.T, streams ...[]byte) (in pipelines.Recordings) {
	for _, stream := range streams {
		in.Paths = append(in.Paths, save(t, "pass", stream))
	}
	return in
}

func run(t *testing.T, job geotiff.Job) ([]byte, geotiff.Result) {
	t.Helper()
	job.Output = filepath.Join(t.TempDir(), "map.tif")
	result, err := geotiff.Run(t.Context(), job)
	testkit.Must(t, err)
	return load(t, job.Output), result
}

func mapOf(t *testing.T, job geotiff.Job) *raster {
	t.Helper()
	file, _ := run(t, job)
	return readRaster(t, file, 0)
}

// errors returns the mean and the greatest difference from the picture, in counts.
func (r *raster) errors(pass meteortest.Pass, channels []int, full float64) (mean, worst float64) {
	n := 0
	for i := 0; i < len(r.seen); i += 7 {
		for band := 0; band < r.bands && r.seen[i]; band++ {
			lon, lat := r.place(i)
			miss := math.Abs(float64(r.samples[i*r.bands+band]) - full*pass.Brightness(lon, lat, channels[band]))
			mean, worst, n = mean+miss, max(worst, miss), n+1
		}
	}
	return mean / float64(n), worst
}

// holes counts the unseen pixels that lie between two seen ones, down and across.
func (r *raster) holes() (n int) {
	for i := r.width; i < len(r.seen)-r.width; i++ {
		if !r.seen[i] && (r.seen[i-r.width] && r.seen[i+r.width] || i%r.width > 0 && i%r.width < r.width-1 && r.seen[i-1] && r.seen[i+1]) {
			n++
		}
	}
	return n
}

// squareKm is the area that was seen.
func (r *raster) squareKm() (area float64) {
	for i, seen := range r.seen {
		if _, lat := r.place(i); seen {
			area += 111.3 * 111.3 * r.resolution * r.resolution * math.Cos(lat*math.Pi/180)
		}
	}
	return area
}

// The picture changes by about 2.5 of 1023 counts over a pixel at nadir, so a mean error of half a count is a fifth of a pixel.
// Channel 4's offset is far from whole, so maps that have it beside others are allowed a little more.
func TestTheMapIsThePicture(t *testing.T) {
	lrpt := func(p meteortest.Pass) func(io.Writer) error { return p.LRPT }
	hrpt := func(p meteortest.Pass) func(io.Writer) error { return p.HRPT }
	kmss := func(p meteortest.Pass) func(io.Writer) error { return p.KMSS }
	for name, c := range map[string]struct {
		encoder     func(meteortest.Pass) func(io.Writer) error
		pass        meteortest.Pass
		job         geotiff.Job
		mean, worst float64
		kmAcross    float64
		check       func(*raster) bool
	}{
		"LRPT in two scenes": {encoder: lrpt, pass: meteortest.Pass{After: 700, Lines: 400}, mean: 0.6, worst: 4, kmAcross: 2850},
		"HRPT over the antimeridian": {
			encoder: hrpt, pass: meteortest.Pass{After: 10, Lines: 100}, mean: 0.7, worst: 8, kmAcross: 2850,
			check: func(r *raster) bool { return r.bands == 6 && r.west > 160 && r.width < 3000 },
		},
		"over the north pole": {
			encoder: hrpt, pass: meteortest.Pass{After: 1505, Lines: 160}, job: geotiff.Job{Resolution: 0.03, Channels: []int{5, 2}}, mean: 0.5, worst: 8, kmAcross: 2900,
			check: func(r *raster) bool {
				return r.north == 90 && r.width == 12000 && !slices.Contains(r.seen[:r.width], false)
			},
		},
		"beside the south pole": {
			encoder: hrpt, pass: meteortest.Pass{After: 4570, Lines: 96}, job: geotiff.Job{Resolution: 0.03, Channels: []int{1}}, mean: 0.5, worst: 8, kmAcross: 2970,
		},
		"nearest": {
			encoder: hrpt, pass: meteortest.Pass{After: 2500, Lines: 128}, job: geotiff.Job{Resampling: geotiff.Nearest, Channels: []int{1, 2, 3, 4}},
			mean: 1.3, worst: 13, kmAcross: 2850,
		},
		"coarse": {encoder: hrpt, pass: meteortest.Pass{After: 2500, Lines: 400}, job: geotiff.Job{Resolution: 0.25}, mean: 0.7, worst: 8, kmAcross: 2850},
		"KMSS":   {encoder: kmss, pass: meteortest.Pass{After: 2900, Lines: 40, Wavelength: 40e3}, job: geotiff.Job{Resolution: 0.001}, mean: 0.6, worst: 4, kmAcross: 1010},
	} {
		t.Run(name, func(t *testing.T) {
			c.pass.Wavelength = cmp.Or(c.pass.Wavelength, 600e3)
			stream, full, period := meteortest.Bytes(c.encoder(c.pass)), 1023.0, meteortest.MSUPeriod
			c.job.Recordings = byTLE(t, stream)
			switch name {
			case "LRPT in two scenes":
				c.job.Recordings, full = onBoard(t, stream), 255
			case "KMSS":
				period = meteortest.KMSSPeriod
			}
			file, result := run(t, c.job)
			r := readRaster(t, file, 0)
			if mean, worst := r.errors(c.pass, result.Channels, full); !(mean <= c.mean && worst <= c.worst) {
				t.Errorf("off by %.2f counts on average, and %.1f at worst", mean, worst)
			}
			if want := c.kmAcross * 6.55 * period * float64(c.pass.Lines); r.holes() > 0 || math.Abs(r.squareKm()/want-1) > 0.04 {
				t.Errorf("%d holes; it covers %.0f square km, not %.0f", r.holes(), r.squareKm(), want)
			}
			if int64(r.count()) != result.Pixels || c.check != nil && !c.check(r) {
				t.Errorf("%d pixels are seen; %+v", r.count(), result)
			}
		})
	}
}

func TestOverviewsAreMeansOfWhatWasSeen(t *testing.T) {
	// The map is wide enough for all three rounds of composing.
	file, _ := run(t, geotiff.Job{
		Recordings: onBoard(t, meteortest.Bytes(meteortest.Pass{After: 1500, Lines: 32, Wavelength: 600e3}.LRPT)), Channels: []int{2}, Box: []float64{-180, 84, 180, 86},
	})
	if levels := len(directories(file)) / 2; levels != 9 {
		t.Fatalf("%d levels", levels)
	}
	fine := readRaster(t, file, 0)
	for level := 1; level < 9; level++ {
		coarse := readRaster(t, file, level)
		sums, counts := make([]int, len(coarse.seen)), make([]int, len(coarse.seen))
		for i, seen := range fine.seen {
			if at := i/fine.width/2*coarse.width + i%fine.width/2; seen {
				sums[at], counts[at] = sums[at]+int(fine.samples[i]), counts[at]+1
			}
		}
		for i, n := range counts {
			if coarse.seen[i] != (n > 0) || int(coarse.samples[i]) != (sums[i]+n/2)/max(n, 1) {
				t.Fatalf("level %d, pixel %d: %d, from %d over %d", level, i, coarse.samples[i], sums[i], n)
			}
		}
		fine = coarse
	}
}

func TestScenesLeaveNoSeam(t *testing.T) {
	// With noise, a line that was blended with nothing would stand out. Starting a frame later moves the scenes' ends.
	stream := meteortest.Bytes(meteortest.Pass{After: 300, Lines: 400, Wavelength: 600e3, Noise: 0.2}.LRPT)
	job := geotiff.Job{Recordings: onBoard(t, stream), Box: []float64{160, 15, 190, 24}}
	whole := mapOf(t, job)
	job.Recordings = onBoard(t, stream[len(stream)/2&^1023:])
	tail, compared, different := mapOf(t, job), 0, 0
	for i := 0; i+12*tail.width < len(tail.seen); i++ {
		if tail.seen[i] && tail.seen[i+12*tail.width] { // away from the tail's own first line
			compared++
			if !whole.seen[i] || math.Abs(float64(tail.samples[3*i])-float64(whole.samples[3*i])) > 1 {
				different++
			}
		}
	}
	if compared < 300_000 || different > 0 {
		t.Errorf("%d of %d pixels differ", different, compared)
	}
}

func TestGapsStayEmptyAndZeroIsData(t *testing.T) {
	stream := meteortest.Bytes(meteortest.Pass{After: 300, Lines: 100, Flat: 1e-9, Wavelength: 1}.HRPT)
	whole := mapOf(t, geotiff.Job{Recordings: byTLE(t, stream)})
	file, result := run(t, geotiff.Job{Recordings: byTLE(t, slices.Concat(stream[:40*12800], stream[60*12800:]))})
	r := readRaster(t, file, 0)
	// The channels are two lines apart, so each run of lines has two that not all of them saw.
	if share := float64(r.count()) / float64(whole.count()); math.Abs(share-76.0/98) > 0.001 || result.Passes[0].LostLines != 20 || slices.Max(r.samples) != 0 {
		t.Errorf("%.4f of the pixels are left; %+v", share, result.Passes)
	}
}

func TestTheViewNearestNadirWins(t *testing.T) {
	// One orbit apart, at 60 degrees north, the swaths overlap by half.
	east := meteortest.Bytes(meteortest.Pass{After: 1000, Lines: 400, Flat: 0.25, Wavelength: 1}.LRPT)
	west := meteortest.Bytes(meteortest.Pass{After: 1000 + 6020, Lines: 800, Flat: 0.75, Wavelength: 1}.LRPT)
	job := geotiff.Job{Resolution: 0.05, Channels: []int{1}, Box: []float64{100, 50, -160, 70}}
	var maps [3]*raster
	for i, streams := range [][][]byte{{east}, {west}, {west, east}} {
		job.Recordings = onBoard(t, streams...)
		maps[i] = mapOf(t, job)
	}
	var wins [2]int
	kmFromTrack := [2]func(lon, lat float64) float64{distanceFromTrack(t, 1030), distanceFromTrack(t, 7080)}
	for i, seen := range maps[2].seen {
		if seen != (maps[0].seen[i] || maps[1].seen[i]) {
			t.Fatalf("pixel %d is not seen as it is in the passes", i)
		}
		if !maps[0].seen[i] || !maps[1].seen[i] {
			continue
		}
		lon, lat := maps[2].place(i)
		if a, b := kmFromTrack[0](lon, lat), kmFromTrack[1](lon, lat); math.Abs(a-b) > 25 {
			winner := 0
			if b < a {
				winner = 1
			}
			wins[winner]++
			if maps[2].samples[i] != maps[winner].samples[i] {
				t.Fatalf("at %.2f, %.2f, which is %.0f and %.0f km from the tracks, the wrong pass wins", lon, lat, a, b)
			}
		}
	}
	if min(wins[0], wins[1]) < 500 {
		t.Errorf("the passes win %v pixels", wins)
	}
}

// distanceFromTrack measures, in km, from the great circle that the track follows some seconds after the epoch.
func distanceFromTrack(t *testing.T, after float64) func(lon, lat float64) float64 {
	sets, err := orbit.ParseTLEs(meteortest.TLE(), func(int) bool { return true })
	testkit.Must(t, err)
	model, err := orbit.NewSGP4(sets[0])
	testkit.Must(t, err)
	a, _ := model.At(sets[0].Epoch + after - 30)
	b, _ := model.At(sets[0].Epoch + after + 30)
	axis := a.Position.Cross(b.Position).Normalize()
	return func(lon, lat float64) float64 {
		sin, cos := math.Sincos(lon * math.Pi / 180)
		return 6365 * math.Abs(math.Asin(r3.Vector{X: cos, Y: sin, Z: 0.99331 * math.Tan(lat*math.Pi/180)}.Normalize().Dot(axis)))
	}
}
