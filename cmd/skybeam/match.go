package main

import (
	"fmt"
	"os"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/skybeam-project/skybeam/internal/front/flags"
	"github.com/skybeam-project/skybeam/internal/front/words"
	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/pipelines/match"
	"github.com/skybeam-project/skybeam/schema/option"
)

func matchCommand() *cobra.Command {
	var job match.Job
	cmd := &cobra.Command{
		Use:   "match A [B [C ...]]",
		Short: "Find the same objects in catalogues",
		Long: `Find the rows of catalogues that lie within a radius, or their errors, of each other.

A catalogue is a file, a folder, a quoted glob or a URL. A alone is matched with
itself; a third and later ones are each matched to A. The output has A's columns,
B's columns, then sep_arcsec. A number after a flag names the catalogue.`,
		Example: `  skybeam match mine.csv gaia.parquet -o matched.parquet
  skybeam match mine.fits 'tiles/*.parquet' --radius 2arcsec --find best --join left -o matched.csv
  skybeam match gaia.parquet 2mass.fits --epoch 2000 --where1 'phot_g_mean_mag < 18' -o matched/
  skybeam match xray.fits optical.parquet --error1 pos_err:arcsec --error2 0.1arcsec --probability
  skybeam match g.parquet r.parquet i.parquet --suffixes _g,_r,_i -o gri.parquet`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 || len(args) > match.MaxCatalogs {
				return fmt.Errorf("match takes from 1 to %d catalogues, and was given %d; a glob must be in quotes", match.MaxCatalogs, len(args))
			}
			return nil
		},
	}
	f := cmd.Flags()
	f.SortFlags = false
	flags.Output(f, &job.Output, &job.KeepOrder, &job.AnyOrder, &job.BlockRows)
	options := flags.NewMatch(f, &job)
	options.AddFiles()
	common := addJobFlags(cmd, &job.Options)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := options.Finish(args); err != nil {
			return err
		}
		job.Stdout = os.Stdout
		job.Command = commandLine()
		return common.run(job.Output == "", func() (string, error) {
			result, err := match.Run(cmd.Context(), job)
			return words.Job(&result.Summary, job.Output, words.Match(option.Flags, &job, &result)), err
		})
	}
	return cmd
}

// commandLine returns the command as it could be typed again, without the secrets in URLs.
func commandLine() string {
	words := []string{"skybeam"}
	for _, word := range os.Args[1:] {
		if flag, value, ok := strings.Cut(word, "="); ok && strings.HasPrefix(flag, "-") {
			words = append(words, flag+"="+storage.Redact(value))
		} else {
			words = append(words, storage.Redact(word))
		}
	}
	return shellescape.QuoteCommand(words)
}
