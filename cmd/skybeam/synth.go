package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/skybeam-project/skybeam/internal/front/flags"
	"github.com/skybeam-project/skybeam/internal/front/words"
	"github.com/skybeam-project/skybeam/pipelines/synth"
)

func synthCommand() *cobra.Command {
	job := synth.Job{RowsA: 100_000, RowsB: 500_000}
	cmd := &cobra.Command{
		Use:   "synth DIR",
		Short: "Write two synthetic catalogues whose true matches are known",
		Long: `Write two synthetic catalogues, DIR/a and DIR/b, with columns id, ra and dec.

Up to 70% of A's rows are an object of B, moved by 0.3 arcsec on each axis. A's
column counterpart has that object's id.`,
		Example: `  skybeam synth sky
  skybeam synth sky --rows1 1e8 --rows2 4.7e8 --footprint 0.25
  skybeam synth deep --sky field --format csv`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("synth takes one folder; give the sizes with --rows1 and --rows2")
			}
			return nil
		},
	}
	f := cmd.Flags()
	f.Var(flags.Count(&job.RowsA), "rows1", "rows of A")
	f.Var(flags.Count(&job.RowsB), "rows2", "rows of B")
	f.StringVar(&job.Sky, "sky", "galaxy", "galaxy, uniform, or one deep field: field or pole")
	f.Float64Var(&job.Footprint, "footprint", 1, "`share` of the sky that A covers, as a wedge from RA 0")
	f.BoolVar(&job.Wide, "wide", false, "add twenty columns of several types")
	f.StringVar(&job.Format, "format", "parquet", "`extension` of the two files")
	f.Uint64Var(&job.Seed, "seed", 0, "the same seed gives the same rows")
	common := addJobFlags(cmd, &job.Options)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		job.Dir = args[0]
		return common.run(false, func() (string, error) {
			r, err := synth.Run(cmd.Context(), job)
			if r.Skipped {
				return words.UpToDate(job.Dir), err
			}
			return fmt.Sprintf("Wrote %s (%s, %s) and %s (%s) in %.2f s\n", r.Paths[0], words.Counted(r.Rows[0], "row"),
				words.Counted(r.Counterparts, "counterpart"), r.Paths[1], words.Counted(r.Rows[1], "row"), r.Seconds), err
		})
	}
	return cmd
}
