package runners

import (
	"context"
	"sync"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/util/hooks"
	fnpb "github.com/apache/beam/sdks/v2/go/pkg/beam/model/fnexecution_v1"
)

// flinkIdleLimit is how long a worker on Flink 1 waits for a bundle. Flink starts a
// worker for a task whose input is ready and stops it afterwards, but can forget
// it, with its control channel open, when the task is interrupted.
const flinkIdleLimit = 30 * time.Second

// idleHook calls idle once no bundle has been in progress for limit.
func idleHook(limit time.Duration, idle func()) hooks.Hook {
	var mu sync.Mutex
	bundles := 0
	timer := time.AfterFunc(limit, idle)
	count := func(request *fnpb.InstructionRequest, change int) {
		if request.GetProcessBundle() == nil {
			return
		}
		mu.Lock()
		defer mu.Unlock()
		bundles += change
		if bundles == 0 {
			timer.Reset(limit)
		} else {
			timer.Stop()
		}
	}
	return hooks.Hook{
		Req: func(ctx context.Context, request *fnpb.InstructionRequest) (context.Context, error) {
			count(request, +1)
			return ctx, nil
		},
		Resp: func(_ context.Context, request *fnpb.InstructionRequest, _ *fnpb.InstructionResponse) error {
			count(request, -1)
			return nil
		},
	}
}
