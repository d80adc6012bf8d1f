package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skybeam-project/skybeam/internal/spelling"
	"github.com/skybeam-project/skybeam/internal/storage"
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
	if near := spelling.Nearest(typed, names); near != "" {
		return fmt.Sprintf("; did you mean %s%s?", dashes, near)
	}
	return ""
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
