package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skybeam-project/skybeam/internal/front/flags"
)

// suggestFlag adds to the error for an unknown flag the one that was probably meant.
func suggestFlag(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && unknown.GetSpecifiedShortnames() == "" {
		return fmt.Errorf("%w%s", err, nearestFlag(cmd.Flags(), unknown.GetSpecifiedName(), "--"))
	}
	return err
}

func nearestFlag(f *pflag.FlagSet, typed, dashes string) string {
	if near := flags.Nearest(f, typed); near != "" && (dashes != "" || !commandLineOnly(near)) {
		return fmt.Sprintf("; did you mean %s%s?", dashes, near)
	}
	return ""
}
