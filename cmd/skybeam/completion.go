package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skybeam-project/skybeam/internal/front/flags"
)

// offerChoices lets a shell complete the values of the commands' flags.
func offerChoices(root *cobra.Command) {
	for _, cmd := range root.Commands() {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if choices := flags.Choices(flag.Name); len(choices) > 0 {
				// It fails only for a flag that is unknown or has its words already.
				_ = cmd.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
			}
		})
	}
}
