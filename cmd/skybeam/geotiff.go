package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/skybeam-project/skybeam/internal/front/words"
	"github.com/skybeam-project/skybeam/pipelines/geotiff"
)

func geotiffCommand() *cobra.Command {
	var job geotiff.Job
	cmd := &cobra.Command{
		Use:   "geotiff STREAM|SCENES... -o OUT.tif",
		Short: "Make a map from Meteor-M bit streams or scenes",
		Long: `Make a map, as a Cloud Optimized GeoTIFF in EPSG:4326, from Meteor-M bit streams
or from the scenes that "skybeam scenes" wrote.

A stream is LRPT (.cadu or .vcdu), HRPT or KMSS-2, and is told by its content.
Several passes make a mosaic, in which daylight wins, and then the view nearest to nadir.`,
		Example: `  skybeam geotiff pass.cadu -o pass.tif --quicklook pass.png
  skybeam geotiff hrpt.bin --tle weather.txt --date 2026-02-14 --channels 1,2,4 -o pass.tif
  skybeam geotiff scenes --bbox 32,27,36,32 --resolution 0.005 -o sinai.tif`,
	}
	f := cmd.Flags()
	f.StringVarP(&job.Output, "output", "o", "", "GeoTIFF `file` to write")
	f.StringVar(&job.Quicklook, "quicklook", "", "also write a small picture to this PNG `file`")
	f.Float64Var(&job.Resolution, "resolution", 0, "side of a pixel, in `degrees` (default 0.01, or 0.0005 for KMSS-2)")
	f.Float64SliceVar(&job.Box, "bbox", nil, "`W,S,E,N` of the map, in degrees (default all that was seen)")
	f.IntSliceVar(&job.Channels, "channels", nil, "`numbers` of the channels, as in 1,2,4 (default those that the main passes share)")
	f.IntVar(&job.Camera, "camera", 0, "map only this `number` of KMSS-2's two cameras")
	f.StringVar((*string)(&job.Resampling), "resampling", string(geotiff.Bilinear), "bilinear or nearest")
	addRecordingFlags(f, &job.Recordings)
	common := addJobFlags(cmd, &job.Options)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if f.Changed("resolution") && job.Resolution == 0 {
			return errors.New("--resolution must be more than 0; 0.01 is about a kilometre")
		}
		job.Paths = args
		return common.run(false, func() (string, error) {
			r, err := geotiff.Run(cmd.Context(), job)
			if r.Skipped {
				return words.UpToDate(job.Output), err
			}
			return describeReception(&r.Reception) + fmt.Sprintf(
				"Map of %s: channels %s; %d x %d pixels of %v degrees; longitude %.2f to %.2f, latitude %.2f to %.2f\nWrote %s in %.2f s\n",
				words.Counted(r.Scenes, "scene"), listed(r.Channels), r.Width, r.Height, r.Resolution, r.Box[0], r.Box[2], r.Box[1], r.Box[3], job.Output, r.Seconds), err
		})
	}
	return cmd
}
