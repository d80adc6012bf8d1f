// Package clustertest runs stock Flink and Spark clusters of two nodes on one Linux
// machine, for tests and benchmarks. They use the engines' default ports, so there
// can be one of each at a time in a network namespace.
//
// Tests call [Main] and [New]; other programs [Install], [Isolate] and [Start].
package clustertest

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/skybeam-project/skybeam/runners"
	"github.com/skybeam-project/skybeam/runners/internal/child"
)

const (
	nodes        = 2
	startTimeout = 3 * time.Minute
	// A test's Java processes end before the optimising compiler has repaid its work.
	shortLivedJava = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
)

// Config describes a cluster.
type Config struct {
	Engine Engine
	// Slots is the number on each node; 0 means 1.
	Slots int
	// Env holds NAME=VALUE settings for the nodes, and so for their workers. They
	// inherit only PATH, HOME and JAVA_HOME.
	Env []string

	// shortLived tunes Java for tests. Benchmarks get the engines as they come.
	shortLived bool
}

// A Cluster is a running master and its nodes. It is not safe for concurrent use.
type Cluster struct {
	// Master is the value for --master.
	Master string
	// Endpoint is the value for --endpoint, if the engine is FlinkJobServer.
	Endpoint string
	// LauncherEnv is what a process that submits jobs needs in its environment.
	LauncherEnv map[string]string

	config  Config
	recipe  recipe
	home    string
	dir     string // Logs and temporary files. Its name also marks the processes.
	daemons []<-chan error
}

// Start starts a cluster and waits until its nodes have joined.
func Start(ctx context.Context, config Config) (*Cluster, error) {
	c := &Cluster{config: config, recipe: config.Engine.recipe()}
	c.Master = c.recipe.master
	var err error
	if c.home, err = c.recipe.install(ctx); err != nil {
		return nil, err
	}
	for _, address := range c.recipe.ports { // Never take another's cluster for this one.
		listener, err := net.Listen("tcp", address)
		if err != nil {
			return nil, err
		}
		listener.Close()
	}
	if config.Engine.family() == Spark {
		c.LauncherEnv = map[string]string{"SPARK_HOME": c.home, "SPARK_LOCAL_IP": "127.0.0.1"}
		if config.shortLived {
			c.LauncherEnv["SPARK_SUBMIT_OPTS"] = shortLivedJava
		}
	}
	if c.dir, err = os.MkdirTemp("", "skybeam-cluster-"); err != nil {
		return nil, err
	}
	if err := c.boot(ctx); err != nil {
		defer c.Stop()
		return nil, fmt.Errorf("starting %s: %w\n%s", config.Engine, err, c.logTails())
	}
	return c, nil
}

// Options returns the options that run a job on the cluster.
func (c *Cluster) Options() runners.Options {
	if c.Endpoint != "" {
		return runners.Options{Name: string(Flink), Endpoint: c.Endpoint, Workers: nodes * max(1, c.config.Slots)}
	}
	return runners.Options{Name: string(c.config.Engine.family()), Master: c.Master}
}

func (c *Cluster) boot(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if err := c.startScript(c.recipe.masterArgs); err != nil {
		return err
	}
	// A node that finds no master waits ten seconds before it tries again.
	if err := c.await(ctx, func() bool { return c.liveNodes(ctx) >= 0 }); err != nil {
		return err
	}
	for range nodes {
		if err := c.startNode(); err != nil {
			return err
		}
	}
	if c.config.Engine == FlinkJobServer {
		if err := c.startJobServer(ctx); err != nil {
			return err
		}
	}
	return c.await(ctx, func() bool { return c.liveNodes(ctx) == nodes })
}

func (c *Cluster) startNode() error {
	return c.startScript(c.recipe.nodeArgs(max(1, c.config.Slots), filepath.Join(c.dir, fmt.Sprint("work-", len(c.daemons)))))
}

func (c *Cluster) startJobServer(ctx context.Context) error {
	jars, err := FlinkJobServer.beamJars(ctx)
	if err != nil {
		return err
	}
	var arguments []string
	for _, name := range []string{"java.lang", "java.nio", "java.util"} {
		arguments = append(arguments, "--add-opens=java.base/"+name+"=ALL-UNNAMED")
	}
	arguments = append(arguments, "-cp", strings.Join(jars, ":"), "org.apache.beam.runners.flink.FlinkJobServerDriver",
		"--flink-master", c.Master, "--artifacts-dir", filepath.Join(c.dir, "artifacts"), "--expansion-port", "-1")
	if err := c.startDaemon("java", arguments); err != nil {
		return err
	}
	c.Endpoint = jobServerAddress
	return c.await(ctx, func() bool {
		_, err := runners.Connect(ctx, c.Options())
		return err == nil
	})
}

func (c *Cluster) startScript(arguments []string) error {
	return c.startDaemon(filepath.Join(c.home, arguments[0]), arguments[1:])
}

func (c *Cluster) startDaemon(program string, arguments []string) error {
	log, err := os.Create(filepath.Join(c.dir, fmt.Sprintf("daemon-%d.out", len(c.daemons))))
	if err != nil {
		return err
	}
	defer log.Close()
	daemon := exec.Command(program, arguments...)
	daemon.Dir, daemon.Env, daemon.Stdout, daemon.Stderr = c.dir, c.nodeEnv(), log, log
	ended, err := child.Start(daemon)
	c.daemons = append(c.daemons, ended)
	return err
}

func (c *Cluster) nodeEnv() []string {
	javaOptions := "-Djava.io.tmpdir=" + c.dir
	if c.config.shortLived {
		javaOptions += " " + shortLivedJava
	}
	env := []string{
		c.marker(),
		"FLINK_LOG_DIR=" + c.dir, "FLINK_PID_DIR=" + c.dir, "SPARK_LOCAL_DIRS=" + c.dir,
		"JAVA_TOOL_OPTIONS=" + javaOptions,
		// Cloud clients that lack these ask the metadata address.
		"AWS_EC2_METADATA_DISABLED=true", "AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test",
		"GOOGLE_CLOUD_UNIVERSE_DOMAIN=googleapis.com", "NO_GCE_CHECK=true",
	}
	for _, name := range []string{"PATH", "HOME", "JAVA_HOME"} {
		env = append(env, name+"="+os.Getenv(name))
	}
	for name, value := range c.LauncherEnv {
		env = append(env, name+"="+value)
	}
	return append(env, c.config.Env...)
}

// liveNodes returns how many nodes the master lists, or -1 if it does not answer.
func (c *Cluster) liveNodes(ctx context.Context) int {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.recipe.statusURL, nil)
	if err != nil {
		return -1
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return -1
	}
	defer response.Body.Close()
	page, _ := io.ReadAll(response.Body)
	return len(c.recipe.nodeMarker.FindAll(page, -1))
}

// await polls until ready, and gives up if a daemon ends.
func (c *Cluster) await(ctx context.Context, ready func() bool) error {
	for !ready() {
		for i, ended := range c.daemons {
			select {
			case err := <-ended:
				return fmt.Errorf("daemon %d ended: %w", i, err)
			default:
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		time.Sleep(200 * time.Millisecond)
	}
	return nil
}

func (c *Cluster) logTails() string {
	const tailBytes = 4000
	var tails strings.Builder
	for i := range c.daemons {
		log, _ := os.ReadFile(filepath.Join(c.dir, fmt.Sprintf("daemon-%d.out", i)))
		fmt.Fprintf(&tails, "--- the end of daemon %d's log\n%s\n", i, log[max(0, len(log)-tailBytes):])
	}
	return tails.String()
}

// Stop kills every process of the cluster and removes its files.
func (c *Cluster) Stop() {
	for pids := c.processes(""); len(pids) > 0; pids = c.processes("") {
		for _, pid := range pids {
			_ = kill(pid) // It may have ended with its parent.
		}
		time.Sleep(20 * time.Millisecond)
	}
	os.RemoveAll(c.dir)
}
