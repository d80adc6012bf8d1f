package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/skybeam-project/skybeam/pipelines/match"
)

func matchCommand() *cobra.Command {
	job := match.Job{Radius: match.DefaultRadius}
	cmd := &cobra.Command{
		Use:   "match A B",
		Short: "Find the rows of two catalogues that lie within a radius of each other",
		Long: `Find the rows of two catalogues that lie within a radius of each other.

A and B are each a file, a folder, a quoted glob or a URL. The output has A's
columns, B's columns, then sep_arcsec. A number after a flag names the catalogue.`,
		Example: `  skybeam match mine.csv gaia.parquet -o matched.parquet
  skybeam match mine.fits 'tiles/*.parquet' --radius 2arcsec --find best1 -o matched.csv
  skybeam match a.parquet b.parquet --columns1 id --columns2 id -o pairs/`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return fmt.Errorf("match takes two catalogues, and was given %d; a glob must be in quotes, and the output follows -o", len(args))
			}
			return nil
		},
	}
	f := cmd.Flags()
	f.StringVarP(&job.Output, "output", "o", "", "`file` to write, whose extension picks the format, or FOLDER/ (default CSV to standard output)")
	f.Var(angleFlag(&job.Radius), "radius", "greatest separation, in mas, arcsec, arcmin or deg; a bare number is arcsec")
	f.StringVar((*string)(&job.Find), "find", string(match.All), "all: every pair; best1: for each row of A, the nearest row of B")
	addInputFlags(f, 1, &job.A)
	addInputFlags(f, 2, &job.B)
	f.Var(countFlag(&job.BlockRows), "block-rows", "rows of A and B in each block of the sky (default planned from the job)")
	flags := addJobFlags(cmd, &job.Options)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		job.A.Path, job.B.Path, job.Stdout = args[0], args[1], os.Stdout
		if job.Output == "-" {
			job.Output = ""
		}
		return flags.run(cmd.Context(), job.Output == "", func() (any, string, error) {
			result, err := match.Run(cmd.Context(), job)
			return result, describeMatch(&job, &result), err
		})
	}
	return cmd
}

func describeMatch(job *match.Job, r *match.Result) string {
	if r.Skipped || r.Inputs == nil {
		return job.Output + " is up to date\n"
	}
	var text strings.Builder
	for i, in := range r.Inputs {
		fmt.Fprintf(&text, "%c: %s: %s, %s without a position; position from %s\n",
			'A'+i, in.Path, counted(in.Rows, "row"), humanize.Comma(in.RowsWithoutPosition), in.Position)
	}
	fmt.Fprintf(&text, "%s within %s; %s of A matched (%.1f%%)",
		counted(r.Pairs, "pair"), job.Radius, counted(r.MatchedRows, "row"), 100*float64(r.MatchedRows)/float64(max(r.Inputs[0].Rows, 1)))
	if job.Find == match.All {
		fmt.Fprintf(&text, ", %s with several partners", humanize.Comma(r.RowsWithSeveral))
	}
	if r.RowsWithSeveral > 0 {
		text.WriteString("\n--find best1 keeps only the nearest partner of each")
	}
	if job.Output == "" {
		fmt.Fprintf(&text, "\nDone in %.2f s\n", r.Seconds)
	} else {
		fmt.Fprintf(&text, "\nWrote %s in %.2f s\n", job.Output, r.Seconds)
	}
	return text.String()
}

func counted(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(n) + " " + noun
}
