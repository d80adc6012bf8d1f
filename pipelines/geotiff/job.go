// Package geotiff makes a map, as a Cloud Optimized GeoTIFF in EPSG:4326, from Meteor-M bit streams or scenes.
package geotiff

import (
	"math"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/swath"
	"github.com/skybeam-project/skybeam/internal/swath/meteor"
	"github.com/skybeam-project/skybeam/internal/swath/warp"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/pipelines/internal/launch"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Resampling says how a pixel of the map is made from those of the scan.
type Resampling string

// The ways to resample.
const (
	Bilinear Resampling = "bilinear"
	Nearest  Resampling = "nearest"
)

// Mosaic says which pass wins where several overlap.
type Mosaic = warp.Mosaic

// The ways to choose: by the light and then as Nadir; the view that is nearest to straight down; the latest.
const (
	Daylight = warp.Daylight
	Nadir    = warp.Nadir
	Newest   = warp.Newest
)

// CoastCheck is how one pass lies against the coastline.
type CoastCheck = swath.CoastCheck

// Job makes one map of all its recordings.
type Job struct {
	pipelines.Recordings
	Output    string
	Quicklook string // a PNG to write as well

	// Resolution is in degrees: by default 0.01, and 0.0005 for KMSS-2.
	Resolution float64
	// Box is west, south, east and north, in degrees; by default all that was seen.
	// Across the antimeridian, east is less than west.
	Box        []float64
	Channels   []int      // by default those that the main passes share
	Camera     int        // 1 or 2 of KMSS-2; by default both
	Resampling Resampling // by default Bilinear
	// RGB, in place of Channels, makes a colour map with these three as red, green and blue.
	// A pixel that has only some of them is kept, with the others at zero.
	RGB    []int
	Mosaic Mosaic // by default Daylight
	// Since and Until, where set, leave out what was scanned before and after.
	Since, Until time.Time

	// TimeOffset, in seconds, moves the image forward along the track. Roll, in degrees,
	// moves it to the left of the track, and Yaw moves its left edge forward.
	TimeOffset, Roll, Yaw float64
	// Coastline names a GeoJSON file. Each pass is measured against it, and corrected further if it is clearly off.
	Coastline string

	pipelines.Options
}

// Result is what was found, and the map that was made of it.
type Result struct {
	Skipped bool `json:"skipped"`
	pipelines.Reception
	Width      int          `json:"width"`
	Height     int          `json:"height"`
	Resolution float64      `json:"resolution"`
	Box        [4]float64   `json:"bbox"`
	Channels   []int        `json:"channels"`
	Pixels     int64        `json:"pixels_with_data"`
	Coast      []CoastCheck `json:"coast"`
	// Dark says that the map has next to no light: by its quicklook if there is one, and else by the Sun.
	Dark    bool    `json:"dark"`
	Seconds float64 `json:"seconds"`
}

// finest, in degrees, is a fifth of a KMSS-2 pixel.
const finest = 1e-4

// widest is the greatest correction by hand. More roll would look past the Earth's limb.
var widest = warp.Correction{Seconds: 600, Roll: 4, Yaw: 10}

func hasExtension(name string, extensions ...string) bool {
	return !storage.HasTrailingSlash(name) && slices.Contains(extensions, strings.ToLower(path.Ext(storage.Base(name))))
}

func (j *Job) checkNames() error {
	switch {
	case !hasExtension(j.Output, ".tif", ".tiff"):
		return option.Errorf("give %s a name that ends in .tif, or pass %s for a folder of maps", option.Output, option.EachPass)
	case j.Quicklook != "" && !hasExtension(j.Quicklook, ".png"):
		return option.Errorf("give %s a name that ends in .png", option.Quicklook)
	}
	return nil
}

func secondsOf(t time.Time) float64 {
	if t.IsZero() {
		return 0
	}
	return meteor.Seconds(t)
}

func (j *Job) mapOptions() (*swath.MapOptions, error) {
	channels := slices.Compact(slices.Sorted(slices.Values(j.Channels)))
	switch err := launch.CheckRGB(j.RGB); {
	case err != nil:
		return nil, err
	case j.RGB != nil && len(channels) > 0:
		return nil, option.Errorf("%s chooses the channels too; drop %s", option.RGB, option.Channels)
	case !slices.Contains([]Mosaic{"", Daylight, Nadir, Newest}, j.Mosaic):
		return nil, option.Errorf("%s is %q; it must be %s, %s or %s", option.Mosaic, j.Mosaic, Daylight, Nadir, Newest)
	case !j.Until.IsZero() && !j.Until.After(j.Since):
		return nil, option.Errorf("%s must come before %s", option.Since, option.Until)
	case !(math.Abs(j.TimeOffset) <= widest.Seconds):
		return nil, option.Errorf("%s is in seconds, at most %v either way", option.TimeOffset, widest.Seconds)
	case !(math.Abs(j.Roll) <= widest.Roll):
		return nil, option.Errorf("%s is in degrees, at most %v either way", option.Roll, widest.Roll)
	case !(math.Abs(j.Yaw) <= widest.Yaw):
		return nil, option.Errorf("%s is in degrees, at most %v either way", option.Yaw, widest.Yaw)
	case j.Resolution != 0 && !(j.Resolution >= finest && j.Resolution <= 1):
		return nil, option.Errorf("%s is in degrees, from %v to 1; 0.01 is about a kilometre", option.Resolution, finest)
	case j.Resampling != "" && j.Resampling != Bilinear && j.Resampling != Nearest:
		return nil, option.Errorf("%s is %q; it must be %s or %s", option.Resampling, j.Resampling, Bilinear, Nearest)
	case len(channels) > 0 && (channels[0] < 1 || slices.Max(channels) > 6):
		return nil, option.Errorf("%s are numbered from 1 to 6", option.Channels)
	case j.Camera < 0 || j.Camera > 2:
		return nil, option.Errorf("%s must be 1 or 2", option.Camera)
	}
	options := &swath.MapOptions{
		Resolution: j.Resolution, Channels: channels, Camera: j.Camera, Nearest: j.Resampling == Nearest, Quicklook: j.Quicklook != "",
		Window: swath.Window{Since: secondsOf(j.Since), Until: secondsOf(j.Until)}, Correction: warp.Correction{Seconds: j.TimeOffset, Roll: j.Roll, Yaw: j.Yaw},
	}
	if j.Mosaic != Daylight { // so that naming the default changes no fingerprint
		options.Mosaic = j.Mosaic
	}
	if j.RGB != nil {
		options.Channels, options.RGB = j.RGB, true
	}
	if j.Box == nil {
		return options, j.Runner.Validate()
	}
	var b warp.Box
	if len(j.Box) == 4 {
		b = (warp.Box{West: j.Box[0], South: j.Box[1], East: j.Box[2], North: j.Box[3]})
		if b.East < b.West {
			b.East += 360
		}
	}
	if !(b.South >= -90 && b.South < b.North && b.North <= 90 && b.West >= -360 && b.West <= 360 && b.West < b.East && b.East <= b.West+360) {
		return nil, option.Errorf("%s is WEST,SOUTH,EAST,NORTH in degrees, with south below north", option.BBox)
	}
	options.Box = &b
	return options, j.Runner.Validate()
}
