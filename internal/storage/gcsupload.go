package storage

import (
	"context"
	"strconv"
	"time"

	gstorage "cloud.google.com/go/storage"
	"github.com/googleapis/gax-go/v2"
	"google.golang.org/api/googleapi"
)

func (g gcsStore) upload(ctx context.Context, path, tag string, options PutOptions) upload {
	l := locate(path)
	object := g.object(l.host, l.key)
	if options.IfAbsent {
		object = object.If(gstorage.Conditions{DoesNotExist: true})
	} else if options.IfVersion != "" {
		want, _ := strconv.ParseInt(options.IfVersion, 10, 64) // the client refuses zero
		object = object.If(gstorage.Conditions{GenerationMatch: want})
	}
	ctx, cancel := context.WithCancel(ctx)
	return &gcsUpload{ctx: ctx, cancel: cancel, store: g, object: object, path: path, metadata: map[string]string{tagKey: tag}}
}

// A gcsUpload holds back a small object, to send it in one request under our
// own retries, and hands a large one to the client's resumable upload.
type gcsUpload struct {
	ctx      context.Context
	cancel   context.CancelFunc
	store    gcsStore
	object   *gstorage.ObjectHandle
	path     string
	metadata map[string]string

	small  []byte
	writer *gstorage.Writer
}

func (u *gcsUpload) Write(p []byte) (int, error) {
	if u.writer == nil {
		if len(u.small)+len(p) <= googleapi.MinUploadChunkSize {
			u.small = append(u.small, p...)
			return len(p), nil
		}
		u.writer = u.newResumableWriter()
		if _, err := u.writer.Write(u.small); err != nil {
			return 0, u.describe(err)
		}
	}
	n, err := u.writer.Write(p)
	return n, u.describe(err)
}

// newResumableWriter retries with our patience. The client's own limits would
// not end a run of attempts that each stall.
func (u *gcsUpload) newResumableWriter() *gstorage.Writer {
	var failingSince time.Time // the client calls both functions from one goroutine
	w := u.object.Retryer(
		gstorage.WithPolicy(gstorage.RetryAlways),
		gstorage.WithMaxAttempts(patience.attempts),
		gstorage.WithBackoff(gax.Backoff{Initial: patience.firstPause, Multiplier: 2}),
		gstorage.WithErrorFunc(func(err error) bool {
			if failingSince.IsZero() {
				failingSince = time.Now()
			}
			return Transient(networkCause(u.store.explain(err))) && time.Since(failingSince) < patience.stall
		}),
	).NewWriter(u.ctx)
	w.ChunkSize, w.Metadata = uploadPart, u.metadata
	w.ProgressFunc = func(int64) { failingSince = time.Time{} }
	return w
}

func (u *gcsUpload) Close() error {
	defer u.cancel()
	if u.ctx.Err() != nil {
		return context.Cause(u.ctx)
	}
	if u.writer != nil {
		return u.describe(u.writer.Close())
	}
	return retryDo(u.ctx, "write", u.path, func() error {
		u.writer = u.object.NewWriter(u.ctx)
		u.writer.ChunkSize, u.writer.Metadata = 0, u.metadata
		_, _ = u.writer.Write(u.small) // Close returns the same error
		return u.store.explainInBucket(u.writer.Close())
	})
}

func (u *gcsUpload) describe(err error) error {
	if err != nil && u.ctx.Err() != nil {
		return context.Cause(u.ctx)
	}
	return describe("write", u.path, networkCause(u.store.explainInBucket(err)))
}

func (u *gcsUpload) Abort() { u.cancel() }

func (u *gcsUpload) version() string { return generation(u.writer.Attrs().Generation) }
