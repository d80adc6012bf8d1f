package main

import (
	"cmp"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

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
	f.BoolVar(&options.Overwrite, "overwrite", false, "replace the output if it exists")
	f.BoolVar(&options.IfChanged, "if-changed", false, "do nothing if the output was made from the same inputs and options; to replace one that was not, add --overwrite")
	f.StringVar(&options.SummaryFile, "summary", "", "also write the summary to this JSON `file`")
	f.BoolVarP(&j.quiet, "quiet", "q", false, "print nothing but errors")
	f.String(configFlag, "", "take flags from this YAML `file`; those on the command line win")
	f.Var(sizeFlag(&options.Memory), "memory", "most memory to use on each machine, as in 4GiB (default half of what it has)")
	f.IntVar(&options.Runner.Workers, "workers", 0, "how many workers (default this machine's cores, or the cluster's slots)")
	f.StringVar(&options.Staging, "staging", "", "`folder` for temporary files (default the output's)")
	f.StringVar(&options.Runner.Name, "runner", "direct", "where to run: direct, prism, flink or spark")
	f.StringVar(&options.Runner.Master, "master", "", "Flink's REST `address`, or Spark's master URL")
	f.StringVar(&options.Runner.Endpoint, "endpoint", "", "`address` of a Beam job server to use in place of --master")
	f.StringVar(&options.Runner.Jars, "jars", "", "`folder` of the Beam jars, where Maven cannot fetch them")
	f.StringVar(&options.Runner.WorkerPath, "worker-path", "", "`path` of this same program on the cluster's nodes")
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		if err := applyConfig(cmd.Flags()); err != nil {
			return err
		}
		if err := refuseClashes(cmd, args); err != nil {
			return err
		}
		budget := cmp.Or(options.Memory, pipelines.DefaultMemory())
		pipelines.LimitMemory(budget)
		if options.Runner.Master+options.Runner.Endpoint == "" {
			options.Memory = budget // the process has no other job to leave any for
		}
		return readMOC(cmd, budget)
	}
	return j
}

// run does a job, which returns its result in words.
func (j *jobFlags) run(toStdout bool, job func() (words string, err error)) error {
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
	words, err := job()
	display.clear()
	if err != nil {
		return err
	}
	fmt.Fprint(stderr, words)
	return nil
}
