// Package storage reads and writes files by path, wherever they live. A path is
// a local path or a gs://, s3://, hdfs:// or http(s):// URL.
//
// Errors are one line and name the path. A missing file is fs.ErrNotExist and a
// refusal is fs.ErrPermission, on every kind of storage.
package storage

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"
)

// An Entry describes a file or a folder.
type Entry struct {
	Path string
	Size int64
	// Version changes when the content does: an mtime, a generation or an ETag.
	Version string
	Dir     bool
	// Modified is by the storage's clock. It is zero where none is kept.
	Modified time.Time

	download *download
}

// A File is open for reading. ReadAt is safe for concurrent use.
type File interface {
	io.ReaderAt
	io.Closer
}

// A Writer writes one file. Close finishes the file.
type Writer interface {
	io.WriteCloser
	// Abort discards the file. It does nothing after Close.
	Abort()
}

// PutOptions say when Put may go ahead, and how.
type PutOptions struct {
	// IfAbsent fails the Put with ErrConflict if the file exists.
	IfAbsent bool
	// IfVersion, if set, fails the Put with ErrConflict unless the file has this Version.
	IfVersion string
	// Scratch is the folder, on the same file system, that holds the unfinished
	// file where the storage needs one. The default is the file's own folder.
	Scratch string
	// Durable flushes a local file to disk before it takes its name.
	Durable bool
}

// HiddenPrefix starts the names of Skybeam's staging folders and locks.
const HiddenPrefix = ".skybeam-"

// A backend is one kind of storage. The functions of the same names say what
// each method must do.
type backend interface {
	stat(ctx context.Context, path string) (Entry, error)
	list(ctx context.Context, dir, prefix string) ([]Entry, error)
	open(ctx context.Context, path string) (File, error)
	create(ctx context.Context, path string) (Writer, error)
	prepare(ctx context.Context, path string, options PutOptions, write func(io.Writer) error) (*Pending, error)
	adopt(ctx context.Context, from, to string) error
	mkdirAll(ctx context.Context, dir string) error
	removeAll(ctx context.Context, path string) error
}

// call runs op on the backend of path.
func call[T any](ctx context.Context, path string, op func(backend) (T, error)) (result T, err error) {
	if ctx.Err() != nil {
		return result, context.Cause(ctx)
	}
	b, err := backendOf(path)
	if err != nil {
		return result, describe("reach", path, err)
	}
	return op(b)
}

// do is call for an op with no result.
func do(ctx context.Context, path string, op func(backend) error) error {
	_, err := call(ctx, path, func(b backend) (struct{}, error) { return struct{}{}, op(b) })
	return err
}

// Stat describes a file or a folder, following symbolic links.
func Stat(ctx context.Context, path string) (Entry, error) {
	return call(ctx, path, func(b backend) (Entry, error) { return b.stat(ctx, path) })
}

// List returns the direct children of dir, sorted. A missing folder is empty.
func List(ctx context.Context, dir string) ([]Entry, error) {
	return ListPrefix(ctx, dir, "")
}

// ListPrefix is List for the names that start with prefix. It stays cheap in a
// crowded folder.
func ListPrefix(ctx context.Context, dir, prefix string) ([]Entry, error) {
	entries, err := call(ctx, dir, func(b backend) ([]Entry, error) { return b.list(ctx, dir, prefix) })
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	sortByPath(entries)
	return entries, err
}

func sortByPath(entries []Entry) {
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
}

// Open opens a file for reading; a local one is an *os.File. A remote file
// reads under ctx for as long as it is open.
func Open(ctx context.Context, path string) (File, error) {
	return call(ctx, path, func(b backend) (File, error) { return b.open(ctx, path) })
}

// ReadFile returns the content of a file.
func ReadFile(ctx context.Context, path string) ([]byte, error) {
	for attempt := 1; ; attempt++ {
		data, err := readFileOnce(ctx, path)
		if !errors.Is(err, errChanged) || attempt == patience.attempts {
			return data, err
		}
	}
}

func readFileOnce(ctx context.Context, path string) ([]byte, error) {
	f, err := Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if remote, ok := f.(*remoteFile); ok && !IsWeb(path) { // in one request
		data := make([]byte, remote.entry.Size)
		_, err := f.ReadAt(data, 0)
		return data, err
	}
	return io.ReadAll(io.NewSectionReader(f, 0, 1<<62))
}

// CopyRange writes size bytes of a file, from offset on, to w.
func CopyRange(ctx context.Context, w io.Writer, path string, offset, size int64) error {
	f, err := Open(ctx, path)
	if err != nil {
		return err
	}
	_, err = io.CopyN(w, io.NewSectionReader(f, offset, size), size)
	return cmp.Or(err, f.Close())
}

// Create starts a file, replacing any of that name. Others may see it half
// written. Where folders exist its folder must too, so that a late worker
// cannot bring back staging that was removed.
func Create(ctx context.Context, path string) (Writer, error) {
	return call(ctx, path, func(b backend) (Writer, error) { return b.create(ctx, path) })
}

// Fill hands w to write and then closes it, or aborts it on any failure.
func Fill(w Writer, write func(io.Writer) error) error {
	defer w.Abort()
	if err := write(w); err != nil {
		return err
	}
	return w.Close()
}

// Put makes a file appear in one step with the bytes that write produces, and
// describes it. On any failure an existing file is unharmed. For a local path
// write is handed an *os.File.
func Put(ctx context.Context, path string, options PutOptions, write func(io.Writer) error) (Entry, error) {
	pending, err := Prepare(ctx, path, options, write)
	if err != nil {
		return Entry{}, err
	}
	return pending.Finish()
}

// A Pending file has all its bytes, but not yet its name. It must be finished or aborted.
type Pending struct {
	ctx    context.Context
	finish func() (Entry, error)
	// cleanUp removes what is left, whether or not finish was called.
	cleanUp func()
}

// Prepare does all of a Put that no reader can see.
func Prepare(ctx context.Context, path string, options PutOptions, write func(io.Writer) error) (*Pending, error) {
	return call(ctx, path, func(b backend) (*Pending, error) { return b.prepare(ctx, path, options, write) })
}

// Finish makes the file appear, under the context of Prepare, and describes it.
func (p *Pending) Finish() (Entry, error) {
	defer p.cleanUp()
	if p.ctx.Err() != nil {
		return Entry{}, context.Cause(p.ctx)
	}
	return p.finish()
}

// Abort discards the file.
func (p *Pending) Abort() { p.cleanUp() }

// Bytes returns a function for Put that writes data.
func Bytes(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

// WriteFile replaces a file. Readers see the old content or the new, never a part.
func WriteFile(ctx context.Context, path string, data []byte) error {
	_, err := Put(ctx, path, PutOptions{}, Bytes(data))
	return err
}

// Adopt gives to the content of from without passing it through this process:
// by a rename, or by a copy on the server. It fails between kinds of storage.
func Adopt(ctx context.Context, from, to string) error {
	if scheme(from) != scheme(to) {
		return &fs.PathError{Op: "move", Path: Redact(from), Err: errors.ErrUnsupported}
	}
	return do(ctx, to, func(b backend) error { return b.adopt(ctx, from, to) })
}

// MkdirAll makes a folder and its parents, where the storage has folders.
func MkdirAll(ctx context.Context, dir string) error {
	return do(ctx, dir, func(b backend) error { return b.mkdirAll(ctx, dir) })
}

// RemoveAll removes a file, or a folder and all in it. A missing one is no error.
func RemoveAll(ctx context.Context, path string) error {
	return do(ctx, path, func(b backend) error { return b.removeAll(ctx, path) })
}
