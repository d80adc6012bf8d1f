package storage

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"time"

	"github.com/colinmarc/hdfs/v2"
)

// staleLock is the age at which the holder of a lock counts as dead. A live one
// holds it for two requests.
const staleLock = time.Minute

func (h hadoop) create(ctx context.Context, path string) (Writer, error) {
	w := &hdfsWriter{ctx: ctx, cluster: h, path: path}
	err := h.request(ctx, "create", path, func(name string) (err error) {
		w.file, err = h.client.Create(name)
		if errors.Is(err, fs.ErrExist) && h.client.Remove(name) == nil {
			w.file, err = h.client.Create(name)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return w, nil
}

type hdfsWriter struct {
	ctx      context.Context
	cluster  hadoop
	path     string
	file     *hdfs.FileWriter
	finished bool
}

// timed bounds a step by the stall limit, but not the pauses between steps.
func (w *hdfsWriter) timed(step func() error) error {
	_ = w.file.SetDeadline(time.Now().Add(patience.stall)) // if this fails, so does the step
	defer w.file.SetDeadline(time.Time{})                  //nolint:errcheck // likewise
	return step()
}

func (w *hdfsWriter) Write(p []byte) (written int, err error) {
	const step = 1 << 20
	for written < len(p) && err == nil {
		if w.ctx.Err() != nil {
			return written, context.Cause(w.ctx)
		}
		err = w.timed(func() error {
			n, err := w.file.Write(p[written:min(written+step, len(p))])
			written += n
			return err
		})
	}
	return written, describe("write", w.path, explainHDFS(err))
}

// Close is retried because the NameNode refuses until the DataNodes have reported the last block.
func (w *hdfsWriter) Close() error {
	if w.ctx.Err() != nil {
		return context.Cause(w.ctx)
	}
	err := w.cluster.request(w.ctx, "write", w.path, func(string) error { return w.timed(w.file.Close) })
	w.finished = err == nil
	return err
}

func (w *hdfsWriter) Abort() {
	if !w.finished {
		w.finished = true
		_ = w.file.Abandon() // fails if nothing was written
		_ = w.cluster.client.Remove(hdfsName(w.path))
	}
}

func (h hadoop) prepare(ctx context.Context, path string, options PutOptions, write func(io.Writer) error) (*Pending, error) {
	scratch := options.scratchPath(path)
	w, err := h.create(ctx, scratch)
	if err != nil {
		return nil, err
	}
	if err := Fill(w, write); err != nil {
		return nil, err
	}
	renamed := false
	finish := func() (Entry, error) {
		entry, err := h.renameIf(ctx, scratch, path, options)
		renamed = err == nil
		return entry, err
	}
	cleanUp := func() {
		if !renamed {
			_ = h.client.Remove(hdfsName(scratch))
		}
	}
	return &Pending{ctx, finish, cleanUp}, nil
}

// renameIf renames scratch to path, if the options' condition holds.
func (h hadoop) renameIf(ctx context.Context, scratch, path string, options PutOptions) (Entry, error) {
	entry, err := h.stat(ctx, scratch)
	if err != nil {
		return Entry{}, err
	}
	// The client's rename always replaces, so a condition is tested under a lock.
	if options.IfAbsent || options.IfVersion != "" {
		unlock, err := h.lock(ctx, path, entry.Modified)
		if err != nil {
			return Entry{}, err
		}
		defer unlock()
		existing, err := h.stat(ctx, path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return Entry{}, err
		}
		if existing.Dir || existing.Version != options.IfVersion {
			return Entry{}, describe("write", path, ErrConflict)
		}
	}
	entry.Path = path
	err = h.adopt(ctx, scratch, path)
	if errors.Is(err, fs.ErrNotExist) { // a retry finds no file to rename, if only the reply was lost
		now, _ := h.stat(ctx, path)
		if now.Version == entry.Version && now.Size == entry.Size {
			return entry, nil
		}
	}
	return entry, err
}

// lock excludes other conditional writers of path. now is by the NameNode's clock.
func (h hadoop) lock(ctx context.Context, path string, now time.Time) (unlock func(), err error) {
	name := hdfsName(Join(Dir(path), HiddenPrefix+"lock-"+Base(path)))
	unlock = func() { _ = h.client.Remove(name) } // else it goes stale
	return unlock, retryDo(ctx, "write", path, func() error {
		err := h.client.CreateEmptyFile(name)
		if !errors.Is(err, fs.ErrExist) {
			return explainHDFS(err)
		}
		if info, err := h.client.Stat(name); err == nil && now.Sub(info.ModTime()) > staleLock {
			unlock()
		}
		return &cause{text: "another run holds its lock; try again in a minute", transient: true}
	})
}
