package flags

import (
	"github.com/spf13/pflag"

	"github.com/skybeam-project/skybeam/pipelines"
)

// Publishing adds the flags that say what becomes of any job's output.
func Publishing(f *pflag.FlagSet, options *pipelines.Options) {
	f.BoolVar(&options.Overwrite, "overwrite", false, "replace the output if it exists")
	f.BoolVar(&options.IfChanged, "if-changed", false, "do nothing if the output was made from the same inputs and options; to replace one that was not, add --overwrite")
	f.StringVar(&options.SummaryFile, "summary", "", "also write the summary to this JSON `file`")
}

// Running adds the flags that say where any job runs.
func Running(f *pflag.FlagSet, options *pipelines.Options) {
	f.Var(Size(&options.Memory), "memory", "most memory to use on each machine, as in 4GiB (default half of what it has)")
	f.IntVar(&options.Runner.Workers, "workers", 0, "how many workers (default this machine's cores, or the cluster's slots)")
	f.StringVar(&options.Staging, "staging", "", "`folder` for temporary files (default the output's)")
	f.StringVar(&options.Runner.Name, "runner", "direct", "where to run: direct, prism, flink or spark")
	f.StringVar(&options.Runner.Master, "master", "", "Flink's REST `address`, or Spark's master URL")
	f.StringVar(&options.Runner.Endpoint, "endpoint", "", "`address` of a Beam job server to use in place of --master")
	f.StringVar(&options.Runner.Jars, "jars", "", "`folder` of the Beam jars, where Maven cannot fetch them")
	f.StringVar(&options.Runner.WorkerPath, "worker-path", "", "`path` of this same program on the cluster's nodes")
}
