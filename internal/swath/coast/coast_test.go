package coast

import (
	"encoding/json"
	"image"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/golang/geo/r2"

	"github.com/skybeam-project/skybeam/internal/swath/meteor/meteortest"
	"github.com/skybeam-project/skybeam/internal/swath/orbit"
	"github.com/skybeam-project/skybeam/internal/swath/warp"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/schema"
)

// sceneOf returns a day scene across the antimeridian, of MSU-MR or of a KMSS-2 camera.
func sceneOf(t *testing.T, pushbroom bool) schema.Scene {
	sets, err := orbit.ParseTLEs(meteortest.TLE(), func(int) bool { return true })
	testkit.Must(t, err)
	model, err := orbit.NewSGP4(sets[0])
	testkit.Must(t, err)
	start := meteortest.Epoch.Unix() + 60
	state, err := model.At(float64(start))
	testkit.Must(t, err)
	s := schema.Scene{
		Width: 1568, Lines: 200, Bits: 8, Start: float64(start), LinePeriod: meteortest.MSUPeriod, Optics: schema.Optics{Step: 0.07},
		Channels: []schema.Channel{{Number: 2, Coverage: 1}}, Navigation: schema.Navigation{Start: start, States: []schema.State{state.Stored()}},
	}
	if pushbroom {
		s.Width, s.Lines, s.LinePeriod, s.Optics = 8000, 6400, meteortest.KMSSPeriod, schema.Optics{Step: 0.004, Pushbroom: true, Roll: 15}
	}
	warp.Navigate(&s, schema.NavigationMargin)
	return s
}

// measure fits a scene whose pointing is off by an error.
func measure(s schema.Scene, wrong warp.Correction, lines Lines, brightness func(lon, lat float64) float64) Fit {
	truth, side := warp.NewGeometry(new(s)), min(Bin(&s), schema.StripLines)
	wrong.Apply(&s)
	var view View
	view.Reset(&s, s.Lines, ChannelOf(&s))
	pixels := make([]byte, schema.StripLines*s.Width)
	for top := 0; top < s.Lines; top += schema.StripLines {
		for i := range pixels {
			if x, y := i%s.Width, i/s.Width; x%side > 0 || y%side > 0 {
				pixels[i] = pixels[i-x%side-y%side*s.Width]
			} else {
				pixels[i] = byte(255 * brightness(truth.Ground(float64(x)+float64(side-1)/2, float64(top+y)+float64(side-1)/2)))
			}
		}
		view.Load(&s, 0, &schema.Strip{FirstLine: top, Bands: []schema.Band{{Channel: 2, Pixels: pixels}}})
	}
	return FitOf([]Sighting{view.Match(lines)})
}

func coastOf(t *testing.T, islands meteortest.Islands) Lines {
	lines, err := Parse(islands.GeoJSON(164, -2, 194, 12))
	testkit.Must(t, err)
	return lines
}

func TestAWrongPointingIsFound(t *testing.T) {
	random, lines := rand.New(rand.NewPCG(19, 4)), coastOf(t, 1)
	for round := range testkit.Rounds(2, 30) {
		within := func(most float64) float64 { return most * (2*random.Float64() - 1) }
		wrong, pushbroom := warp.Correction{Seconds: within(6), Roll: within(0.7), Yaw: within(2.5)}, round%2 == 1
		fit := measure(sceneOf(t, pushbroom), wrong, lines, meteortest.Islands(1).Brightness)
		left := vectorOf(fit.Correction).Add(vectorOf(wrong)).Abs()
		if fit.Outcome != Corrected || left.X > 0.1 || left.Y > 0.02 || left.Z > 0.06 || fit.After > 1 || fit.Before < 3 {
			t.Errorf("pushbroom %v, %+v: %+v", pushbroom, wrong, fit)
		}
	}
}

func TestWhatCannotBeImprovedIsLeft(t *testing.T) {
	lines, islands, off := coastOf(t, 1), meteortest.Islands(1).Brightness, warp.Correction{Seconds: 1}
	random := rand.New(rand.NewPCG(19, 5))
	for name, c := range map[string]struct {
		wrong      warp.Correction
		lines      Lines
		brightness func(lon, lat float64) float64
		want       Outcome
	}{
		"in its place": {warp.Correction{Seconds: 0.15}, lines, islands, Good},
		"too far off":  {warp.Correction{Seconds: 20}, lines, islands, Unseen},
		"overcast":     {off, lines, func(_, _ float64) float64 { return 0.8 + 0.05*random.Float64() }, Unseen},
		"open sea":     {off, Lines{{{0, 0}, {1, 1}}}, islands, NoCoast},
		"one island":   {off, lines[len(lines)/2:][:1], islands, NoCoast},
		"clouds like islands": {
			off, lines, func(lon, lat float64) float64 { return meteortest.Islands(2).Brightness(1.31*lon, 1.17*lat) }, Unseen,
		},
	} {
		if fit := measure(sceneOf(t, false), c.wrong, c.lines, c.brightness); fit.Outcome != c.want || fit.Correction != (warp.Correction{}) {
			t.Errorf("%s: %+v", name, fit)
		}
	}
}

func TestCoastInOnePlaceDoesNotMoveTheRest(t *testing.T) {
	spot := func(kmLeft float64) Spot {
		s := Spot{}
		s.Column.Y, s.Line.X, s.Line.Z, s.Km.X, s.Km.Y = -14, -6.5, -kmLeft*math.Pi/180, 1, 1
		return s
	}
	seen := Sighting{Tried: 20, Across: []Spot{spot(-1200), spot(0), spot(1200)}}
	for i := range 20 {
		s := spot(900 + float64(i))
		seen.Pieces = append(seen.Pieces, Piece{s, []r2.Point{{Y: 8}}})
	}
	if fit := FitOf([]Sighting{seen}); fit.Outcome != Uncertain || fit.Before != 8 || fit.Correction != (warp.Correction{}) {
		t.Errorf("%+v", fit)
	}
}

func TestEveryKindOfGeoJSONGivesItsLines(t *testing.T) {
	const line = "[[1,2,300],[3.5,-4]]"
	of := func(kind, coordinates string) string {
		return `{"coordinates":` + coordinates + `,"type":"` + kind + `"}`
	}
	for _, text := range []string{
		of("LineString", line), "\uFEFF" + of("MultiLineString", "["+line+",[]]"), of("Polygon", "["+line+"]"), of("MultiPolygon", "[["+line+"]]"),
		`{"type":"FeatureCollection","features":[{"geometry":null},{"geometry":{"geometries":[` + of("Point", "[1,2]") + "," + of("LineString", line) + `]}}]}`,
	} {
		if lines, err := Parse([]byte(text)); err != nil || !reflect.DeepEqual(lines, Lines{{{1, 2}, {3.5, -4}}}) {
			t.Errorf("%s gives %v: %v", text, lines, err)
		}
	}
	for text, want := range map[string]string{
		"\x00\x00\x27\x0a": "shapefile", of("Point", "[1,2]"): "no lines", of("Polygon", line): "of a Polygon", of("LineString", "[[500000,4e6],[1,1]]"): "EPSG:4326",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestTheCoastIsDrawnAcrossTheAntimeridian(t *testing.T) {
	picture := image.NewNRGBA(image.Rect(0, 0, 40, 20))
	Lines{{{179.05, 0.55}, {-179.05, 0.55}}, {{180, -90}, {180, 90}}}.Draw(picture, warp.Grid{West: 178, North: 1, Resolution: 0.1, Width: 40, Height: 20})
	for i := range 40 * 20 {
		if x, y := i%40, i/40; (picture.NRGBAAt(x, y) == ink) != (y == 4 && x >= 10 && x < 30) {
			t.Fatalf("pixel %d, %d is %v", x, y, picture.NRGBAAt(x, y))
		}
	}
}

func TestACoastMayBeCutAnywhere(t *testing.T) {
	random, whole := rand.New(rand.NewPCG(19, 7)), coastOf(t, 1)
	var segments Lines
	for _, line := range whole {
		for i := 1; i < len(line); i++ {
			segments = append(segments, line[i-1:i+1])
		}
	}
	parse := func(lines Lines) Lines {
		text, err := json.Marshal(map[string]any{"type": "MultiLineString", "coordinates": lines})
		testkit.Must(t, err)
		lines, err = Parse(text)
		testkit.Must(t, err)
		return lines
	}
	if !reflect.DeepEqual(parse(segments), whole) || !reflect.DeepEqual(parse(slices.Concat(whole, whole)), whole) {
		t.Error("segments in order, or repeated lines, give another coast")
	}
	for _, s := range segments {
		segments = append(segments, []Point{s[1], s[0]})
	}
	random.Shuffle(len(segments), func(i, j int) { segments[i], segments[j] = segments[j], segments[i] })
	lines := parse(segments)
	fit := measure(sceneOf(t, false), warp.Correction{Seconds: 3}, lines, meteortest.Islands(1).Brightness)
	if len(lines) != len(whole) || fit.Outcome != Corrected || math.Abs(fit.Correction.Seconds+3) > 0.1 {
		t.Errorf("%d lines, want %d; %+v", len(lines), len(whole), fit)
	}
	if across := parse(Lines{{{179, 1}, {180, 2}}, {{-179, 3}, {-180, 2}}}); len(across) != 1 {
		t.Errorf("across the antimeridian: %v", across)
	}
}
