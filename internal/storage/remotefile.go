package storage

import (
	"context"
	"io"
	"io/fs"
	"slices"
	"sync"
	"time"
)

// Each request also fetches the readAhead bytes that follow, into a window, so
// a page brings the next page's header with it. A reader at one position uses
// one window, and an open file holds at most 8 MiB of them.
const (
	readAhead  = 256 << 10
	maxWindows = 32
)

// A rangeOpener starts to read length bytes at offset, and tells which version
// of the file they are from.
type rangeOpener func(ctx context.Context, offset, length int64) (body io.ReadCloser, version string, err error)

// A remoteFile reads one version of a file by ranges.
type remoteFile struct {
	ctx       context.Context
	entry     Entry
	openRange rangeOpener

	mu      sync.Mutex
	windows []window // oldest first
}

type window struct {
	offset int64
	data   []byte
}

func newRemoteFile(ctx context.Context, entry Entry, openRange rangeOpener) (File, error) {
	if entry.Dir {
		return nil, describe("open", entry.Path, errIsFolder)
	}
	return &remoteFile{ctx: ctx, entry: entry, openRange: openRange}, nil
}

func (f *remoteFile) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, describe("read", f.entry.Path, fs.ErrInvalid)
	}
	want := int(max(0, min(int64(len(p)), f.entry.Size-offset)))
	if held := f.copyFromWindow(p[:want], offset); held < want {
		end := offset + int64(want)
		most := int64(readAhead)
		if offset == 0 {
			most /= 32 // a look at the first bytes, to tell the format, is often followed by a jump
		}
		ahead := window{end, make([]byte, min(most, f.entry.Size-end))}
		if err := f.fetch(offset+int64(held), p[held:want], ahead.data); err != nil {
			return held, err
		}
		f.keep(ahead)
	}
	if want < len(p) {
		return want, io.EOF
	}
	return want, nil
}

// copyFromWindow fills the start of p, and drops a window that is read to its end.
func (f *remoteFile) copyFromWindow(p []byte, offset int64) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	for i, w := range f.windows {
		if start := offset - w.offset; start >= 0 && start < int64(len(w.data)) {
			n := copy(p, w.data[start:])
			if int(start)+n == len(w.data) {
				f.windows = slices.Delete(f.windows, i, i+1)
			}
			return n
		}
	}
	return 0
}

func (f *remoteFile) keep(w window) {
	if len(w.data) == 0 {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.windows) == maxWindows {
		f.windows = slices.Delete(f.windows, 0, 1)
	}
	f.windows = append(f.windows, w)
}

// fetch fills wanted and then ahead from one request.
func (f *remoteFile) fetch(offset int64, wanted, ahead []byte) error {
	return retryDo(f.ctx, "read", f.entry.Path, func() error {
		// The GCS client reopens a cut body by itself, without limit.
		ctx, cancel := context.WithCancel(f.ctx)
		defer cancel()
		watchdog := time.AfterFunc(patience.stall, cancel)
		defer watchdog.Stop()

		err := f.fetchOnce(ctx, watchdog, offset, wanted, ahead)
		if err != nil && ctx.Err() != nil {
			return errStalled
		}
		return err
	})
}

func (f *remoteFile) fetchOnce(ctx context.Context, watchdog *time.Timer, offset int64, wanted, ahead []byte) error {
	body, version, err := f.openRange(ctx, offset, int64(len(wanted)+len(ahead)))
	if err != nil {
		return err
	}
	defer body.Close()
	if version != f.entry.Version {
		return errChanged
	}
	watched := watchedReader{body, watchdog}
	if _, err := io.ReadFull(watched, wanted); err != nil {
		return err
	}
	_, err = io.ReadFull(watched, ahead)
	return err
}

// A watchedReader puts off its watchdog for as long as bytes arrive.
type watchedReader struct {
	io.Reader
	watchdog *time.Timer
}

func (r watchedReader) Read(p []byte) (int, error) {
	r.watchdog.Reset(patience.stall)
	return r.Reader.Read(p)
}

func (f *remoteFile) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.windows = nil
	return nil
}
