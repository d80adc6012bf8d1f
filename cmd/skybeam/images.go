package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skybeam-project/skybeam/internal/front/words"
	"github.com/skybeam-project/skybeam/pipelines/images"
)

func imagesCommand() *cobra.Command {
	var job images.Job
	cmd := &cobra.Command{
		Use:   "images STREAM|SCENES... -o DIR",
		Short: "Draw Meteor-M passes as PNG pictures, with no need for a date or an orbit",
		Long: `Draw each pass as it was scanned: channel-N.png for each channel, and colour.png.

North is up where the orbit is known. Otherwise the first line is at the top.
` + streamKinds,
		Example: `  skybeam images pass.s -o pictures
  skybeam images hrpt.bin --rgb 2,2,1 --rectify --flip -o pictures`,
	}
	f := cmd.Flags()
	f.StringVarP(&job.Dir, "output", "o", "", "`folder` to write")
	f.IntSliceVar(&job.RGB, "rgb", nil, "`channels` of red, green and blue, as in 2,2,1 (default the third, second and first that have contrast)")
	f.BoolVar(&job.Rectify, "rectify", false, "correct for the Earth's curve, which squeezes the edges")
	f.BoolVar(&job.Flip, "flip", false, "turn a pass whose orbit is not known upside down, as a northbound one needs")
	addRecordingFlags(f, &job.Recordings)
	common := addJobFlags(cmd, &job.Options)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		job.Paths = args
		return common.run(false, func() (string, error) {
			r, err := images.Run(cmd.Context(), job)
			if r.Skipped {
				return words.UpToDate(job.Dir), err
			}
			return describeReception(&r.Reception) + describePictures(&r, &job), err
		})
	}
	return cmd
}

func describePictures(r *images.Result, job *images.Job) string {
	var text strings.Builder
	list(&text, "No orbit for", r.Unplaced)
	switch unplaced := slices.ContainsFunc(r.Pictures, func(p images.Picture) bool { return !p.NorthUp }); {
	case unplaced && !job.Flip:
		text.WriteString("Without an orbit the first line is at the top; if north is down, pass --flip\n")
	case !unplaced && job.Flip:
		text.WriteString("The orbit is known, so north is up and --flip was not needed\n")
	}
	var colours, dark []string
	for _, p := range r.Pictures {
		if p.Dark {
			dark = append(dark, p.Name+" "+isDark)
		}
		if len(p.Channels) > 1 {
			colours = append(colours, fmt.Sprintf("%s: %d x %d pixels, with channels %s as red, green and blue", p.Name, p.Width, p.Height, listed(p.Channels)))
		}
	}
	list(&text, "Drew", colours)
	list(&text, "The picture", dark)
	fmt.Fprintf(&text, "Wrote %s to %s in %.2f s\n", words.Counted(int64(len(r.Pictures)), "picture"), job.Dir, r.Seconds)
	return text.String()
}
