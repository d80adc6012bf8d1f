// Package publish makes a job's output appear whole or not at all, and reads
// such outputs back.
package publish

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/skybeam-project/skybeam/internal/storage"
	"github.com/skybeam-project/skybeam/internal/storage/lease"
	"github.com/skybeam-project/skybeam/schema/option"
)

// ErrExists says that only Overwrite stands in an output's way.
var ErrExists = errors.New("already exists")

// A Target is where a job's output goes.
type Target struct {
	// Path names a file or, if it ends in a slash, a folder of shards.
	Path string
	// Overwrite allows an earlier output to be replaced.
	Overwrite bool
}

// IsFolder reports whether the target is a folder of shards.
func (t Target) IsFolder() bool { return storage.HasTrailingSlash(t.Path) }

// Check reports what would stop the output from being published, so that a job
// can fail before its work. It creates a missing parent folder.
func (t Target) Check(ctx context.Context) error {
	if t.isStream() {
		return nil
	}
	path, err := t.resolve()
	if err != nil {
		return err
	}
	if t.IsFolder() {
		_, err = t.checkFolder(ctx, path)
	} else {
		_, err = t.checkFile(ctx, path)
	}
	if err != nil {
		return err
	}
	// Only a write shows that writing is allowed.
	scratch, err := t.scratch(ctx, path)
	if err != nil {
		return err
	}
	return scratch.Release()
}

// Unchanged reports whether the output is there, whole, and was published with
// this fingerprint. The empty fingerprint matches nothing.
func (t Target) Unchanged(ctx context.Context, fingerprint string) (bool, error) {
	if fingerprint == "" || t.isStream() {
		return false, nil
	}
	path, err := t.resolve()
	if err != nil {
		return false, err
	}
	if t.IsFolder() {
		return folderUnchanged(ctx, path, fingerprint)
	}
	return fileUnchanged(ctx, path, fingerprint)
}

// scratch leases a folder for unfinished files: beside the output, or inside a
// remote folder, where access may be granted by prefix.
func (t Target) scratch(ctx context.Context, path string) (*lease.Lease, error) {
	parent := storage.Dir(path)
	if t.IsFolder() && !storage.IsLocal(path) {
		parent = path
	}
	made := missingFolders(parent)
	scratch, err := lease.Acquire(ctx, parent)
	for _, dir := range made {
		flushNames(filepath.Dir(dir))
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, t.errorf("cannot write there: %w", pathErr.Err) // without the hidden folder's name
	}
	return scratch, err
}

// resolve returns the path to publish at. It follows symbolic links, even one
// that leads nowhere yet, so that the link stays and what it names is replaced.
func (t Target) resolve() (string, error) {
	if !storage.IsLocal(t.Path) {
		return strings.TrimRight(t.Path, "/"), storage.CheckWritable(t.Path)
	}
	path := filepath.Clean(t.Path)
	const maxLinks = 40 // as Linux
	for range maxLinks {
		next, err := os.Readlink(path)
		if err != nil {
			return path, nil //nolint:nilerr // not a link
		}
		if !filepath.IsAbs(next) {
			dir, err := filepath.EvalSymlinks(filepath.Dir(path))
			if err != nil {
				return "", err
			}
			next = filepath.Join(dir, next)
		}
		path = filepath.Clean(next)
	}
	return "", t.errorf("its symbolic links form a loop")
}

func (t Target) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", storage.Redact(t.Path), option.Errorf(format, args...))
}

func (t Target) errExists() error {
	return t.errorf("%w; pass %s to replace it", ErrExists, option.Overwrite)
}

func (t Target) errLostRace() error {
	return t.errorf("%w; its output stands and this run's is discarded", storage.ErrConflict)
}

// lookUp is storage.Stat with absence as an answer.
func lookUp(ctx context.Context, path string) (entry storage.Entry, found bool, err error) {
	entry, err = storage.Stat(ctx, path)
	if errors.Is(err, fs.ErrNotExist) {
		return entry, false, nil
	}
	return entry, err == nil, err
}
