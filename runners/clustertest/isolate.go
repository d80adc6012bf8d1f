package clustertest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"
)

const (
	enableVariable   = "SKYBEAM_CLUSTER_TESTS"
	isolatedVariable = "SKYBEAM_CLUSTER_ISOLATED"
)

// Isolate restarts this program, with its arguments, in a network namespace that
// has only loopback: Beam's Java runners open ports on every interface. It returns
// nil in the restarted program, and an error where the system allows no namespace.
// Nothing can be downloaded afterwards, so call [Install] first.
func Isolate() error {
	if os.Getenv(isolatedVariable) != "" {
		return nil
	}
	// Java looks up the host's name, whose address may not exist in the namespace.
	enter := []string{"unshare", "--map-root-user", "--net", "--uts",
		"sh", "-c", `PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && hostname localhost && exec "$@"`, "sh"}
	trial := exec.Command(enter[0], append(enter[1:], "true")...)
	if output, err := trial.CombinedOutput(); err != nil {
		return fmt.Errorf("cannot make a network namespace: %w: %s", err, output)
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	return syscall.Exec(trial.Path, append(append(enter, self), os.Args[1:]...), append(os.Environ(), isolatedVariable+"=1"))
}

// Main runs a package's tests and exits; call it from TestMain, after
// runners.ServeIfWorker. With SKYBEAM_CLUSTER_TESTS=1 it first installs the
// engines and isolates the whole test binary, so servers that a test starts on
// loopback are within its cluster's reach.
func Main(m *testing.M, engines ...Engine) {
	if os.Getenv(enableVariable) == "1" {
		err := Install(context.Background(), engines...)
		if err == nil {
			err = Isolate()
		}
		if err != nil {
			fmt.Fprintln(os.Stderr, "clustertest:", err)
			os.Exit(1)
		}
	}
	os.Exit(m.Run())
}

// SkipUnlessEnabled skips a test without SKYBEAM_CLUSTER_TESTS=1.
func SkipUnlessEnabled(t testing.TB) {
	t.Helper()
	if os.Getenv(enableVariable) != "1" {
		t.Skipf("set %s=1 to test on a real cluster; it needs Linux, Java 17, Maven and pip", enableVariable)
	}
}

// New starts a cluster for the length of a test, and sets its LauncherEnv in this
// process. Without SKYBEAM_CLUSTER_TESTS=1 it skips the test.
func New(t testing.TB, config Config) *Cluster {
	t.Helper()
	SkipUnlessEnabled(t)
	if os.Getenv(isolatedVariable) == "" {
		t.Fatal("TestMain must call clustertest.Main")
	}
	config.shortLived = true
	cluster, err := Start(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(cluster.logTails())
		}
		cluster.Stop()
	})
	for name, value := range cluster.LauncherEnv {
		t.Setenv(name, value)
	}
	return cluster
}
