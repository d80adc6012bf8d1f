package storage

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
)

// tagKey names an object's tag in its metadata. It is in lower case, as S3 returns it.
const tagKey = "skybeam-upload"

// A taggedUpload knows its own object. When the reply to its last request is lost,
// the retry meets that object, and fails its condition or finds the upload gone.
type taggedUpload struct {
	upload
	ctx       context.Context
	store     objectStore
	path, tag string
	landed    string // the version, if it was learnt only by looking
}

func (o objects) upload(ctx context.Context, path string, options PutOptions) upload {
	tag := rand.Text()
	return &taggedUpload{upload: o.store.upload(ctx, path, tag, options), ctx: ctx, store: o.store, path: path, tag: tag}
}

func (u *taggedUpload) Close() error {
	failure := u.upload.Close()
	if failure == nil || u.ctx.Err() != nil {
		return failure
	}
	ctx, conflict := u.ctx, errors.Is(failure, ErrConflict)
	if !conflict { // the store may be down, and the retries have used up most of our patience
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, patience.stall/4)
		defer cancel()
	}
	l := locate(u.path)
	err := retryDo(ctx, "confirm the write of", u.path, func() error {
		entry, tag, err := u.store.head(ctx, l.host, l.key)
		if tag == u.tag {
			u.landed = entry.Version
		}
		return err
	})
	switch {
	case u.landed != "":
		return nil
	case conflict && err != nil && !errors.Is(err, fs.ErrNotExist):
		return err // it is not known who wrote the object, so the caller must not act on a conflict
	}
	return failure
}

func (u *taggedUpload) version() string {
	if u.landed != "" {
		return u.landed
	}
	return u.upload.version()
}
