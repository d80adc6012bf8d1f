package disk

import (
	"crypto/rand"
	"io"
	"sync"
)

// A spool has a small buffer, and a few at a time may have a large one. That is all that slow clients can hold of the memory.
const (
	smallBuffer = 64 << 10
	largeBuffer = 1 << 20
	mostLarge   = 16
)

// Spool holds bytes in memory while they are few, and else in a file.
type Spool struct {
	folder *Folder
	memory []byte
	large  *[largeBuffer]byte
	file   *File
}

var (
	spools       = sync.Pool{New: func() any { return new(Spool) }}
	largeBuffers = sync.Pool{New: func() any { return new([largeBuffer]byte) }}
)

// NewSpool returns an empty spool, which the caller must Close.
func (f *Folder) NewSpool() *Spool {
	s := spools.Get().(*Spool)
	s.folder = f
	return s
}

func (s *Spool) Write(p []byte) (n int, err error) {
	size := len(s.memory) + len(p)
	if s.file == nil && s.large == nil && size > smallBuffer && size <= largeBuffer {
		s.enlarge()
	}
	if s.file == nil && size <= max(smallBuffer, cap(s.memory)) {
		s.memory = append(s.memory, p...)
		return len(p), nil
	}
	if s.file == nil {
		if s.file, err = s.folder.Create(rand.Text()); err != nil {
			return 0, err
		}
		if _, err := s.file.Write(s.memory); err != nil {
			return 0, err
		}
	}
	return s.file.Write(p)
}

func (s *Spool) enlarge() {
	if inUse := s.folder.space.largeBuffers.Add(1); inUse > mostLarge {
		s.folder.space.largeBuffers.Add(-1)
		return
	}
	s.large = largeBuffers.Get().(*[largeBuffer]byte)
	s.memory = append(s.large[:0], s.memory...)
}

// Size returns the bytes that were written.
func (s *Spool) Size() int64 {
	if s.file != nil {
		return s.file.Size
	}
	return int64(len(s.memory))
}

// CopyTo writes some of those bytes to w.
func (s *Spool) CopyTo(w io.Writer, offset, size int64) (err error) {
	if s.file != nil {
		_, err = io.CopyN(w, io.NewSectionReader(s.file, offset, size), size)
	} else {
		_, err = w.Write(s.memory[offset : offset+size])
	}
	return err
}

// Close ends the use of the spool. Its file goes with its folder.
func (s *Spool) Close() {
	if s.file != nil {
		_ = s.file.Close() // it is not read again
	}
	if s.large != nil {
		largeBuffers.Put(s.large)
		s.folder.space.largeBuffers.Add(-1)
		s.memory = nil
	}
	*s = Spool{memory: s.memory[:0]}
	spools.Put(s)
}
