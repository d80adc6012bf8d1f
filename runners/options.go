package runners

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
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

// Validate reports a wrong combination of options. It does no I/O.
func (o Options) Validate() error {
	if o.Workers < 0 {
		return fmt.Errorf("--workers is %d; give 1 or more", o.Workers)
	}
	switch o.Name {
	case "", directName, prismName:
		return o.validateLocal()
	case flinkName, sparkName:
		return o.validateCluster()
	default:
		return fmt.Errorf("--runner is %q; give direct, prism, flink or spark", o.Name)
	}
}

func (o Options) validateLocal() error {
	for _, flag := range []struct{ name, value string }{
		{"--master", o.Master}, {"--endpoint", o.Endpoint}, {"--jars", o.Jars}, {"--worker-path", o.WorkerPath},
	} {
		if flag.value != "" {
			return fmt.Errorf("%s needs --runner flink or --runner spark; %s runs on this machine",
				flag.name, cmp.Or(o.Name, directName))
		}
	}
	return nil
}

func (o Options) validateCluster() error {
	switch {
	case o.Master == "" && o.Endpoint == "":
		example := map[string]string{flinkName: "HOST:8081", sparkName: "spark://HOST:7077"}[o.Name]
		return fmt.Errorf("--runner %s needs --master %s, or --endpoint for a running job server", o.Name, example)
	case o.Master != "" && o.Endpoint != "":
		return errors.New("give --master or --endpoint, not both; a job server knows its own cluster")
	case o.Endpoint != "" && o.Jars != "":
		return errors.New("--jars has no use with --endpoint; a job server brings its own jars")
	case o.Endpoint != "" && o.Workers == 0:
		return errors.New("--endpoint needs --workers; a job server does not tell how many slots its cluster has")
	case o.WorkerPath != "" && !strings.HasPrefix(o.WorkerPath, "/"):
		return fmt.Errorf("--worker-path is %q; give the binary's absolute path on the nodes", o.WorkerPath)
	}
	return nil
}
