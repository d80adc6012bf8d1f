package storage

import (
	"context"
	"io"
)

// ReadRange fills p from a file that never changes, from offset on. On an object store that is one request, for no more than those
// bytes. A file that ends too soon is io.EOF, or on an object store a reply that broke off.
func ReadRange(ctx context.Context, path string, p []byte, offset int64) error {
	return do(ctx, path, func(b backend) error {
		if o, ok := b.(objects); ok && len(p) > 0 {
			l := locate(path)
			f := remoteFile{ctx: ctx, entry: Entry{Path: path}}
			f.openRange = func(ctx context.Context, offset, length int64) (io.ReadCloser, string, error) {
				body, _, err := o.store.read(ctx, l.host, l.key, offset, length)
				return body, f.entry.Version, err
			}
			return f.fetch(offset, p, nil)
		}
		f, err := b.open(ctx, path)
		if err != nil {
			return err
		}
		defer f.Close()
		if n, err := f.ReadAt(p, offset); n < len(p) {
			return err
		}
		return nil
	})
}
