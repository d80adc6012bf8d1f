package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/skybeam-project/skybeam/internal/front/words"
	"github.com/skybeam-project/skybeam/pipelines/scenes"
)

func scenesCommand() *cobra.Command {
	var job scenes.Job
	cmd := &cobra.Command{
		Use:   "scenes STREAM... -o DIR",
		Short: "Cut Meteor-M bit streams into self-contained Avro scenes",
		Long: `Cut Meteor-M bit streams into scenes: Avro files that each hold some hundreds of
lines, with their times and the satellite's path.

` + streamKinds,
		Example: `  skybeam scenes pass.cadu -o scenes
  skybeam scenes hrpt.bin --tle weather.txt --date 2026-02-14 -o hdfs://namenode/scenes/0214`,
	}
	cmd.Flags().StringVarP(&job.Dir, "output", "o", "", "`folder` to write")
	addRecordingFlags(cmd.Flags(), &job.Recordings)
	common := addJobFlags(cmd, &job.Options)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		job.Paths = args
		return common.run(false, func() (string, error) {
			r, err := scenes.Run(cmd.Context(), job)
			if r.Skipped {
				return words.UpToDate(job.Dir), err
			}
			return describeReception(&r.Reception) + fmt.Sprintf("Wrote %s to %s in %.2f s\n", words.Counted(r.Scenes, "scene"), job.Dir, r.Seconds), err
		})
	}
	return cmd
}
