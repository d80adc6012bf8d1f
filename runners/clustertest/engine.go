package clustertest

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/skybeam-project/skybeam/runners/internal/cache"
)

// An Engine is a kind of cluster.
type Engine string

// Flink and Spark are also the names of their runners.
const (
	Flink Engine = "flink"
	Spark Engine = "spark"
	// FlinkJobServer is Flink with a Beam job server before it, at Cluster.Endpoint.
	FlinkJobServer Engine = "flink-job-server"
)

const (
	flinkRelease = "1.20.3"
	sparkRelease = "3.5.10"

	flinkAddress     = "localhost:8081"
	sparkAddress     = "localhost:7077"
	sparkWebAddress  = "localhost:8080"
	jobServerAddress = "localhost:8099"
)

// A recipe says how to run one engine, as it comes, on its default ports.
type recipe struct {
	packages   []string // Apache's own, on PyPI.
	folder     string   // In the cache.
	home       string   // Within folder.
	master     string
	ports      []string
	statusURL  string
	nodeMarker string // Occurs in the status page once for each live node.
	masterArgs []string
	nodeArgs   func(slots int, dir string) []string
	executor   string // The Java class of the process that runs tasks.
}

func (e Engine) recipe() recipe {
	if e == Spark {
		return recipe{
			packages:   []string{"pyspark==" + sparkRelease},
			folder:     "spark-" + sparkRelease,
			home:       "pyspark",
			master:     "spark://" + sparkAddress,
			ports:      []string{sparkAddress, sparkWebAddress},
			statusURL:  "http://" + sparkWebAddress + "/json/",
			nodeMarker: `"state" : "ALIVE"`,
			masterArgs: []string{"bin/spark-class", "org.apache.spark.deploy.master.Master", "--host", "localhost"},
			nodeArgs: func(slots int, dir string) []string {
				return []string{"bin/spark-class", "org.apache.spark.deploy.worker.Worker", "--host", "localhost",
					"--cores", strconv.Itoa(slots), "--webui-port", "0", "--work-dir", dir, "spark://" + sparkAddress}
			},
			executor: "org.apache.spark.executor.CoarseGrainedExecutorBackend",
		}
	}
	return recipe{
		packages:   []string{"apache-flink==" + flinkRelease, "apache-flink-libraries==" + flinkRelease},
		folder:     "flink-" + flinkRelease,
		home:       "pyflink",
		master:     flinkAddress,
		ports:      []string{flinkAddress, jobServerAddress},
		statusURL:  "http://" + flinkAddress + "/v1/taskmanagers",
		nodeMarker: `"slotsNumber"`,
		masterArgs: []string{"bin/jobmanager.sh", "start-foreground"},
		nodeArgs: func(slots int, _ string) []string {
			return []string{"bin/taskmanager.sh", "start-foreground", "-D", fmt.Sprint("taskmanager.numberOfTaskSlots=", slots)}
		},
		executor: "org.apache.flink.runtime.taskexecutor.TaskManagerRunner",
	}
}

// Install puts the engines, and Beam's jars for them, in the user's cache unless
// they are there.
func Install(ctx context.Context, engines ...Engine) error {
	for _, engine := range engines {
		if _, err := engine.recipe().install(ctx); err != nil {
			return err
		}
		if _, err := cache.BeamJars(ctx, string(engine)); err != nil {
			return err
		}
	}
	return nil
}

func (r recipe) install(ctx context.Context) (home string, err error) {
	dir, err := cache.Folder(r.folder, func(dir string) error {
		arguments := append([]string{"-m", "pip", "install", "--quiet", "--no-deps", "--no-compile", "--target", dir}, r.packages...)
		if output, err := exec.CommandContext(ctx, "python3", arguments...).CombinedOutput(); err != nil {
			return fmt.Errorf("installing %s: %w\n%s", r.folder, err, output)
		}
		return nil
	})
	return filepath.Join(dir, r.home), err
}
