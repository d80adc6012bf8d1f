package clustertest

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/skybeam-project/skybeam/runners/internal/cache"
)

// An Engine is a kind of cluster. Any release on PyPI can be named, as in "flink-2.0.2".
type Engine string

// Flink and Spark are the oldest releases that Skybeam supports, and also the names of their runners.
const (
	Flink  Engine = "flink"
	Spark  Engine = "spark"
	Flink2 Engine = "flink-2.1.3"
	Spark4 Engine = "spark-4.0.5"
	// FlinkJobServer is Flink with a Beam job server before it, at Cluster.Endpoint.
	FlinkJobServer Engine = "flink-job-server"
)

// family is Flink or Spark.
func (e Engine) family() Engine {
	name, _, _ := strings.Cut(string(e), "-")
	return Engine(name)
}

func (e Engine) release() string {
	switch e {
	case Flink, FlinkJobServer:
		return "1.20.3"
	case Spark:
		return "3.5.10"
	default:
		_, release, _ := strings.Cut(string(e), "-")
		return release
	}
}

// beamJars returns the jars that a launcher, or the job server, needs for e.
func (e Engine) beamJars(ctx context.Context) ([]string, error) {
	major, rest, _ := strings.Cut(e.release(), ".")
	minor, _, _ := strings.Cut(rest, ".")
	switch {
	case e == FlinkJobServer:
		return cache.BeamJars(ctx, string(e), major+"."+minor)
	case e.family() == Spark:
		return cache.BeamJars(ctx, string(Spark), major)
	default:
		return cache.BeamJars(ctx, string(Flink), major+"."+minor)
	}
}

const (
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
	nodeMarker *regexp.Regexp // Matches the status page once for each node that is ready.
	masterArgs []string
	nodeArgs   func(slots int, dir string) []string
	executor   string // The Java class of the process that runs tasks.
}

func (e Engine) recipe() recipe {
	if e.family() == Spark {
		return recipe{
			packages:   []string{"pyspark==" + e.release()},
			folder:     "spark-" + e.release(),
			home:       "pyspark",
			master:     "spark://" + sparkAddress,
			ports:      []string{sparkAddress, sparkWebAddress},
			statusURL:  "http://" + sparkWebAddress + "/json/",
			nodeMarker: regexp.MustCompile(`"state" : "ALIVE"`),
			masterArgs: []string{"bin/spark-class", "org.apache.spark.deploy.master.Master", "--host", "localhost"},
			nodeArgs: func(slots int, dir string) []string {
				return []string{"bin/spark-class", "org.apache.spark.deploy.worker.Worker", "--host", "localhost",
					"--cores", strconv.Itoa(slots), "--webui-port", "0", "--work-dir", dir, "spark://" + sparkAddress}
			},
			executor: "org.apache.spark.executor.CoarseGrainedExecutorBackend",
		}
	}
	return recipe{
		packages:   []string{"apache-flink==" + e.release(), "apache-flink-libraries==" + e.release()},
		folder:     "flink-" + e.release(),
		home:       "pyflink",
		master:     flinkAddress,
		ports:      []string{flinkAddress, jobServerAddress},
		statusURL:  "http://" + flinkAddress + "/v1/taskmanagers",
		nodeMarker: regexp.MustCompile(`"slotsNumber":[1-9]`), // A node is listed before its slots are.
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
		if _, err := engine.beamJars(ctx); err != nil {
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
