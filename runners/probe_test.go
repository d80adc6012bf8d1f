package runners_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/skybeam-project/skybeam/runners"
	"github.com/skybeam-project/skybeam/runners/clustertest"
)

func init() {
	register.DoFn2x0[[]byte, func(int64, []byte)](&fanOutFn{})
	register.DoFn4x1[context.Context, int64, func(*[]byte) bool, func(int64, []byte), error](&visitFn{})
	register.Emitter2[int64, []byte]()
	register.Iter1[[]byte]()
}

func TestMain(m *testing.M) {
	runners.ServeIfWorker()
	launchIfAsked()
	clustertest.Main(m, clustertest.Flink, clustertest.Spark, clustertest.FlinkJobServer, clustertest.Flink2, clustertest.Spark4)
}

// A probe is a pipeline shaped like Skybeam's, two GroupByKeys on small integer
// keys, whose stages leave a file STAGE-KEY-PID in Dir for each key they visit.
type probe struct {
	Dir   string
	Keys  int
	Fail  string // The second stage returns this error.
	Panic string // The second stage panics with this.
	Hold  bool   // The second stage waits for release.
}

func (p probe) pipeline() *beam.Pipeline {
	pipeline, s := beam.NewPipelineWithRoot()
	keyed := beam.ParDo(s, &fanOutFn{Keys: p.Keys}, beam.Impulse(s))
	keyed = beam.ParDo(s, &visitFn{Stage: 1, Probe: probe{Dir: p.Dir}}, beam.GroupByKey(s, keyed))
	beam.ParDo(s, &visitFn{Stage: 2, Probe: p}, beam.GroupByKey(s, keyed))
	return pipeline
}

func (p probe) releaseFile() string { return filepath.Join(p.Dir, "release") }

func (p probe) release(t *testing.T) {
	t.Helper()
	if err := os.WriteFile(p.releaseFile(), nil, 0o600); err != nil {
		t.Error(err)
	}
}

// visits returns the keys that each process has visited in a stage.
func (p probe) visits(stage int) map[int][]int {
	keysByPID := map[int][]int{}
	files, _ := os.ReadDir(p.Dir)
	for _, file := range files {
		var key, pid int
		if _, err := fmt.Sscanf(file.Name(), fmt.Sprint(stage, "-%d-%d"), &key, &pid); err == nil {
			keysByPID[pid] = append(keysByPID[pid], key)
		}
	}
	return keysByPID
}

func (p probe) checkFinished(t *testing.T) {
	t.Helper()
	visited := map[int]bool{}
	for _, keys := range p.visits(2) {
		for _, key := range keys {
			visited[key] = true
		}
	}
	if len(visited) != p.Keys {
		t.Errorf("the last stage saw %d keys, want %d", len(visited), p.Keys)
	}
}

type fanOutFn struct{ Keys int }

func (f *fanOutFn) ProcessElement(_ []byte, emit func(int64, []byte)) {
	for key := range int64(f.Keys) {
		emit(key, []byte{1})
	}
}

type visitFn struct {
	Stage   int
	Probe   probe
	visited []int64
}

func (f *visitFn) ProcessElement(ctx context.Context, key int64, values func(*[]byte) bool, _ func(int64, []byte)) error {
	count := 0
	for value := []byte(nil); values(&value); {
		count++
	}
	switch {
	case count != 1:
		return fmt.Errorf("key %d has %d values", key, count)
	case f.Probe.Fail != "":
		return errors.New(f.Probe.Fail)
	case f.Probe.Panic != "":
		panic(f.Probe.Panic)
	}
	f.visited = append(f.visited, key)
	err := os.WriteFile(filepath.Join(f.Probe.Dir, fmt.Sprintf("%d-%d-%d", f.Stage, key, os.Getpid())), nil, 0o600)
	for f.Probe.Hold && ctx.Err() == nil && !exists(f.Probe.releaseFile()) {
		time.Sleep(10 * time.Millisecond)
	}
	return err
}

func (f *visitFn) FinishBundle(_ context.Context, emit func(int64, []byte)) {
	for _, key := range f.visited {
		emit(key, []byte{1})
	}
	f.visited = nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func connect(t *testing.T, o runners.Options) runners.Runner {
	t.Helper()
	runner, err := runners.Connect(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	return runner
}

// start runs the probe in the background.
func (p probe) start(ctx context.Context, runner runners.Runner, job runners.Job) <-chan error {
	done := make(chan error, 1)
	go func() { done <- runner.Run(ctx, p.pipeline(), job) }()
	return done
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting until %s", what)
		}
	}
}
