package runners

import (
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	fnpb "github.com/apache/beam/sdks/v2/go/pkg/beam/model/fnexecution_v1"

	"github.com/skybeam-project/skybeam/schema/option"
)

func TestWorkerRefusesAnotherBuildOrUnseenStaging(t *testing.T) {
	staging := t.TempDir()
	worker, err := provideWorker(Options{Name: flinkName, WorkerPath: "/opt/skybeam"}, staging)
	if err != nil {
		t.Fatal(err)
	}
	for name, value := range worker.env {
		t.Setenv(name, value)
	}
	if status := refusal(); status != 0 {
		t.Errorf("the launcher's own build refuses with %d", status)
	}
	t.Setenv(stagingVariable, filepath.Join(staging, "absent"))
	if status := refusal(); status != exitStagingUnseen {
		t.Errorf("unseen staging gives %d", status)
	}
	t.Setenv(buildVariable, "skybeam@v0.0.1")
	if status := refusal(); status != exitOtherBuild {
		t.Errorf("another build gives %d", status)
	}
}

func TestFlinkNeedsWorkerPathWithAnObjectStore(t *testing.T) {
	_, err := provideWorker(Options{Name: flinkName, Master: "host:8081"}, "s3://bucket/staging")
	if err == nil || !strings.Contains(option.Flags.Text(err), "--worker-path") {
		t.Errorf("got %v", err)
	}
}

func TestWorkerIsIdleOnlyWithoutBundles(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		idle := make(chan time.Time, 1)
		hook := idleHook(time.Minute, func() { idle <- time.Now() })
		bundle := &fnpb.InstructionRequest{Request: &fnpb.InstructionRequest_ProcessBundle{ProcessBundle: &fnpb.ProcessBundleRequest{}}}
		for range 2 {
			_, _ = hook.Req(t.Context(), bundle)
		}
		for range 2 {
			time.Sleep(time.Hour)
			_ = hook.Resp(t.Context(), bundle, nil)
		}
		finished := time.Now()
		if waited := (<-idle).Sub(finished); waited != time.Minute {
			t.Errorf("idle %v after the last bundle, want a minute", waited)
		}
	})
}
