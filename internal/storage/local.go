package storage

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// local is this machine's file system.
type local struct{}

// entryOf describes a file of a storage that has modification times.
func entryOf(path string, info fs.FileInfo) Entry {
	if info.IsDir() {
		return Entry{Path: path, Dir: true, Modified: info.ModTime()}
	}
	version := strconv.FormatInt(info.ModTime().UnixNano(), 10)
	return Entry{Path: path, Size: info.Size(), Version: version, Modified: info.ModTime()}
}

// scratchPath returns a fresh hidden name under which to write path.
func (o PutOptions) scratchPath(path string) string {
	dir := o.Scratch
	if dir == "" {
		dir = Dir(path)
	}
	return Join(dir, ".unfinished-"+rand.Text())
}

func (local) stat(_ context.Context, path string) (Entry, error) {
	info, err := os.Stat(path)
	if err != nil {
		return Entry{}, err
	}
	return entryOf(path, info), nil
}

func (local) list(_ context.Context, dir, prefix string) ([]Entry, error) {
	children, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var entries []Entry
	for _, child := range children {
		if !strings.HasPrefix(child.Name(), prefix) {
			continue
		}
		path := filepath.Join(dir, child.Name())
		info, err := os.Stat(path)
		if err != nil {
			info, err = child.Info() // a broken link is listed, so that opening it fails aloud
		}
		if errors.Is(err, fs.ErrNotExist) {
			continue // removed meanwhile
		}
		if err != nil {
			return nil, err
		}
		entries = append(entries, entryOf(path, info))
	}
	return entries, nil
}

func (local) open(_ context.Context, path string) (File, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return f, nil
}

func (local) create(_ context.Context, path string) (Writer, error) {
	f, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	return localWriter{f}, nil
}

// localWriter embeds the file so that io.Copy still finds the kernel's fast paths.
type localWriter struct{ *os.File }

func (w localWriter) Abort() {
	if err := w.Close(); !errors.Is(err, fs.ErrClosed) {
		_ = os.Remove(w.Name())
	}
}

func (local) prepare(ctx context.Context, path string, options PutOptions, write func(io.Writer) error) (*Pending, error) {
	if options.IfVersion != "" {
		return nil, &fs.PathError{Op: "replace by version", Path: path, Err: errors.ErrUnsupported}
	}
	scratch := options.scratchPath(path)
	cleanUp := func() { _ = os.Remove(scratch) }
	info, err := writeScratch(scratch, path, options.Durable, write)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Path == scratch {
		err = &fs.PathError{Op: "write", Path: path, Err: pathErr.Err} // the name that the user knows
	}
	if err != nil {
		cleanUp()
		return nil, err
	}
	rename := os.Rename
	if options.IfAbsent {
		rename = renameIfAbsent
	}
	finish := func() (Entry, error) { return entryOf(path, info), rename(scratch, path) }
	return &Pending{ctx, finish, cleanUp}, nil
}

// writeScratch writes the file that is to replace path, with path's permissions.
func writeScratch(scratch, path string, durable bool, write func(io.Writer) error) (fs.FileInfo, error) {
	f, err := os.Create(scratch)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if old, err := os.Stat(path); err == nil {
		_ = f.Chmod(old.Mode().Perm()) // some file systems have no modes
	}
	if durable {
		err = writeDurably(f, write)
	} else {
		err = write(f)
	}
	if err != nil {
		return nil, err
	}
	if err := f.Close(); err != nil {
		return nil, err
	}
	return os.Stat(scratch)
}

// renameIfAbsent uses a hard link, which unlike a rename never replaces. It may
// leave from in place.
func renameIfAbsent(from, to string) error {
	if os.Link(from, to) == nil {
		return nil
	}
	if _, err := os.Lstat(to); err == nil {
		return &fs.PathError{Op: "write", Path: to, Err: ErrConflict}
	}
	return os.Rename(from, to) // a file system without hard links
}

func (local) adopt(_ context.Context, from, to string) error { return os.Rename(from, to) }

func (local) mkdirAll(_ context.Context, dir string) error { return os.MkdirAll(dir, 0o777) }

func (local) removeAll(_ context.Context, path string) error { return os.RemoveAll(path) }
