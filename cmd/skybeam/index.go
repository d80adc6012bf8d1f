package main

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/skybeam-project/skybeam/internal/front/flags"
	"github.com/skybeam-project/skybeam/internal/front/words"
	"github.com/skybeam-project/skybeam/pipelines/index"
)

func indexCommand() *cobra.Command {
	var job index.Job
	cmd := &cobra.Command{
		Use:   "index A -o DIR",
		Short: "Store a catalogue by its place on the sky, to match it many times",
		Long: `Store a catalogue by its place on the sky, as a HATS collection.

Every command takes the folder in place of the catalogue, and reads only the parts
that it needs. Two indexed catalogues match without a shuffle. LSDB opens it too.`,
		Example: `  skybeam index 'gaia/*.csv.gz' -o gaia.hats
  skybeam index night-0412.fits -o survey.hats --append
  skybeam match mine.csv gaia.hats -o matched.csv`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("index takes one catalogue, and was given %d; a glob must be in quotes, and the output follows -o", len(args))
			}
			return nil
		},
	}
	f := cmd.Flags()
	flags.Index(f, &job)
	common := addJobFlags(cmd, &job.Options)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		job.Input.Path = args[0]
		return common.run(false, func() (string, error) {
			result, err := index.Run(cmd.Context(), job)
			return describeIndex(&job, &result), err
		})
	}
	return cmd
}

func describeIndex(job *index.Job, r *index.Result) string {
	var text strings.Builder
	if n := len(r.AlreadyHeld); n == 1 {
		fmt.Fprintf(&text, "Passed over %s, which the index already holds as %s\n", r.AlreadyHeld[0], r.HeldAs[0])
	} else if n > 1 {
		fmt.Fprintf(&text, "Passed over %s and %d more, which the index already holds, the first as %s\n", r.AlreadyHeld[0], n-1, r.HeldAs[0])
	}
	if r.Skipped {
		return text.String() + words.UpToDate(job.Output)
	}
	if job.Append {
		fmt.Fprintf(&text, "Added %s, writing %s\n", words.Counted(r.RowsAdded, "row"), words.Counted(int64(r.FilesWritten), "file"))
	}
	fmt.Fprintf(&text, "%s, %s without a position; %s of %s in all; %s in the margin of %.10g arcsec\nWrote %s in %.2f s\n",
		words.Counted(r.Rows, "row"), humanize.Comma(r.RowsWithoutPosition), words.Counted(int64(r.Leaves), "leaf file"),
		humanize.IBytes(uint64(r.Bytes)), words.Counted(r.MarginRows, "row"), r.MarginArcsec, job.Output, r.Seconds)
	return text.String()
}
