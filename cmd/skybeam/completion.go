package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skybeam-project/skybeam/internal/match/find"
)

// choices has the words that each flag takes, under its name without a catalogue's number.
var choices = map[string]string{
	"find":        strings.Trim(fmt.Sprint(find.OfPairs()), "[]"),
	"join":        "1and2 all1 all2 1or2 1not2 2not1 1xor2 inner left right outer",
	"runner":      "direct prism flink spark",
	"unit":        "deg rad hour",
	"frame":       "icrs galactic",
	"error-level": "1sigma 90 95",
	"keep":        "all singles first min: max:",
	"sky":         "galaxy uniform field pole",
	"resampling":  "bilinear nearest",
	"satellite":   "N2 N2-2 N2-3 N2-4",
}

// offerChoices lets a shell complete the values of the commands' flags.
func offerChoices(root *cobra.Command) {
	for _, cmd := range root.Commands() {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if words, ok := choices[stemOf(flag)]; ok {
				// It fails only for a flag that is unknown or has its words already.
				_ = cmd.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(strings.Fields(words), cobra.ShellCompDirectiveNoFileComp))
			}
		})
	}
}
