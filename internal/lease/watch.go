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

// Watch returns a context that is cancelled, with the cause ErrLapsed, once the
// lease of dir is gone or has not been renewed for 30 seconds.
func Watch(ctx context.Context, dir string) (context.Context, context.CancelFunc) {
	return standard.watch(ctx, dir)
}

func (t timing) watch(ctx context.Context, dir string) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		// A timer of its own fires even while a read hangs.
		lapse := time.AfterFunc(t.lapse, func() { cancel(ErrLapsed) })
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
