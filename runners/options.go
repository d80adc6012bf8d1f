package runners

import (
	"cmp"
	"strings"

	"github.com/skybeam-project/skybeam/schema/option"
)

const (
	directName = "direct"
	prismName  = "prism"
	flinkName  = "flink"
	sparkName  = "spark"
)

// Options choose a Runner. Each field is the command-line flag of its name.
type Options struct {
	// Name is "direct" (also ""), "prism", "flink" or "spark".
	Name string
	// Master is Flink's REST address or Spark's master URL.
	Master string
	// Endpoint is a running Beam job server's HOST:PORT, in place of Master.
	Endpoint string
	// Jars is a folder that holds Beam's jars, in place of fetching them by Maven.
	Jars string
	// WorkerPath is where every node has this same binary.
	WorkerPath string
	// Workers is the parallelism; 0 means this machine's cores, or the cluster's slots.
	Workers int
}

// IsCluster reports whether the workers are on other machines.
func (o Options) IsCluster() bool { return o.Master+o.Endpoint != "" }

// Validate reports a wrong combination of options. It does no I/O.
func (o Options) Validate() error { return option.Flags.Wrap(o.validate()) }

func (o Options) validate() error {
	if o.Workers < 0 {
		return option.Errorf("%s is %d; give 1 or more", option.Workers, o.Workers)
	}
	switch o.Name {
	case "", directName, prismName:
		return o.validateLocal()
	case flinkName, sparkName:
		return o.validateCluster()
	default:
		return option.Errorf("%s is %q; give direct, prism, flink or spark", option.Runner, o.Name)
	}
}

func (o Options) validateLocal() error {
	for _, given := range []option.Mention{
		option.Master.As(o.Master), option.Endpoint.As(o.Endpoint), option.Jars.As(o.Jars), option.WorkerPath.As(o.WorkerPath),
	} {
		if given.Value != "" {
			return option.Errorf("%s needs %s or %s; %s runs on this machine",
				given.Name, option.Runner.As("flink"), option.Runner.As("spark"), cmp.Or(o.Name, directName))
		}
	}
	return nil
}

func (o Options) validateCluster() error {
	switch {
	case o.Master == "" && o.Endpoint == "":
		example := map[string]string{flinkName: "HOST:8081", sparkName: "spark://HOST:7077"}[o.Name]
		return option.Errorf("%s needs %s, or %s for a running job server", option.Runner.As(o.Name), option.Master.As(example), option.Endpoint)
	case o.Master != "" && o.Endpoint != "":
		return option.Errorf("give %s or %s, not both; a job server knows its own cluster", option.Master, option.Endpoint)
	case o.Endpoint != "" && o.Jars != "":
		return option.Errorf("%s has no use with %s; a job server brings its own jars", option.Jars, option.Endpoint)
	case o.Endpoint != "" && o.Workers == 0:
		return option.Errorf("%s needs %s; a job server does not tell how many slots its cluster has", option.Endpoint, option.Workers)
	case o.WorkerPath != "" && !strings.HasPrefix(o.WorkerPath, "/"):
		return option.Errorf("%s is %q; give the binary's absolute path on the nodes", option.WorkerPath, o.WorkerPath)
	}
	return nil
}
