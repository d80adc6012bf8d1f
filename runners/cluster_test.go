package runners_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/runners"
	"github.com/skybeam-project/skybeam/runners/clustertest"
)

// A scenario is one job on a cluster, which must have no worker left afterwards.
type scenario struct {
	cluster *clustertest.Cluster
	options runners.Options
	job     runners.Job
	probe   probe
}

type scenarios []struct {
	name string
	test func(*testing.T, scenario)
}

func (all scenarios) run(t *testing.T, cluster *clustertest.Cluster) {
	for _, one := range all {
		t.Run(one.name, func(t *testing.T) {
			s := scenario{cluster, cluster.Options(), runners.Job{Name: one.name, Staging: t.TempDir()}, probe{Dir: t.TempDir(), Keys: 8}}
			one.test(t, s)
			eventually(t, "no worker is left", func() bool { return len(cluster.Workers()) == 0 })
			if left, _ := os.ReadDir(s.job.Staging); len(left) > 0 {
				t.Errorf("left in staging: %v", left)
			}
		})
	}
}

var onEveryEngine = scenarios{
	{"spreads", testSpread},
	{"ports and cancel", testPortsAndCancel},
	{"unseen worker path", testUnseenWorkerPath},
	{"other build", testOtherBuild},
	{"DoFn error", testDoFnError},
	{"lost worker and executor", testLosses},
}

func TestOnFlink(t *testing.T) {
	cluster := clustertest.New(t, clustertest.Config{Engine: clustertest.Flink})
	onEveryEngine.run(t, cluster)
	scenarios{{"too few slots", testTooFewSlots}}.run(t, cluster)
	response, err := http.Get("http://" + cluster.Master + "/v1/jars")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if jars, _ := io.ReadAll(response.Body); !strings.Contains(string(jars), `"files":[]`) {
		t.Errorf("jars are left: %s", jars)
	}
}

func TestOnSpark(t *testing.T) {
	cluster := clustertest.New(t, clustertest.Config{Engine: clustertest.Spark})
	onEveryEngine.run(t, cluster)
	scenarios{{"killed launcher", testKilledSparkLauncher}}.run(t, cluster)
}

// These take minutes, so they run only if both the long tests and the cluster tests are asked for.
func TestOnNewerReleases(t *testing.T) {
	testkit.Long(t)
	for _, engine := range []clustertest.Engine{clustertest.Flink2, clustertest.Spark4} {
		t.Run(string(engine), func(t *testing.T) { onEveryEngine.run(t, clustertest.New(t, clustertest.Config{Engine: engine})) })
	}
}

func TestThroughJobServer(t *testing.T) {
	cluster := clustertest.New(t, clustertest.Config{Engine: clustertest.FlinkJobServer, Slots: 2})
	scenarios{{"slots share a worker", testSlotsShareWorker}, {"unseen worker path", testUnseenWorkerPath}}.run(t, cluster)
}

func (s scenario) run(t *testing.T) error {
	return connect(t, s.options).Run(t.Context(), s.probe.pipeline(), s.job)
}

// startHeld returns once both nodes are held in the last stage.
func (s *scenario) startHeld(ctx context.Context, t *testing.T) <-chan error {
	s.probe.Hold = true
	done := s.probe.start(ctx, connect(t, s.options), s.job)
	s.awaitHeld(t, done, 2)
	return done
}

// awaitHeld returns once that many workers have reached the last stage.
func (s scenario) awaitHeld(t *testing.T, done <-chan error, workers int) {
	t.Helper()
	eventually(t, "the workers reach the last stage", func() bool {
		if len(done) > 0 {
			t.Fatalf("the job ended early: %v", <-done)
		}
		return len(s.probe.visits(2)) >= workers
	})
}

func (s scenario) checkFailure(t *testing.T, want string) {
	t.Helper()
	if err := s.run(t); err == nil || !strings.HasPrefix(err.Error(), want) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got %q, want a line that starts %q", err, want)
	}
}

func testSpread(t *testing.T, s scenario) {
	if got := connect(t, s.options).Capacity(); got != (runners.Capacity{Workers: 2, SlotsPerNode: 2}) {
		t.Errorf("two nodes on one machine give %+v", got)
	}
	var page string
	s.job.Submitted = func(address string) { page = address }
	if err := s.run(t); err != nil {
		t.Fatal(err)
	}
	s.probe.checkFinished(t)
	if !strings.HasPrefix(page, "http://localhost:") {
		t.Errorf("the job's web address is %q", page)
	}
	for stage := 1; stage <= 2; stage++ {
		for pid, keys := range s.probe.visits(stage) {
			if pid == os.Getpid() || len(keys) != s.probe.Keys/2 {
				t.Errorf("stage %d: process %d had keys %v, want half of them in a worker", stage, pid, keys)
			}
		}
	}
}

func testTooFewSlots(t *testing.T, s scenario) {
	s.options.Workers = 3
	if err := s.run(t); err != nil {
		t.Fatal(err)
	}
	s.probe.checkFinished(t)
}

var listensOnEveryInterface = regexp.MustCompile(`(?m)^ *\d+: 0+:(\w+) 0+:0000 0A `)

// portsOnEveryInterface returns those of this network namespace, in hexadecimal.
func portsOnEveryInterface(t *testing.T) (ports []string) {
	t.Helper()
	ipv4, err := os.ReadFile("/proc/net/tcp")
	testkit.Must(t, err)
	ipv6, _ := os.ReadFile("/proc/net/tcp6") // The kernel may have no IPv6.
	for _, socket := range listensOnEveryInterface.FindAllStringSubmatch(string(ipv4)+string(ipv6), -1) {
		ports = append(ports, socket[1])
	}
	slices.Sort(ports)
	return ports
}

func testPortsAndCancel(t *testing.T, s scenario) {
	// With staging on an object store, Flink needs the path and Spark ships the binary.
	s.job.Staging = "gs://bucket/staging"
	if s.options.Name == "flink" {
		s.options.WorkerPath = testBinary(t)
	}
	ctx, cancel := context.WithCancelCause(t.Context())
	before := portsOnEveryInterface(t)
	done := s.startHeld(ctx, t)
	if during := portsOnEveryInterface(t); !slices.Equal(during, before) {
		t.Errorf("the ports on every interface were %v, and with the job are %v", before, during)
	}
	cause := errors.New("interrupted")
	cancel(cause)
	if err := <-done; !errors.Is(err, cause) {
		t.Errorf("got %v", err)
	}
}

func testUnseenWorkerPath(t *testing.T, s scenario) {
	s.options.WorkerPath = filepath.Join(t.TempDir(), "absent")
	s.checkFailure(t, "the nodes cannot run "+s.options.WorkerPath+": no such file or directory")
}

func testOtherBuild(t *testing.T, s scenario) {
	binary, err := os.ReadFile(testBinary(t))
	if err != nil {
		t.Fatal(err)
	}
	s.options.WorkerPath = filepath.Join(t.TempDir(), "other")
	if err := os.WriteFile(s.options.WorkerPath, append(binary, 0), 0o700); err != nil {
		t.Fatal(err)
	}
	s.checkFailure(t, s.options.WorkerPath+" on the nodes is another build")
}

func testDoFnError(t *testing.T, s scenario) {
	s.probe.Fail = "writing part-3: no space left on device"
	s.checkFailure(t, s.probe.Fail)
}

func testLosses(t *testing.T, s scenario) {
	done := s.startHeld(t.Context(), t)
	if err := s.cluster.KillWorker(s.cluster.Workers()[0]); err != nil {
		t.Fatal(err)
	}
	// Spark replaces that worker; Flink, running the job again, both.
	s.awaitHeld(t, done, map[string]int{"spark": 3, "flink": 4}[s.options.Name])
	if err := s.cluster.KillExecutor(s.cluster.Executors()[0]); err != nil {
		t.Fatal(err)
	}
	s.probe.release(t)
	if err := <-done; err != nil {
		t.Fatal(err)
	}
	s.probe.checkFinished(t)
}

func testSlotsShareWorker(t *testing.T, s scenario) {
	done := s.startHeld(t.Context(), t)
	eventually(t, "all four slots are held", func() bool {
		held := 0
		for _, keys := range s.probe.visits(2) {
			held += len(keys)
		}
		return held == 4
	})
	if workers := s.cluster.Workers(); len(workers) != 2 {
		t.Errorf("two nodes of two slots have workers %v", workers)
	}
	s.probe.release(t)
	if err := <-done; err != nil {
		t.Fatal(err)
	}
	s.probe.checkFinished(t)
}

const launcherMaster, launcherDir = "SKYBEAM_TEST_LAUNCHER_MASTER", "SKYBEAM_TEST_LAUNCHER_DIR"

func testKilledSparkLauncher(t *testing.T, s scenario) {
	launcher := exec.Command(testBinary(t))
	launcher.Env = append(os.Environ(), launcherMaster+"="+s.options.Master, launcherDir+"="+s.probe.Dir, "TMPDIR="+t.TempDir())
	if err := launcher.Start(); err != nil {
		t.Fatal(err)
	}
	defer launcher.Wait()         //nolint:errcheck // It is killed.
	defer launcher.Process.Kill() //nolint:errcheck // The scenario then checks for workers.
	s.awaitHeld(t, nil, 2)
}

// launchIfAsked makes this process the launcher of a Spark job that never ends.
func launchIfAsked() {
	if master := os.Getenv(launcherMaster); master != "" {
		p := probe{Dir: os.Getenv(launcherDir), Keys: 8, Hold: true}
		runner, err := runners.Connect(context.Background(), runners.Options{Name: "spark", Master: master})
		if err == nil {
			err = runner.Run(context.Background(), p.pipeline(), runners.Job{Staging: os.TempDir()})
		}
		panic(err)
	}
}

func testBinary(t *testing.T) string {
	t.Helper()
	path, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return path
}
