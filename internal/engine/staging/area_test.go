package staging_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/skybeam-project/skybeam/internal/engine/budget"
	"github.com/skybeam-project/skybeam/internal/engine/staging"
	"github.com/skybeam-project/skybeam/internal/storage/lease"
	"github.com/skybeam-project/skybeam/internal/testkit"
	"github.com/skybeam-project/skybeam/schema/option"
)

var cluster = staging.Cluster{Memory: 2 << 30, Slots: 2, Provenance: "made here"}

// onCluster runs a test on the clock of synctest, with the launcher's area of a job and a worker's.
func onCluster(t *testing.T, test func(t *testing.T, launcher, worker *staging.Area, l *lease.Lease)) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1)) // Join sets it
	synctest.Test(t, func(t *testing.T) {
		l, err := lease.Acquire(t.Context(), t.TempDir())
		testkit.Must(t, err)
		defer func() { testkit.Must(t, l.Release()) }()
		launcher, err := staging.HostCluster(t.Context(), l.Dir(), cluster)
		testkit.Must(t, err)
		defer launcher.Close()
		worker, err := staging.Join(l.Dir())
		testkit.Must(t, err)
		defer worker.Close()
		test(t, launcher, worker, l)
	})
}

func TestAWorkerLearnsTheJobFromTheFolder(t *testing.T) {
	onCluster(t, func(t *testing.T, launcher, worker *staging.Area, _ *lease.Lease) {
		testkit.Must(t, launcher.Store.Put(staging.PlanName, new("the plan")))
		got, err := staging.PlanOf[string](worker)
		testkit.Must(t, err)
		again, _ := staging.Join(launcher.Dir())
		if worker == launcher || again != worker || *got != "the plan" || worker.Provenance != cluster.Provenance || worker.Budget != launcher.Budget {
			t.Errorf("the worker has %q, %q and %+v", *got, worker.Provenance, worker.Budget)
		}
		worker.Enter()()
		for bundles := range int64(4) {
			defer worker.Enter()()
			if slots := min(bundles+1, 2); worker.Slabs.Charge(0) != slots*worker.Pool || debug.SetMemoryLimit(-1)>>30 != slots-1 {
				t.Errorf("%d bundles have a pool of %d and a limit of %d", bundles+1, worker.Slabs.Charge(0), debug.SetMemoryLimit(-1))
			}
		}
	})
}

func TestProgressReachesTheLauncher(t *testing.T) {
	onCluster(t, func(t *testing.T, launcher, worker *staging.Area, _ *lease.Lease) {
		launcher.Progress.Advance("reading", 1)
		for round := range int64(3) {
			worker.Progress.Advance("reading", 10)
			time.Sleep(1200 * time.Millisecond)
			synctest.Wait()
			if got := launcher.AllProgress(); got["reading"] != 11+10*round {
				t.Errorf("round %d: %v", round, got)
			}
		}
	})
}

func TestOnlyALastingFailureReachesTheLauncher(t *testing.T) {
	onCluster(t, func(t *testing.T, launcher, worker *staging.Area, _ *lease.Lease) {
		err := worker.Do(func() error { return syscall.ESTALE })
		if launcher.CheckFailure(); !errors.Is(err, syscall.ESTALE) || launcher.Err() != nil || worker.Err() != nil {
			t.Fatalf("%v, which a retry may cure, ended the job", err)
		}
		cause := option.Errorf("pass %s", option.Radius)
		_ = worker.Do(func() error { return cause })
		later := worker.Do(func() error { return errors.New("a consequence") })
		launcher.CheckFailure()
		if !errors.Is(later, cause) || launcher.Err() == nil || option.Fields.Text(launcher.Err()) != option.Fields.Text(cause) {
			t.Errorf("the worker has %v, and the launcher %v", later, launcher.Err())
		}
	})
}

func TestAWorkerStopsWithTheLease(t *testing.T) {
	onCluster(t, func(t *testing.T, _, worker *staging.Area, l *lease.Lease) {
		time.Sleep(time.Minute)
		testkit.Must(t, worker.Err())
		testkit.Must(t, l.Release())
		time.Sleep(time.Minute)
		if err := worker.Do(func() error { return nil }); !errors.Is(err, lease.ErrLapsed) {
			t.Errorf("got %v", err)
		}
		if _, err := staging.Join(l.Dir()); err == nil {
			t.Error("a job that has ended was joined")
		}
	})
}

func TestAFolderThatIsNotSharedIsExplained(t *testing.T) {
	l, err := lease.Acquire(t.Context(), t.TempDir())
	testkit.Must(t, err)
	testkit.Must(t, l.Release())
	for range 2000 { // a watch of the lease would find it gone too, and at times sooner
		if _, err := staging.Join(l.Dir()); !strings.Contains(fmt.Sprint(err), "a place that all the nodes share") {
			t.Fatalf("got %v", err)
		}
	}
}

func TestALocalAreaFailsAsOneAndClosesAfterItsLanes(t *testing.T) {
	resources, dir := budget.NewResources(2, 1<<30), t.TempDir()
	grant, err := resources.Claim(t.Context(), budget.Needs{})
	testkit.Must(t, err)
	area, started, writing := staging.HostLocal(t.Context(), dir, grant, ""), make(chan struct{}), true
	go func() {
		_ = area.Do(func() error {
			close(started)
			<-area.Context.Done()
			runtime.Gosched()
			writing = false
			return nil
		})
	}()
	<-started
	_ = area.Do(func() error { return io.ErrShortWrite })
	if joined, err := staging.Join(dir); joined != area || !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("joining a failed job gave %v", err)
	}
	if area.Close(); writing {
		t.Error("Close did not wait for a lane")
	}
	if _, err := staging.Join(dir); errors.Is(err, io.ErrShortWrite) {
		t.Error("the area is still known")
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	if _, err := resources.Claim(ctx, budget.Needs{}); err != nil {
		t.Errorf("the grant was not released: %v", err)
	}
}
