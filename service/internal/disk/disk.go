// Package disk holds the service's uploads and results in folders that have one limit between them.
package disk

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
)

// The errors of folders that would pass their limit between them, and of one that would do so alone.
var (
	ErrFull     = errors.New("the service's disk space is used up")
	ErrTooLarge = errors.New("the uploads and the result need more disk space than the service has")
)

// Space is the bytes that some folders may hold between them.
type Space struct {
	Limit int64
	used  atomic.Int64
	// largeBuffers is how many of its spools have one.
	largeBuffers atomic.Int32
}

// Used returns the bytes that the folders hold.
func (s *Space) Used() int64 { return s.used.Load() }

// Folder is a folder whose bytes count against a Space. It is made when its first file is, and is for one goroutine at a time.
type Folder struct {
	space        *Space
	parent, name string
	bytes        int64
	exists       bool
}

// NewFolder returns a folder within another, with a name that cannot be guessed.
func (s *Space) NewFolder(parent string) *Folder { return &Folder{space: s, parent: parent} }

// Adopt returns a folder that exists. Its bytes count even if they pass the limit.
func (s *Space) Adopt(path string) *Folder {
	f := &Folder{space: s, parent: filepath.Dir(path), name: filepath.Base(path), exists: true}
	_ = f.Measure()
	return f
}

// Name returns the last part of the folder's path.
func (f *Folder) Name() string {
	if f.name == "" {
		f.name = rand.Text()
	}
	return f.name
}

// Path returns the path of the folder, or of something in it.
func (f *Folder) Path(names ...string) string {
	return filepath.Join(f.parent, f.Name(), filepath.Join(names...))
}

// Make creates the folder, or one within it.
func (f *Folder) Make(names ...string) error {
	f.exists = true
	return os.MkdirAll(f.Path(names...), 0o777)
}

func (f *Folder) add(bytes int64) error {
	f.bytes += bytes
	used := f.space.used.Add(bytes)
	switch {
	case bytes <= 0 || used <= f.space.Limit:
		return nil
	case f.bytes > f.space.Limit:
		return ErrTooLarge
	}
	return ErrFull
}

// Measure counts the files that something else has put in the folder, or taken away. It fails if they have grown past the limit.
func (f *Folder) Measure() error {
	var bytes int64
	_ = filepath.WalkDir(f.Path(), func(_ string, entry fs.DirEntry, err error) error { // a running job removes files
		if err == nil && !entry.IsDir() {
			bytes += sizeOf(entry)
		}
		return nil
	})
	return f.add(bytes - f.bytes)
}

func sizeOf(entry fs.DirEntry) int64 {
	info, err := entry.Info()
	if err != nil {
		return 0
	}
	return info.Size()
}

// Remove deletes the folder with all that it holds.
func (f *Folder) Remove() {
	if f.exists {
		_ = os.RemoveAll(f.Path()) // the next start clears what is left
		_ = f.add(-f.bytes)
		f.exists = false
	}
}

// File is a file in a Folder.
type File struct {
	io.ReaderAt
	io.Closer
	Path string
	Size int64

	folder *Folder
	writer io.Writer
}

// Create makes a file that is alone in a new folder within f, so that no reader can take another file for its companion.
func (f *Folder) Create(name string) (*File, error) {
	if err := f.Make(name); err != nil {
		return nil, err
	}
	file, err := os.Create(f.Path(name, "table"))
	if err != nil {
		return nil, err
	}
	return &File{ReaderAt: file, Closer: file, Path: file.Name(), folder: f, writer: file}, nil
}

func (f *File) Write(p []byte) (int, error) {
	if err := f.folder.add(int64(len(p))); err != nil {
		return 0, err
	}
	n, err := f.writer.Write(p)
	f.Size += int64(n)
	return n, err
}
