package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/skybeam-project/skybeam/internal/front/flags"
	"github.com/skybeam-project/skybeam/internal/front/words"
	"github.com/skybeam-project/skybeam/pipelines/merge"
)

func mergeCommand() *cobra.Command {
	var job merge.Job
	cmd := &cobra.Command{
		Use:   "merge A B [C ...]",
		Short: "Merge bands or surveys into one row for each object",
		Long: `Write one row for each object, with at most one row from each catalogue in it.
No catalogue is the master, and every row is in exactly one object.

The output has each catalogue's columns, then n_seen, seen_in, crowded,
scatter_arcsec, and the mean position as match_ra and match_dec. A number
after a flag names the catalogue.`,
		Example: `  skybeam merge g.parquet r.parquet i.parquet --suffixes _g,_r,_i -o objects.parquet
  skybeam merge optical.fits wise.fits --radius 2arcsec --error1 0.1arcsec --error2 sigra,sigdec:arcsec -o objects.fits`,
	}
	f := cmd.Flags()
	f.SortFlags = false
	flags.Output(f, &job.Output, &job.KeepOrder, &job.AnyOrder, &job.BlockRows)
	options := flags.NewMerge(f, &job)
	options.AddFiles()
	common := addJobFlags(cmd, &job.Options)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := options.Finish(args); err != nil {
			return err
		}
		job.Stdout = os.Stdout
		return common.run(job.Output == "", func() (string, error) {
			r, err := merge.Run(cmd.Context(), job)
			return words.Job(&r.Summary, job.Output, words.Merge(&r)), err
		})
	}
	return cmd
}
