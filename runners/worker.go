package runners

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/apache/beam/sdks/v2/go/container/tools"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime/harness"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/util/grpcx"
)

// ServeIfWorker must be the first call in main, and in TestMain. If a runner
// started this binary as a worker it serves the job and exits; otherwise it
// returns at once.
func ServeIfWorker() {
	id, endpoint, ok := workerArguments(os.Args[1:])
	if !ok {
		return
	}
	if err := serve(id, endpoint); err != nil {
		fmt.Fprintln(os.Stderr, "worker:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

// workerArguments recognises the call that Beam's process environment makes.
func workerArguments(args []string) (id, provisionEndpoint string, ok bool) {
	if len(args) != 2 {
		return "", "", false
	}
	id, hasID := strings.CutPrefix(args[0], "--id=")
	provisionEndpoint, hasEndpoint := strings.CutPrefix(args[1], "--provision_endpoint=")
	return id, provisionEndpoint, hasID && hasEndpoint
}

// serve processes bundles until the runner closes the control channel, or dies.
func serve(id, provisionEndpoint string) error {
	initBeam()
	ctx := grpcx.WriteWorkerID(context.Background(), id)
	info, err := tools.ProvisionInfo(ctx, provisionEndpoint)
	if err != nil {
		return err
	}
	return harness.MainWithOptions(ctx, info.GetLoggingEndpoint().GetUrl(), info.GetControlEndpoint().GetUrl(),
		harness.Options{RunnerCapabilities: info.GetRunnerCapabilities()})
}
