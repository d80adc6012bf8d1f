package runners_test

import (
	"context"
	"errors"
	"log"
	"log/slog"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/skybeam-project/skybeam/runners"
)

func onLocalRunners(t *testing.T, test func(*testing.T, runners.Runner)) {
	for _, name := range []string{"direct", "prism"} {
		t.Run(name, func(t *testing.T) { test(t, connect(t, runners.Options{Name: name})) })
	}
}

func TestLocalCapacity(t *testing.T) {
	for workers, want := range map[int]int{0: runtime.GOMAXPROCS(0), 5: 5} {
		got := connect(t, runners.Options{Workers: workers}).Capacity()
		if got != (runners.Capacity{Local: true, Workers: want, SlotsPerNode: 1}) {
			t.Errorf("--workers %d gives %+v", workers, got)
		}
	}
}

func TestLocalFailureIsTheDoFnsOwnLine(t *testing.T) {
	onLocalRunners(t, func(t *testing.T, runner runners.Runner) {
		for want, p := range map[string]probe{
			"a.csv, line 3: dec is 187": {Fail: "a.csv, line 3: dec is 187"},
			"panic: out of range":       {Panic: "out of range"},
		} {
			p.Dir, p.Keys = t.TempDir(), 4
			if err := runner.Run(t.Context(), p.pipeline(), runners.Job{}); err == nil || err.Error() != want {
				t.Errorf("got %q, want %q", err, want)
			}
		}
	})
}

func TestLocalCancelReturnsItsCause(t *testing.T) {
	onLocalRunners(t, func(t *testing.T, runner runners.Runner) {
		cause := errors.New("interrupted")
		// The delays land before, during and after the job's start.
		for delay := time.Duration(0); delay < 20*time.Millisecond; delay += time.Millisecond {
			ctx, cancel := context.WithCancelCause(t.Context())
			time.AfterFunc(delay, func() { cancel(cause) })
			p := probe{Dir: t.TempDir(), Keys: 1, Hold: true}
			if err := runner.Run(ctx, p.pipeline(), runners.Job{}); !errors.Is(err, cause) {
				t.Fatalf("cancelled after %v: got %v", delay, err)
			}
		}
	})
}

func TestConcurrentLocalRunsFinishAndLeaveNothing(t *testing.T) {
	onLocalRunners(t, func(t *testing.T, runner runners.Runner) {
		temp := t.TempDir()
		t.Setenv("TMPDIR", temp)
		run := func() {
			p := probe{Dir: t.TempDir(), Keys: 8}
			if err := runner.Run(t.Context(), p.pipeline(), runners.Job{Name: "α Cen"}); err != nil {
				t.Error(err)
			}
			p.checkFinished(t)
		}
		run()
		goroutines := runtime.NumGoroutine()
		var runs sync.WaitGroup
		for range 40 {
			runs.Go(run)
		}
		runs.Wait()
		eventually(t, "the runs' goroutines end", func() bool { return runtime.NumGoroutine() < goroutines+10 })
		if left, _ := os.ReadDir(temp); len(left) > 0 {
			t.Errorf("left temporary files: %v", left)
		}
	})
}

func TestOnlyTheHostProgramLogs(t *testing.T) {
	const child = "SKYBEAM_TEST_LOGGING_CHILD"
	if os.Getenv(child) != "" {
		log.SetFlags(0)
		TestLocalFailureIsTheDoFnsOwnLine(t)
		TestLocalCancelReturnsItsCause(t)
		TestConcurrentLocalRunsFinishAndLeaveNothing(t)
		slog.Info("from slog")
		log.Print("from log")
		return
	}
	t.Setenv(child, "1")
	output, err := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$").CombinedOutput()
	if want := `^INFO from slog\nfrom log\nPASS\n(coverage.*\n)?$`; err != nil || !regexp.MustCompile(want).Match(output) {
		t.Errorf("%v, with output:\n%s", err, output)
	}
}
