package main

import (
	"fmt"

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
			return words.Index(&job, &result), err
		})
	}
	return cmd
}
