// Skybeam cross-matches astronomical catalogues, on one machine or a cluster.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/pipelines"
	"github.com/skybeam-project/skybeam/runners"
	"github.com/skybeam-project/skybeam/schema/option"
)

// Exit statuses.
const (
	failed    = 1
	wrongCall = 2
)

func main() {
	runners.ServeIfWorker()
	os.Exit(run(os.Args[1:]))
}

func run(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A closed pipe, as after `| head`, must be an error that unwinds, so that staging is removed.
	signal.Ignore(syscall.SIGPIPE)

	root := &cobra.Command{
		Use:           "skybeam",
		Short:         "Cross-match astronomical catalogues, on one machine or a cluster",
		Version:       engine.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(matchCommand(), mergeCommand(), groupCommand(), indexCommand(), coneCommand(), infoCommand(), synthCommand())
	root.AddCommand(imagesCommand(), scenesCommand(), geotiffCommand())
	root.AddCommand(bridgeCommand())
	root.AddCommand(serveCommand())
	offerChoices(root)
	root.SetFlagErrorFunc(suggestFlag)
	root.SetArgs(shieldNegatives(args))
	cmd, err := root.ExecuteContextC(ctx)
	err = option.Flags.Wrap(err)

	var failure jobFailure
	switch {
	case err == nil || errors.Is(err, syscall.EPIPE) && errors.As(err, &failure) && failure.toStdout:
		return 0
	case ctx.Err() != nil:
		fmt.Fprintln(os.Stderr, "skybeam: interrupted")
		return failed
	case errors.As(err, &failure) && !errors.As(err, new(pipelines.UsageError)):
		fmt.Fprintln(os.Stderr, "skybeam:", err)
		return failed
	}
	fmt.Fprintf(os.Stderr, "skybeam: %v (see %s --help)\n", oneLine(err), cmd.CommandPath())
	return wrongCall
}

// jobFailure is an error from a job, as against one from reading the command line.
type jobFailure struct {
	error
	toStdout bool
}

func (f jobFailure) Unwrap() error { return f.error }
