package lease

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"time"

	"github.com/skybeam-project/skybeam/internal/storage"
)

// ErrLapsed is why Watch cancels its context.
var ErrLapsed = errors.New("the job's launcher has stopped renewing its lease")

// lapsedName marks a lease that a worker saw lapse. Without it, each restarted
// worker would take its first look at the lease for a renewal.
const lapsedName = ".lapsed"

const noteWait = 5 * time.Second

// Watch returns a context that is cancelled, with the cause ErrLapsed, once the
// lease of dir is gone or has not been renewed for 30 seconds. A lapse is
// final: a later Watch returns a context that is cancelled already.
func Watch(ctx context.Context, dir string) (context.Context, context.CancelFunc) {
	return standard.watch(ctx, dir)
}

func (t timing) watch(ctx context.Context, dir string) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	marker := storage.Join(dir, lapsedName)
	if _, err := storage.Stat(ctx, marker); err == nil {
		cancel(ErrLapsed)
		return ctx, func() {}
	}
	go func() {
		// A timer of its own fires even while a read hangs.
		lapse := time.AfterFunc(t.lapse, func() {
			// The note comes first, since the process may end with its work.
			defer time.AfterFunc(noteWait, func() { cancel(ErrLapsed) }).Stop()
			_ = storage.WriteFile(ctx, marker, nil) // else the next worker waits out a lapse of its own
			cancel(ErrLapsed)
		})
		defer lapse.Stop()
		var last []byte
		for {
			data, err := storage.ReadFile(ctx, storage.Join(dir, leaseName))
			if errors.Is(err, fs.ErrNotExist) {
				cancel(ErrLapsed)
			} else if err == nil && !bytes.Equal(data, last) {
				last = data
				lapse.Reset(t.lapse)
			}
			select {
			case <-ctx.Done():
				return
			case <-time.After(t.poll):
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}
