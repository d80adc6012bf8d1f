package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/skybeam-project/skybeam/internal/front/flags"
	"github.com/skybeam-project/skybeam/internal/front/words"
	"github.com/skybeam-project/skybeam/pipelines/group"
)

func groupCommand() *cobra.Command {
	var job group.Job
	cmd := &cobra.Command{
		Use:   "group A",
		Short: "Find friends of friends within one catalogue",
		Long: `Add group_id and group_size to each row of a catalogue. Two rows are in one
group if steps of at most the radius lead from one to the other.`,
		Example: `  skybeam group detections.parquet --radius 0.5arcsec -o grouped.parquet
  skybeam group 'tiles/*.fits' --keep max:snr --source-column -o unique.parquet`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("group takes one catalogue; put a glob in quotes, and write --source-column=NAME with its equals sign")
			}
			return nil
		},
	}
	f := cmd.Flags()
	flags.Output(f, &job.Output, &job.KeepOrder, &job.AnyOrder, &job.BlockRows)
	flags.Group(f, &job)
	flags.MOC(f, &job.Region)
	common := addJobFlags(cmd, &job.Options)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		job.Path, job.Stdout = args[0], os.Stdout
		return common.run(job.Output == "", func() (string, error) {
			r, err := group.Run(cmd.Context(), job)
			return words.Job(&r.Summary, job.Output, words.Group(&r)), err
		})
	}
	return cmd
}
