package main

import (
	"cmp"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/skybeam-project/skybeam/internal/front/flags"
	"github.com/skybeam-project/skybeam/pipelines"
)

// jobFlags is the flags that every job takes.
type jobFlags struct {
	options *pipelines.Options
	quiet   bool
}

func addJobFlags(cmd *cobra.Command, options *pipelines.Options) *jobFlags {
	j, f := &jobFlags{options: options}, cmd.Flags()
	f.SortFlags = false
	flags.Publishing(f, options)
	f.BoolVarP(&j.quiet, "quiet", "q", false, "print nothing but errors")
	addConfigFlag(f)
	flags.Running(f, options)
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		if err := applyConfig(cmd.Flags()); err != nil {
			return err
		}
		if err := flags.RefuseClashes(cmd.Context(), cmd.Name(), cmd.Flags(), args); err != nil {
			return err
		}
		budget := cmp.Or(options.Memory, pipelines.DefaultMemory())
		pipelines.LimitMemory(budget)
		if !options.Runner.IsCluster() {
			options.Memory = budget // the process has no other job to leave any for
		}
		return flags.ReadMOC(cmd.Context(), cmd.Flags(), budget)
	}
	return j
}

// run does a job, which returns its result in words.
func (j *jobFlags) run(toStdout bool, job func() (summary string, err error)) error {
	if err := j.execute(job); err != nil {
		return jobFailure{err, toStdout}
	}
	return nil
}

func (j *jobFlags) execute(job func() (string, error)) error {
	stderr := io.Writer(os.Stderr)
	if j.quiet {
		stderr = io.Discard
	}
	display := newDisplay(stderr)
	j.options.Progress, j.options.Submitted = display.progress, display.submitted
	summary, err := job()
	display.clear()
	if err != nil {
		return err
	}
	fmt.Fprint(stderr, summary)
	return nil
}
