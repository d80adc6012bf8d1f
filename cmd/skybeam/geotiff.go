package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/skybeam-project/skybeam/internal/front/words"
	"github.com/skybeam-project/skybeam/internal/swath/coast"
	"github.com/skybeam-project/skybeam/internal/swath/meteor"
	"github.com/skybeam-project/skybeam/pipelines/geotiff"
)

func geotiffCommand() *cobra.Command {
	var job geotiff.Job
	var eachPass bool
	cmd := &cobra.Command{
		Use:   "geotiff STREAM|SCENES... -o OUT.tif",
		Short: "Make a map from Meteor-M bit streams or scenes",
		Long: `Make a map, as a Cloud Optimized GeoTIFF in EPSG:4326, from Meteor-M bit streams
or from the scenes that "skybeam scenes" wrote.

` + streamKinds + `
Several passes make a mosaic or, with --each-pass, a map each.`,
		Example: `  skybeam geotiff pass.cadu -o pass.tif --quicklook pass.png
  skybeam geotiff pass.s --rgb 2,2,1 --coastline coast.geojson -o pass.tif
  skybeam geotiff hrpt.bin --tle weather.csv --date 2026-02-14 --channels 1,2,4 -o pass.tif
  skybeam geotiff scenes --bbox 32,27,36,32 --mosaic newest --since 2026-02-14 -o sinai.tif
  skybeam geotiff recordings --each-pass -o maps`,
	}
	f := cmd.Flags()
	f.StringVarP(&job.Output, "output", "o", "", "GeoTIFF `file` to write, or the folder for --each-pass")
	f.BoolVar(&eachPass, "each-pass", false, "make a map and a quicklook of each pass, and skip the passes that have one")
	f.StringVar(&job.Quicklook, "quicklook", "", "also write a small picture to this PNG `file`")
	f.Float64Var(&job.Resolution, "resolution", 0, "side of a pixel, in `degrees` (default 0.01, or 0.0005 for KMSS-2)")
	f.Float64SliceVar(&job.Box, "bbox", nil, "`W,S,E,N` of the map, in degrees (default all that was seen)")
	f.Lookup("bbox").DefValue = ""
	f.IntSliceVar(&job.Channels, "channels", nil, "`numbers` of the channels, as in 1,2,4 (default those that the main passes share)")
	f.IntSliceVar(&job.RGB, "rgb", nil, "make a colour map, with these `channels` as red, green and blue, as in 2,2,1")
	f.IntVar(&job.Camera, "camera", 0, "map only this `number` of KMSS-2's two cameras")
	f.StringVar((*string)(&job.Resampling), "resampling", string(geotiff.Bilinear), "bilinear or nearest")
	f.StringVar((*string)(&job.Mosaic), "mosaic", string(geotiff.Daylight), "which pass wins where they overlap: daylight, nadir or newest")
	f.Func("since", "leave out what was scanned before this `time`, as in 2026-02-14 or 2026-02-14T18:30 (UTC)", timeInto(&job.Since, 0))
	f.Func("until", "leave out what was scanned after this `time`; a date alone means the end of that day", timeInto(&job.Until, 1))
	f.StringVar(&job.Coastline, "coastline", "", "measure each pass against this GeoJSON `file`, correct it if it is clearly off, and draw the coast on the quicklook")
	f.Float64Var(&job.TimeOffset, "time-offset", 0, "`seconds` to add to the time of each line, which moves the image along the track")
	f.Float64Var(&job.Roll, "roll", 0, "`degrees` by which to move the image to the left of the track")
	f.Float64Var(&job.Yaw, "yaw", 0, "`degrees` by which to turn the scan, its left end forward")
	addRecordingFlags(f, &job.Recordings)
	common := addJobFlags(cmd, &job.Options)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if f.Changed("resolution") && job.Resolution == 0 {
			return errors.New("--resolution must be more than 0; 0.01 is about a kilometre")
		}
		job.Paths = args
		return common.run(false, func() (string, error) {
			if eachPass {
				batch, err := geotiff.RunEach(cmd.Context(), job)
				return describeBatch(&batch, job.Output), err
			}
			r, err := geotiff.Run(cmd.Context(), job)
			if r.Skipped {
				return words.UpToDate(job.Output), err
			}
			return describeMap(&r) + fmt.Sprintf(
				"Map of %s: channels %s; %d x %d pixels of %v degrees; longitude %.2f to %.2f, latitude %.2f to %.2f\nWrote %s in %.2f s\n",
				words.Counted(r.Scenes, "scene"), listed(r.Channels), r.Width, r.Height, r.Resolution, r.Box[0], r.Box[2], r.Box[1], r.Box[3], job.Output, r.Seconds), err
		})
	}
	return cmd
}

// timeInto parses a time, which is in UTC unless it has a zone. It adds some days to a date alone.
func timeInto(into *time.Time, days int) func(string) error {
	return func(text string) error {
		if day, err := time.Parse(time.DateOnly, text); err == nil {
			*into = day.AddDate(0, 0, days)
			return nil
		}
		for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04"} {
			if t, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil {
				*into = t
				return nil
			}
		}
		return errors.New("write a time as 2026-02-14, 2026-02-14T18:30 or 2026-02-14T21:30:00+03:00")
	}
}

func describeMap(r *geotiff.Result) string {
	text := describeReception(&r.Reception) + describeCoast(r.Coast)
	if r.Dark {
		text += "The map " + isDark + "\n"
	}
	return text
}

func describeCoast(checks []geotiff.CoastCheck) string {
	var lines []string
	for _, c := range checks {
		pass := fmt.Sprintf("%s at %s", c.Satellite, meteor.Clock(c.Start))
		if c.Camera != nil {
			pass += fmt.Sprint(", camera ", *c.Camera)
		}
		lines = append(lines, pass+": "+describeOutcome(c))
	}
	var text strings.Builder
	list(&text, "Coast in", lines)
	return text.String()
}

func describeOutcome(c geotiff.CoastCheck) string {
	switch c.Outcome {
	case coast.Corrected:
		return fmt.Sprintf("it was %.1f km off, and is now %.1f km off, over %d pieces; corrected as by --time-offset=%v --roll=%v --yaw=%v",
			c.ErrorBeforeKm, c.ErrorKm, c.Pieces, c.TimeOffset, c.Roll, c.Yaw)
	case coast.Good:
		return fmt.Sprintf("it is %.1f km off, over %d pieces, which is as near as a coastline can show; nothing was changed", c.ErrorKm, c.Pieces)
	case coast.Uncertain:
		return fmt.Sprintf("it is %.1f km off, but its %d clear pieces cannot fix the whole swath; nothing was changed", c.ErrorKm, c.Pieces)
	case coast.Dark:
		return "it is night, and there is no thermal channel; nothing was changed"
	case coast.NoCoast:
		return "the file has too little coast in this swath, in unbroken lines of 40 km or more; nothing was changed"
	}
	return fmt.Sprintf("too little was recognised, so it is clouded, or over %v s, %v degrees of roll or %v of yaw off; nothing was changed",
		coast.Reach.Seconds, coast.Reach.Roll, coast.Reach.Yaw)
}

func describeBatch(b *geotiff.Batch, dir string) string {
	var text strings.Builder
	for _, made := range b.Made {
		fmt.Fprintf(&text, "%sWrote %s\n", describeMap(&made.Result), made.Name)
	}
	list(&text, "Wrote", b.Quicklooks)
	list(&text, "Left out", b.LeftOut)
	list(&text, "Left for the next run, as it is still being written:", b.Growing)
	list(&text, "The recordings or the options have changed for", b.Outdated)
	if len(b.Outdated) > 0 {
		text.WriteString("Pass --overwrite --if-changed to make those again\n")
	}
	list(&text, "Kept, though outdated, as one of its recordings has gone:", b.Kept)
	if len(b.Kept) > 0 {
		text.WriteString("Delete such a map to have it made from the recordings that are left\n")
	}
	fmt.Fprintf(&text, "Wrote %s to %s in %.2f s, beside %d already there\n", words.Counted(int64(len(b.Made)), "map"), dir, b.Seconds, len(b.Done))
	return text.String()
}
