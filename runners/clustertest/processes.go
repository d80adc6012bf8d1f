package clustertest

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strconv"
)

// Workers returns the ids of the cluster's worker processes, orphans included.
func (c *Cluster) Workers() []int { return c.processes("\x00--provision_endpoint=") }

// Executors returns the ids of the processes that run tasks: Flink's TaskManagers,
// or Spark's executors, which exist only during a job.
func (c *Cluster) Executors() []int { return c.processes("\x00" + c.recipe.executor + "\x00") }

// KillWorker sends SIGKILL to one of [Cluster.Workers].
func (c *Cluster) KillWorker(pid int) error { return killOneOf(c.Workers(), pid) }

// KillExecutor sends SIGKILL to one of [Cluster.Executors], and has it replaced. It
// does not wait for the new one to join.
func (c *Cluster) KillExecutor(pid int) error {
	if err := killOneOf(c.Executors(), pid); err != nil || c.config.Engine.family() == Spark {
		return err // Spark's master starts another by itself.
	}
	return c.startNode()
}

// marker is an environment setting that all the cluster's processes inherit. It
// finds them even after their parent has died.
func (c *Cluster) marker() string { return "SKYBEAM_CLUSTER=" + c.dir }

// processes returns the cluster's processes whose command line holds text.
func (c *Cluster) processes(text string) []int {
	holds := func(pid int, file, text string) bool {
		content, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
		return err == nil && bytes.Contains(content, []byte(text))
	}
	var pids []int
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err == nil && holds(pid, "cmdline", text) && holds(pid, "environ", c.marker()+"\x00") {
			pids = append(pids, pid)
		}
	}
	return pids
}

func killOneOf(pids []int, pid int) error {
	if !slices.Contains(pids, pid) {
		return fmt.Errorf("process %d is not among the cluster's %v", pid, pids)
	}
	return kill(pid)
}

func kill(pid int) error {
	process, err := os.FindProcess(pid)
	if err != nil {
		return err
	}
	defer process.Release() //nolint:errcheck // It fails only on Windows.
	return process.Kill()
}
