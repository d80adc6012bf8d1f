// Package geotiff makes a map, as a Cloud Optimized GeoTIFF in EPSG:4326, from Meteor-M bit streams or scenes.
package geotiff

import (
	"path"
	"slices"
	"strings"

	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/swath"
	"github.com/skybeam-project/skybeam/internal/swath/warp"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Resampling says how a pixel of the map is made from those of the scan.
type Resampling string

// The ways to resample.
const (
	Bilinear Resampling = "bilinear"
	Nearest  Resampling = "nearest"
)

// Job makes one map of all its recordings. Where they overlap, daylight wins, and then the view nearest to nadir.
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

	pipelines.Options
}

// Result is what was found, and the map that was made of it.
type Result struct {
	Skipped bool `json:"skipped"`
	pipelines.Reception
	Width      int        `json:"width"`
	Height     int        `json:"height"`
	Resolution float64    `json:"resolution"`
	Box        [4]float64 `json:"bbox"`
	Channels   []int      `json:"channels"`
	Pixels     int64      `json:"pixels_with_data"`
	Seconds    float64    `json:"seconds"`
}

// finest, in degrees, is a fifth of a KMSS-2 pixel.
const finest = 1e-4

func (j *Job) mapOptions() (*swath.MapOptions, error) {
	named := func(name string, extensions ...string) bool {
		return !storage.HasTrailingSlash(name) && slices.Contains(extensions, strings.ToLower(path.Ext(storage.Base(name))))
	}
	channels := slices.Compact(slices.Sorted(slices.Values(j.Channels)))
	switch {
	case !named(j.Output, ".tif", ".tiff"):
		return nil, option.Errorf("give %s a name that ends in .tif", option.Output)
	case j.Quicklook != "" && !named(j.Quicklook, ".png"):
		return nil, option.Errorf("give %s a name that ends in .png", option.Quicklook)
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
