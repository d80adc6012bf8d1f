package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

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
	addOutputFlags(f, &job.Output, &job.KeepOrder, &job.AnyOrder, &job.BlockRows)
	f.Var(angleFlag(&job.Radius), "radius", "longest step, in mas, arcsec, arcmin or deg (default 1arcsec)")
	f.StringVar(&job.Keep, "keep", "all", "rows to write: all, singles, or of each group the first, min:COLUMN or max:COLUMN")
	f.StringVar(&job.SourceColumn, "source-column", "", "add a column, of this `name`, with each row's file")
	f.Lookup("source-column").NoOptDefVal = "source_file"
	addInputFlags(f, 1, &job.Input)
	flags := addJobFlags(cmd, &job.Options)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		job.Path, job.Stdout = args[0], os.Stdout
		return flags.run(job.Output == "", func() (string, error) {
			r, err := group.Run(cmd.Context(), job)
			found := fmt.Sprintf("%s of two rows or more, and %s", counted(r.Groups, "group"), counted(r.Singles, "single row"))
			if r.Groups > 0 {
				found += "; the largest group has " + counted(r.Largest, "row")
			}
			return describe(&r.Summary, job.Output, found), err
		})
	}
	return cmd
}
