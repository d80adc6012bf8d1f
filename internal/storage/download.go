package storage

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"runtime"
	"sync"
	"weak"
)

// A download is the copy of a web file that cannot be read by ranges. It lasts as long as an Entry or a File refers to it.
type download struct{ file *os.File }

// IsDownload reports whether this process holds a copy of the file, which another might not get again.
func (e Entry) IsDownload() bool { return e.download != nil }

type downloadsKey struct{}

// WithDownloads returns a context under which each web file is downloaded at most once. A job has its own,
// since what a server computes may have changed by the next. It returns ctx if that is already such a context.
func WithDownloads(ctx context.Context) context.Context {
	if ctx.Value(downloadsKey{}) != nil {
		return ctx
	}
	return context.WithValue(ctx, downloadsKey{}, new(memo[Entry]))
}

// downloadOnce calls find, unless url has been downloaded under ctx.
func downloadOnce(ctx context.Context, url string, find func() (Entry, error)) (Entry, error) {
	downloads, ok := ctx.Value(downloadsKey{}).(*memo[Entry])
	if !ok {
		return find()
	}
	var own Entry
	first, err := downloads.get(url, func() (_ Entry, err error) {
		own, err = find()
		return own, err
	})
	if err != nil || first.IsDownload() || own.Path != "" {
		return first, err
	}
	return find() // a file that is read by ranges may have changed
}

// liveDownloads lets Reopen find a download by its Version, which is a digest of its bytes.
var liveDownloads sync.Map

func save(url string, body io.Reader) (Entry, error) {
	file, err := TempFile()
	if err != nil {
		return Entry{}, err
	}
	digest := sha256.New()
	size, err := io.Copy(io.MultiWriter(file, digest), body)
	if err != nil {
		file.Close()
		return Entry{}, err
	}
	version := hex.EncodeToString(digest.Sum(nil))
	saved := liveDownload(version)
	if saved != nil {
		file.Close()
	} else {
		saved = &download{file}
		pointer := weak.Make(saved)
		liveDownloads.Store(version, pointer)
		runtime.AddCleanup(saved, func(version string) { liveDownloads.CompareAndDelete(version, pointer) }, version)
	}
	return Entry{Path: url, Size: size, Version: version, download: saved}, nil
}

// liveDownload returns nil if nothing refers to such a download any more.
func liveDownload(version string) *download {
	if pointer, ok := liveDownloads.Load(version); ok {
		return pointer.(weak.Pointer[download]).Value()
	}
	return nil
}

// sharedFile is an open download, which others may be reading too.
type sharedFile struct{ entry Entry }

func (f sharedFile) ReadAt(p []byte, offset int64) (int, error) {
	return f.entry.download.file.ReadAt(p, offset)
}

func (sharedFile) Close() error { return nil }
