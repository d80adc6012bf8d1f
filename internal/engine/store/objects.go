package store

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync/atomic"

	"github.com/skybeam-project/skybeam/internal/engine/budget"
	"github.com/skybeam-project/skybeam/internal/storage"
)

// Spill writes parts to a file.
func (s *Store) Spill(name string, parts [][]byte) error {
	file, err := s.createFile(name, parts)
	if err != nil {
		return err
	}
	if s.InProcess() { // elsewhere a task may be done again, and need its packs again
		size := new(atomic.Int64)
		for _, part := range parts {
			size.Add(int64(len(part)))
		}
		s.unfreed.Store(name, size)
	}
	return file.Close()
}

// objectFile buffers the small writes to a staged file.
type objectFile struct {
	*bufio.Writer
	file storage.Writer
}

func (s *Store) createFile(name string, parts [][]byte) (*objectFile, error) {
	if !s.CanSpill() {
		return nil, budget.ErrShort
	}
	file, err := storage.Create(s.ctx, storage.Join(s.dir, name))
	if err != nil {
		return nil, err
	}
	f := &objectFile{bufio.NewWriterSize(file, 256<<10), file}
	for _, part := range parts {
		if _, err := f.Write(part); err != nil {
			file.Abort()
			return nil, err
		}
	}
	return f, nil
}

func (f *objectFile) Close() error {
	defer f.file.Abort()
	if err := f.Flush(); err != nil {
		return err
	}
	return f.file.Close()
}

// Writer streams an object into memory while the pool lasts, and else to a file.
type Writer struct {
	Name string
	Size int64

	store *Store
	slabs [][]byte
	file  *objectFile
}

// Create starts an object with a new name.
func (s *Store) Create(prefix string) *Writer { return &Writer{Name: s.NewName(prefix), store: s} }

func (w *Writer) Write(p []byte) (n int, err error) {
	w.Size += int64(len(p))
	for w.file == nil && n < len(p) {
		last := len(w.slabs) - 1
		if last >= 0 && len(w.slabs[last]) < cap(w.slabs[last]) {
			fits := min(len(p)-n, cap(w.slabs[last])-len(w.slabs[last]))
			w.slabs[last] = append(w.slabs[last], p[n:n+fits]...)
			n += fits
		} else if err := w.grow(); err != nil {
			return n, err
		}
	}
	if n < len(p) {
		_, err = w.file.Write(p[n:])
	}
	return len(p), err
}

func (w *Writer) grow() (err error) {
	if w.store.InProcess() {
		if slab := w.store.slabs.Get(0); slab != nil {
			w.slabs = append(w.slabs, slab)
			return nil
		}
	}
	w.file, err = w.store.createFile(w.Name, w.slabs)
	if w.slabs != nil {
		w.store.slabs.Put(w.slabs...)
		w.slabs = nil
	}
	return err
}

// Close finishes the object.
func (w *Writer) Close() error {
	if w.file != nil {
		return w.file.Close()
	}
	if !w.store.InProcess() {
		return w.store.Spill(w.Name, nil)
	}
	parts := make([]Part, len(w.slabs))
	for i, slab := range w.slabs {
		parts[i] = Part{slab, &Slab{Data: slab}}
	}
	// Many small objects would otherwise use up the pool with empty space.
	if last := len(w.slabs) - 1; last >= 0 && len(w.slabs[last]) < cap(w.slabs[last])/8 {
		parts[last] = Part{Data: slices.Clone(w.slabs[last])}
		w.store.slabs.Put(w.slabs[last])
		w.store.slabs.Charge(int64(len(w.slabs[last])))
	}
	w.store.Keep(w.Name, parts)
	return nil
}

// Abort discards an object that was not closed.
func (w *Writer) Abort() {
	if w.file != nil {
		w.file.file.Abort()
	}
}

// Path returns the file that holds an object, or "" if it is in memory.
func (s *Store) Path(name string) string {
	if _, held := s.objects.Load(name); held {
		return ""
	}
	return storage.Join(s.dir, name)
}

// Object reads ranges of an object.
type Object struct {
	name   string
	memory *chunks
	file   storage.File
}

// Open opens an object. The caller must Close it.
func (s *Store) Open(name string) (*Object, error) {
	if c, held := s.objects.Load(name); held {
		return &Object{name: name, memory: c.(*chunks)}, nil
	}
	file, err := storage.Open(s.ctx, storage.Join(s.dir, name))
	return &Object{name: name, file: file}, err
}

// InMemory reports whether reading costs nothing.
func (o *Object) InMemory() bool { return o.memory != nil }

// Bytes returns a range, only to be read. For an object in memory it must lie
// within one of the parts; from a file it is read onto the end of *buffer.
func (o *Object) Bytes(offset, size int64, buffer *[]byte) ([]byte, error) {
	if o.memory != nil {
		return o.memory.from(offset)[:size], nil
	}
	start := len(*buffer)
	*buffer = slices.Grow(*buffer, int(size))[:start+int(size)]
	if n, err := o.file.ReadAt((*buffer)[start:], offset); int64(n) < size {
		return nil, readError(o.name, err)
	}
	return (*buffer)[start:], nil
}

// CopyTo writes a range to w.
func (o *Object) CopyTo(w io.Writer, offset, size int64) error {
	if o.memory == nil {
		return readError(o.name, copyRange(w, o.file, offset, size))
	}
	for end := offset + size; offset < end; {
		part := o.memory.from(offset)
		n, err := w.Write(part[:min(int64(len(part)), end-offset)])
		offset += int64(n)
		if err != nil {
			return err
		}
	}
	return nil
}

func copyRange(w io.Writer, file io.ReaderAt, offset, size int64) error {
	var r io.Reader = bufio.NewReaderSize(io.NewSectionReader(file, offset, size), int(min(size, 1<<20)))
	if local, ok := file.(*os.File); ok { // lets the kernel copy between files
		if _, err := local.Seek(offset, io.SeekStart); err != nil {
			return err
		}
		r = local
	}
	_, err := io.CopyN(w, r, size)
	return err
}

func readError(name string, err error) error {
	if err == io.EOF { //nolint:errorlint // a wrapped one is a lost connection
		return fmt.Errorf("the staged file %s is cut short", name)
	}
	return err
}

// Close releases the object's file, if it has one.
func (o *Object) Close() error {
	if o.file == nil {
		return nil
	}
	return o.file.Close()
}

// Remove deletes objects' files that are no longer needed, to make room for the output.
func (s *Store) Remove(names ...string) (err error) {
	for _, name := range names {
		if path := s.Path(name); path != "" {
			err = errors.Join(err, storage.RemoveAll(s.ctx, path))
		}
	}
	return err
}
