package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skybeam-project/skybeam/schema/option"
)

// suggestFlag adds to the error for an unknown flag the one that was probably meant.
func suggestFlag(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && unknown.GetSpecifiedShortnames() == "" {
		return fmt.Errorf("%w%s", err, nearestFlag(cmd.Flags(), unknown.GetSpecifiedName(), "--"))
	}
	return err
}

func nearestFlag(flags *pflag.FlagSet, typed, dashes string) string {
	var names []string
	flags.VisitAll(func(flag *pflag.Flag) {
		if dashes != "" || !commandLineOnly(flag.Name) {
			names = append(names, flag.Name)
		}
	})
	if near := option.Nearest(typed, names); near != "" {
		return fmt.Sprintf("; did you mean %s%s?", dashes, near)
	}
	return ""
}
