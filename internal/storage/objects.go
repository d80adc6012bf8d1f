package storage

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"strings"

	"golang.org/x/sync/errgroup"
)

// uploadPart is the most that an upload holds in memory.
const uploadPart = 8 << 20

// An objectStore is a flat map from keys to bytes, as GCS and S3 are. Its
// methods try once, and its entries have a key for their Path.
type objectStore interface {
	// head also returns the tag that the object was uploaded with.
	head(ctx context.Context, bucket, key string) (entry Entry, tag string, err error)
	// page lists some keys with a prefix, and those below each further "/" as one folder.
	page(ctx context.Context, bucket, prefix, token string, limit int) (entries []Entry, next string, err error)
	read(ctx context.Context, bucket, key string, offset, length int64) (body io.ReadCloser, version string, err error)
	copy(ctx context.Context, from, to location) error
	remove(ctx context.Context, bucket, key string) error
	// upload retries by itself, since only it holds the bytes.
	upload(ctx context.Context, path, tag string, options PutOptions) upload
}

// An upload is a Writer whose object appears, in one step, on Close.
type upload interface {
	Writer
	// version is valid once Close has succeeded.
	version() string
}

// objects makes an objectStore a backend: it adds folders and retries.
type objects struct{ store objectStore }

func (l location) prefix() string { return strings.TrimPrefix(l.key+"/", "/") }

func (o objects) stat(ctx context.Context, path string) (Entry, error) {
	l := locate(path)
	return retry(ctx, "stat", path, func() (Entry, error) {
		if l.key != "" && !HasTrailingSlash(path) {
			if e, _, err := o.store.head(ctx, l.host, l.key); !errors.Is(err, fs.ErrNotExist) {
				e.Path = path
				return e, err
			}
		}
		// A folder exists while it holds something. This also finds a missing bucket.
		children, more, err := o.store.page(ctx, l.host, l.prefix(), "", 1)
		if err == nil && len(children) == 0 && more == "" && l.key != "" {
			err = fs.ErrNotExist
		}
		return Entry{Path: path, Dir: err == nil}, err
	})
}

// keys returns every page of a listing.
func (o objects) keys(ctx context.Context, l location, prefix string) (all []Entry, err error) {
	const pageSize = 1000 // the most that either store gives
	for token, more := "", true; more && err == nil; more = token != "" {
		err = retryDo(ctx, "list", l.at(l.key), func() error {
			entries, next, err := o.store.page(ctx, l.host, prefix, token, pageSize)
			if err == nil {
				all, token = append(all, entries...), next
			}
			return err
		})
	}
	return all, err
}

func (o objects) list(ctx context.Context, dir, prefix string) ([]Entry, error) {
	l := locate(dir)
	keys, err := o.keys(ctx, l, l.prefix()+prefix)
	if err != nil {
		return nil, err
	}
	var entries []Entry
	for _, e := range keys {
		if e.Path != l.prefix() { // the empty object by which consoles make a folder
			e.Path = l.at(e.Path)
			entries = append(entries, e)
		}
	}
	return entries, nil
}

func (o objects) open(ctx context.Context, path string) (File, error) {
	entry, err := o.stat(ctx, path)
	if err != nil {
		return nil, err
	}
	l := locate(path)
	return newRemoteFile(ctx, entry, func(ctx context.Context, offset, length int64) (io.ReadCloser, string, error) {
		return o.store.read(ctx, l.host, l.key, offset, length)
	})
}

func (o objects) create(ctx context.Context, path string) (Writer, error) {
	return o.upload(ctx, path, PutOptions{}), nil
}

func (o objects) prepare(ctx context.Context, path string, options PutOptions, write func(io.Writer) error) (*Pending, error) {
	u := o.upload(ctx, path, options)
	counted := &countingWriter{Writer: u}
	if err := write(counted); err != nil {
		u.Abort()
		return nil, err
	}
	finish := func() (Entry, error) {
		if err := u.Close(); err != nil {
			return Entry{}, err
		}
		return Entry{Path: path, Size: counted.size, Version: u.version()}, nil
	}
	return &Pending{ctx, finish, u.Abort}, nil
}

type countingWriter struct {
	Writer
	size int64
}

func (w *countingWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	w.size += int64(n)
	return n, err
}

func (o objects) adopt(ctx context.Context, from, to string) error {
	return retryDo(ctx, "copy", from, func() error { return o.store.copy(ctx, locate(from), locate(to)) })
}

func (objects) mkdirAll(context.Context, string) error { return nil }

func (o objects) removeAll(ctx context.Context, path string) error {
	l := locate(path)
	var doomed []string
	for folders := []string{l.prefix()}; len(folders) > 0; folders = folders[1:] {
		entries, err := o.keys(ctx, l, folders[0])
		if err != nil {
			return err
		}
		for _, e := range entries {
			if e.Dir && e.Path != folders[0] {
				folders = append(folders, e.Path)
			} else {
				doomed = append(doomed, e.Path)
			}
		}
	}
	if l.key != "" {
		doomed = append(doomed, l.key)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelRequests)
	for _, key := range doomed {
		group.Go(func() error {
			err := retryDo(ctx, "remove", l.at(key), func() error { return o.store.remove(ctx, l.host, key) })
			if errors.Is(err, fs.ErrNotExist) {
				return nil
			}
			return err
		})
	}
	return group.Wait()
}
