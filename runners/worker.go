package runners

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/apache/beam/sdks/v2/go/container/tools"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime/harness"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/util/hooks"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/util/grpcx"
)

// What a launcher tells its workers, in their environment.
const (
	buildVariable        = "SKYBEAM_WORKER_BUILD"
	stagingVariable      = "SKYBEAM_WORKER_STAGING"
	exitWhenIdleVariable = "SKYBEAM_WORKER_EXIT_WHEN_IDLE"
)

// Runners discard a worker's output but report its exit status, so a refusal
// reaches the launcher as one of these.
const (
	exitStagingUnseen = 77
	exitOtherBuild    = 78
)

// ServeIfWorker must be the first call in main, and in TestMain. If a runner
// started this binary as a worker it serves the job and exits; otherwise it
// returns at once.
func ServeIfWorker() {
	id, endpoint, ok := workerArguments(os.Args[1:])
	if !ok {
		return
	}
	if status := refusal(); status != 0 {
		os.Exit(status)
	}
	if err := serve(id, endpoint); err != nil {
		fmt.Fprintln(os.Stderr, "worker:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

// workerArguments recognises the call that Beam's process environment makes.
func workerArguments(args []string) (id, provisionEndpoint string, ok bool) {
	if len(args) < 2 {
		return "", "", false
	}
	id, hasID := strings.CutPrefix(args[0], "--id=")
	provisionEndpoint, hasEndpoint := strings.CutPrefix(args[1], "--provision_endpoint=")
	return id, provisionEndpoint, hasID && hasEndpoint
}

// refusal returns the exit status with which this worker declines the job, or 0.
func refusal() int {
	if wanted := os.Getenv(buildVariable); wanted != "" {
		if own, err := buildIdentity(); err != nil || own != wanted {
			return exitOtherBuild
		}
	}
	if staging := os.Getenv(stagingVariable); staging != "" {
		if _, err := os.Stat(staging); err != nil {
			return exitStagingUnseen
		}
	}
	return 0
}

// serve processes bundles until the runner closes the control channel, or dies.
func serve(id, provisionEndpoint string) error {
	initBeam()
	if os.Getenv(exitWhenIdleVariable) != "" {
		const name = "skybeam_idle"
		hooks.RegisterHook(name, func([]string) hooks.Hook { return idleHook(flinkIdleLimit, func() { os.Exit(1) }) })
		if err := hooks.EnableHook(name); err != nil {
			return err
		}
	}
	hooks.SerializeHooksToOptions() // The harness reads them back; one sends the log to the node's.
	ctx := grpcx.WriteWorkerID(context.Background(), id)
	info, err := tools.ProvisionInfo(ctx, provisionEndpoint)
	if err != nil {
		return err
	}
	return harness.MainWithOptions(ctx, info.GetLoggingEndpoint().GetUrl(), info.GetControlEndpoint().GetUrl(),
		harness.Options{RunnerCapabilities: info.GetRunnerCapabilities()})
}
